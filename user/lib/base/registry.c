// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "registry.h"

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
	const struct pp_interval *a = left, *b = right;

	if (a->start < b->start)
		return b->start - a->start < a->length ? 0 : -1;
	return a->start - b->start >= b->length;
}

static struct pp_interval *find_any(struct pp_registry *registry, uint64_t start, uint64_t length)
{
	void **found = tfind(&(struct pp_interval){ start, length }, &registry->root, compare);

	return found ? *found : NULL;
}

void *pp_registry_next(struct pp_registry *registry, struct pp_interval *selection)
{
	struct pp_interval *found, *lower;

	while (selection->length &&
	       (found = find_any(registry, selection->start, selection->length))) {
		uint64_t start = selection->start, passed;

		while (found->start > start &&
		       (lower = find_any(registry, start, found->start - start)))
			found = lower;
		/* Counted to the record's last byte, because its end may wrap around to 0. */
		passed = pp_min(found->start + found->length - 1 - start, selection->length - 1) +
			 1;
		selection->start += passed;
		selection->length -= passed;
		if (!selection->owner || selection->owner == found->owner)
			return found;
	}
	return NULL;
}

void *pp_registry_insert(struct pp_registry *registry, const struct pp_interval *record)
{
	void *copy = malloc(registry->record_size), **added;

	if (!copy)
		return NULL;
	memcpy(copy, record, registry->record_size);
	added = tsearch(copy, &registry->root, compare);
	if (added && *added == copy)
		return copy;
	free(copy);
	return NULL;
}

void pp_registry_remove(struct pp_registry *registry, struct pp_interval *record)
{
	tdelete(record, &registry->root, compare);
	free(record);
}

void *pp_registry_lock(struct pp_registry *registry, uint64_t address)
{
	pthread_mutex_lock(&registry->lock);
	return find_any(registry, address, 1);
}

void pp_registry_unlock(struct pp_registry *registry)
{
	pthread_mutex_unlock(&registry->lock);
}

bool pp_registry_add(struct pp_registry *registry, const struct pp_interval *record)
{
	bool added;

	pthread_mutex_lock(&registry->lock);
	added = pp_registry_insert(registry, record);
	pp_registry_unlock(registry);
	return added;
}

bool pp_registry_get(struct pp_registry *registry, uint64_t address, void *copy)
{
	void *record = pp_registry_lock(registry, address);

	if (record)
		memcpy(copy, record, registry->record_size);
	pp_registry_unlock(registry);
	return record;
}

bool pp_registry_take(struct pp_registry *registry, struct pp_interval *selection, void *copy)
{
	void *record;
	bool found;

	if (!selection->length)
		return false;
	pthread_mutex_lock(&registry->lock);
	record = pp_registry_next(registry, selection);
	found = record;
	if (found) {
		memcpy(copy, record, registry->record_size);
		pp_registry_remove(registry, record);
	}
	pp_registry_unlock(registry);
	return found;
}

void pp_registry_clear(struct pp_registry *registry)
{
	tdestroy(registry->root, free);
	registry->root = NULL;
}

void pp_registry_abandon(struct pp_registry *registry)
{
	*registry = (struct pp_registry){ registry->record_size, PTHREAD_MUTEX_INITIALIZER };
}
