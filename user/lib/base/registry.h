/* SPDX-License-Identifier: MIT */
/* A locked map from ranges that do not overlap, such as live allocations, to records. */
#ifndef PP_REGISTRY_H
#define PP_REGISTRY_H

#include <pthread.h>

#include "util.h"

/* The first member of every record. As a selection, a NULL owner means any. */
struct pp_interval {
	uint64_t start;
	uint64_t length;
	void *owner;
};

#define PP_EVERYTHING ((struct pp_interval){ 0, UINT64_MAX })

struct pp_registry {
	size_t record_size;
	pthread_mutex_t lock;
	void *root;
};

#define PP_REGISTRY(record)                               \
	{                                                 \
		sizeof(record), PTHREAD_MUTEX_INITIALIZER \
	}

/* Add a copy of @record. False if it overlaps another, or there is no memory. */
bool pp_registry_add(struct pp_registry *registry, const struct pp_interval *record);

/* Copy the record that holds @address, if there is one. */
bool pp_registry_get(struct pp_registry *registry, uint64_t address, void *copy);

/* Copy and remove the record that pp_registry_next() would return, if there is one. */
bool pp_registry_take(struct pp_registry *registry, struct pp_interval *selection, void *copy);

/* To change records in place: take the lock, and return the record at @address or NULL. */
void *pp_registry_lock(struct pp_registry *registry, uint64_t address);
void pp_registry_unlock(struct pp_registry *registry);

/* These three need the lock. The first is pp_registry_add(), and returns the copy or NULL. */
void *pp_registry_insert(struct pp_registry *registry, const struct pp_interval *record);
void pp_registry_remove(struct pp_registry *registry, struct pp_interval *record);
/* The lowest record that overlaps @selection, or NULL. @selection shrinks to what lies above. */
void *pp_registry_next(struct pp_registry *registry, struct pp_interval *selection);

/* Free the records, once no other thread can use them. */
void pp_registry_clear(struct pp_registry *registry);

/*
 * Start empty in a child of fork(), whoever held the lock. Nothing is freed, because that would
 * copy every page of records into a child that is probably about to exec.
 */
void pp_registry_abandon(struct pp_registry *registry);

#endif
