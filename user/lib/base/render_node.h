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

/* Open the node of the GPU at this PCI address. Returns the fd, or -1. */
int pp_render_node_open(const char *address);

/* The name that the driver behind a node gives itself, such as "xe"; or "". */
struct pp_text pp_drm_driver(int node);

/* As drmIoctl(). The tracer needs this, and brings no library into the program. */
int pp_drm_call(int node, unsigned long number, void *request);

#endif
