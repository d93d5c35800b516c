// SPDX-License-Identifier: MIT
/* The IPC handle has a pool's offset. Up to 26.27 nothing has a mapping's, so we keep notes. */
#include <pthread.h>
#include <stdlib.h>

#include "handle.h"
#include "offset.h"

struct note {
	struct note *next;
	const void *base;
	uint64_t id; /* a later mapping at the same address has another */
	uint64_t offset;
};

static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static struct note *notes;

static bool allocation_id(ze_context_handle_t context, const void *base, uint64_t *id)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};

	if (pp_ze.zeMemGetAllocProperties(context, base, &properties, NULL))
		return false;
	*id = properties.id;
	return properties.type != ZE_MEMORY_TYPE_UNKNOWN;
}

bool pp_ze_is_mapping(ze_context_handle_t context, const void *base, size_t length)
{
	ze_memory_access_attribute_t access;
	size_t size;

	return !pp_ze.zeVirtualMemGetAccessAttribute(context, base, length, &access, &size);
}

static struct note *find_note(const void *base)
{
	struct note *note = notes;

	while (note && note->base != base)
		note = note->next;
	return note;
}

static int store_note(const void *base, uint64_t id, uint64_t offset)
{
	struct note *note;

	pthread_mutex_lock(&notes_lock);
	note = find_note(base);
	if (!note) {
		note = malloc(sizeof(*note));
		if (note) {
			note->next = notes;
			notes = note;
		}
	}
	if (note)
		*note = (struct note){ note->next, base, id, offset };
	pthread_mutex_unlock(&notes_lock);
	return note ? 0 : pp_no_memory();
}

int peerprobe_note_mapping(ze_context_handle_t context, const void *pointer, uint64_t offset)
{
	size_t length = 0;
	void *base = NULL;
	uint64_t id;
	int err = pp_ze_need_context(context);

	if (err)
		return err;
	if (!pointer || pp_ze.zeMemGetAddressRange(context, pointer, &base, &length) ||
	    base != pointer || !pp_ze_is_mapping(context, base, length) ||
	    !allocation_id(context, base, &id))
		return pp_fail(-EINVAL, "no mapping starts at %p; %s", pointer,
			       "pass what zeVirtualMemMap() was given, after it has succeeded");
	return store_note(base, id, offset);
}

static bool noted_offset(ze_context_handle_t context, const void *base, uint64_t *offset)
{
	const struct note *note;
	uint64_t id;
	bool found;

	if (!allocation_id(context, base, &id))
		return false;
	pthread_mutex_lock(&notes_lock);
	note = find_note(base);
	found = note && note->id == id;
	if (found)
		*offset = note->offset;
	pthread_mutex_unlock(&notes_lock);
	return found;
}

const char *pp_ze_find_start(ze_context_handle_t context, const struct peerprobe_location *location,
			     const char *handle, uint64_t *start)
{
	uint64_t last = location->dmabuf_size - location->length;

	*start = pp_ze_handle_offset(handle);
	if (*start || !pp_ze_is_mapping(context, location->base, location->length))
		return *start > last ? "the driver's IPC handle has an unknown layout" : NULL;
	if (!noted_offset(context, location->base, start))
		return "the driver hides this mapping's offset; call peerprobe_note_mapping()";
	return *start > last ? "the offset noted for this mapping is beyond its physical object" :
			       NULL;
}
