/* SPDX-License-Identifier: MIT */
/* A balanced tree of ranges that do not overlap. Callers bring their own lock. */
#ifndef PP_TREE_H
#define PP_TREE_H

#include "util.h"

/* The first member of whatever the tree holds. */
struct pp_node {
	uint64_t start;
	uint64_t length;
};

struct pp_tree {
	void *root;
};

/* Any one node that overlaps the range, or NULL. */
void *pp_tree_find(const struct pp_tree *tree, uint64_t start, uint64_t length);

/* Add a copy of the @size bytes at @node. NULL if it overlaps another, or out of memory. */
void *pp_tree_add(struct pp_tree *tree, const struct pp_node *node, size_t size);

/* Also frees it. */
void pp_tree_remove(struct pp_tree *tree, struct pp_node *node);

/* Call @visit on every node, in order. It may remove the node that it is given. */
void pp_tree_each(struct pp_tree *tree, void (*visit)(void *node, void *data), void *data);

void pp_tree_clear(struct pp_tree *tree);

#endif
