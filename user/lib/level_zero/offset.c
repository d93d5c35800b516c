// SPDX-License-Identifier: MIT
/*
 * An allocation's offset in its pool is in its IPC handle. Up to release 26.27 nothing reveals
 * a virtual mapping's offset in its physical object, so the program has to note that with us.
 */
#include "base/registry.h"
#include "handle.h"
#include "offset.h"

struct note {
	struct pp_interval interval; /* the mapping's first byte */
	uint64_t id; /* a later mapping at the same address has another */
	uint64_t offset;
};

static struct pp_registry notes = PP_REGISTRY(struct note);

uint64_t pp_ze_object_id(ze_context_handle_t context, uint64_t address)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};

	if (pp_ze_load() ||
	    pp_ze_try(zeMemGetAllocProperties, context, (void *)address, &properties, NULL) ||
	    properties.type == ZE_MEMORY_TYPE_UNKNOWN)
		return 0;
	return properties.id + 1;
}

bool pp_ze_is_mapping(ze_context_handle_t context, const void *base, size_t length)
{
	ze_memory_access_attribute_t access;
	size_t size;

	return !pp_ze_try(zeVirtualMemGetAccessAttribute, context, base, length, &access, &size);
}

int peerprobe_note_mapping(ze_context_handle_t context, const void *pointer, uint64_t offset)
{
	struct note note = { { (uintptr_t)pointer, 1 }, .offset = offset }, *stored;
	size_t length = 0;
	void *base = NULL;
	int err = pp_ze_need_context(context);

	if (err)
		return err;
	if (pointer && !pp_ze_try(zeMemGetAddressRange, context, pointer, &base, &length) &&
	    base == pointer && pp_ze_is_mapping(context, base, length))
		note.id = pp_ze_object_id(context, note.interval.start);
	if (!note.id)
		return pp_fail(-EINVAL, "no mapping starts at %p; %s", pointer,
			       "pass what zeVirtualMemMap() was given, after it has succeeded");

	stored = pp_registry_lock(&notes, note.interval.start) ?:
			 pp_registry_insert(&notes, &note.interval);
	if (stored)
		*stored = note;
	pp_registry_unlock(&notes);
	return stored ? 0 : pp_no_memory();
}

const char *pp_ze_find_start(ze_context_handle_t context, const struct peerprobe_location *location,
			     const char *handle, uint64_t *start)
{
	uint64_t last = location->dmabuf_size - location->length;
	uint64_t base = (uintptr_t)location->base;
	struct note note;

	*start = pp_ze_handle_offset(handle);
	if (*start || !pp_ze_is_mapping(context, location->base, location->length))
		return *start > last ? "the driver's IPC handle has an unknown layout" : NULL;
	if (!pp_registry_get(&notes, base, &note) || note.id != pp_ze_object_id(context, base))
		return "the driver hides this mapping's offset; call peerprobe_note_mapping()";
	*start = note.offset;
	return *start > last ? "the offset noted for this mapping is beyond its physical object" :
			       NULL;
}
