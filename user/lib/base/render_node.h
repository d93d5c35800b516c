/* SPDX-License-Identifier: MIT */
/* The kernel's GPUs, whether or not Level Zero sees them. */
#ifndef PP_RENDER_NODE_H
#define PP_RENDER_NODE_H

#include "parse.h"

struct pp_render_node {
	struct pp_text path; /* in /dev/dri */
	struct pp_text address; /* "" unless it is on PCI */
};

/* The @index-th, by name. False past the last. */
bool pp_render_node_at(size_t index, struct pp_render_node *node);

#endif
