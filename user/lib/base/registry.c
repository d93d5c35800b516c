// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "registry.h"

static int compare(const void *left, const void *right)
{
	const struct pp_node *a = left, *b = right;

	if (a->start < b->start)
		return b->start - a->start < a->length ? 0 : -1;
	return a->start - b->start >= b->length;
}

void *pp_tree_find(const struct pp_tree *tree, uint64_t start, uint64_t length)
{
	void **found = tfind(&(struct pp_node){ start, length }, &tree->root, compare);

	return found ? *found : NULL;
}

void *pp_tree_add(struct pp_tree *tree, const struct pp_node *node, size_t size)
{
	void *copy = malloc(size), **added;

	if (!copy)
		return NULL;
	memcpy(copy, node, size);
	added = tsearch(copy, &tree->root, compare);
	if (added && *added == copy)
		return copy;
	free(copy);
	return NULL;
}

void pp_tree_remove(struct pp_tree *tree, struct pp_node *node)
{
	tdelete(node, &tree->root, compare);
	free(node);
}

static struct pp_node *first_from(const struct pp_tree *tree, uint64_t start)
{
	struct pp_node *first = pp_tree_find(tree, start, UINT64_MAX - start), *earlier;

	while (first && first->start > start &&
	       (earlier = pp_tree_find(tree, start, first->start - start)))
		first = earlier;
	return first;
}

void pp_tree_each(struct pp_tree *tree, void (*visit)(void *node, void *data), void *data)
{
	struct pp_node *node = first_from(tree, 0);

	while (node) {
		uint64_t end = node->start + node->length;

		visit(node, data);
		node = end ? first_from(tree, end) : NULL;
	}
}

void pp_tree_clear(struct pp_tree *tree)
{
	tdestroy(tree->root, free);
	tree->root = NULL;
}
