// SPDX-License-Identifier: MIT
/* From a pointer to its dma-buf and its true offset. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "handle.h"
#include "offset.h"
#include "query.h"
#include "references.h"
#include "tiles.h"

static enum peerprobe_memory memory_type(ze_memory_type_t type)
{
	static const enum peerprobe_memory types[] = {
		[ZE_MEMORY_TYPE_HOST] = PEERPROBE_MEMORY_HOST,
		[ZE_MEMORY_TYPE_DEVICE] = PEERPROBE_MEMORY_DEVICE,
		[ZE_MEMORY_TYPE_SHARED] = PEERPROBE_MEMORY_SHARED,
	};

	return type < ARRAY_SIZE(types) ? types[type] : PEERPROBE_MEMORY_UNKNOWN;
}

static int no_fd(struct peerprobe_location *location, const char *why)
{
	if (location->fd >= 0)
		close(location->fd);
	location->fd = -1;
	location->why_no_fd = why;
	return 0;
}

/* The driver caches its fd, and may close it when a neighbour in the pool is freed. */
static int duplicate(int driver_fd, struct peerprobe_location *location)
{
	if (location->fd >= 0)
		close(location->fd);
	location->fd = fcntl(driver_fd, F_DUPFD_CLOEXEC, 0);
	if (location->fd < 0 && errno == EMFILE)
		return pp_no_fds();
	if (pp_dmabuf_size(location->fd, &location->dmabuf_size))
		return pp_fail(-EIO, "the driver's fd %d is no dma-buf any more; %s", driver_fd,
			       "never close the fd that an export returns, only a dup() of it");
	return 0;
}

static int export_fd(ze_context_handle_t context, struct peerprobe_location *location)
{
	ze_external_memory_export_fd_t exported = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
		.fd = -1,
	};
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
		.pNext = &exported,
	};
	int err = pp_ze_call(zeMemGetAllocProperties, context, location->base, &properties, NULL);

	if (err == -EOPNOTSUPP)
		return no_fd(location, "the driver does not export this type of memory");
	/* This is how the driver says that the kernel refused, as it does for user pages. */
	if (err == -ENOMEM && location->type == PEERPROBE_MEMORY_HOST)
		return no_fd(location, "the kernel does not export this host memory");
	if (err)
		return pp_fail(-EIO, "%s", peerprobe_error());
	return duplicate(exported.fd, location);
}

/* An export may or may not take a reference. A handle always does, so it can be given back. */
static int find_fd(ze_context_handle_t context, struct peerprobe_location *location)
{
	ze_ipc_mem_handle_t handle = {};
	int err;

	if (!pp_ze_is_referenced(context, location) ||
	    pp_ze_try(zeMemGetIpcHandle, context, location->base, &handle))
		return export_fd(context, location);
	err = duplicate(pp_ze_handle_fd(handle.data), location);
	pp_ze_put_handle(context, handle.data);
	return err;
}

/* The tiles' dma-bufs lie back to back. Move on to the one that holds the offset. */
static int find_tile(ze_context_handle_t context, struct peerprobe_location *location)
{
	ze_ipc_mem_handle_t *handles;
	uint32_t count = pp_ze_part_handles(context, location->base, &handles);
	int err = 0;

	for (uint32_t i = 1; !err && i < count && location->offset >= location->dmabuf_size; i++) {
		location->offset -= location->dmabuf_size;
		err = duplicate(pp_ze_handle_fd(handles[i].data), location);
	}
	free(handles);
	return err;
}

static int find_offset(ze_context_handle_t context, const void *pointer,
		       struct peerprobe_location *location)
{
	uint64_t inside = (uintptr_t)pointer - (uintptr_t)location->base, start = 0;
	ze_ipc_mem_handle_t handle = {};
	const char *why;
	int err;

	/* Getting an IPC handle has side effects, so do it only if there can be an offset. */
	if (location->length < location->dmabuf_size) {
		bool referenced = pp_ze_is_referenced(context, location);

		if (pp_ze_try(zeMemGetIpcHandle, context, location->base, &handle))
			return no_fd(location,
				     "the driver gives no IPC handle to read the offset from");
		if (referenced)
			pp_ze_put_handle(context, handle.data);
		why = pp_ze_find_start(context, location, handle.data, &start);
		if (why)
			return no_fd(location, why);
	}

	location->offset = start + inside;
	err = location->offset >= location->dmabuf_size ? find_tile(context, location) : 0;
	if (err)
		return err;
	if (location->offset >= location->dmabuf_size)
		return no_fd(location, "this part is on a tile that the driver does not export");
	location->covered = pp_min(location->length - inside,
				   location->dmabuf_size - location->offset);
	return 0;
}

/* It leaves the base NULL if there is no allocation. */
static int find_allocation(ze_context_handle_t context, const void *pointer,
			   struct peerprobe_location *location)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};
	ze_device_handle_t device = NULL;
	size_t length = 0;
	void *base = NULL;
	int err;

	*location = (struct peerprobe_location){ .fd = -1 };
	err = pp_ze_need_context(context);
	if (!err && pointer)
		err = pp_ze_call(zeMemGetAllocProperties, context, pointer, &properties, &device);
	if (err)
		return err;

	/* The driver also answers for a pool's free space, and for an allocation's padding. */
	if (!memory_type(properties.type) ||
	    pp_ze_try(zeMemGetAddressRange, context, pointer, &base, &length) ||
	    (uintptr_t)pointer - (uintptr_t)base >= length)
		return no_fd(location, "the pointer is in no Level Zero allocation");

	location->type = memory_type(properties.type);
	location->device = device;
	location->base = base;
	location->length = length;
	snprintf(location->gpu, sizeof(location->gpu), "%s", pp_ze_pci_address(device).text);
	return 0;
}

int pp_ze_export_only(ze_context_handle_t context, const void *pointer, int *fd)
{
	struct peerprobe_location location;
	int err = find_allocation(context, pointer, &location);

	if (!err && location.base && !pp_ze_is_referenced(context, &location))
		err = export_fd(context, &location);
	if (err)
		no_fd(&location, "the export failed");
	*fd = location.fd;
	return err;
}

int peerprobe_query(ze_context_handle_t context, const void *pointer,
		    struct peerprobe_location *location)
{
	int err = find_allocation(context, pointer, location);

	if (err || !location->base)
		return err;
	err = find_fd(context, location);
	if (!err && location->fd >= 0)
		err = find_offset(context, pointer, location);
	if (err)
		no_fd(location, "the export failed");
	return err;
}

static int query_part(ze_context_handle_t context, const char *pointer, uint64_t wanted,
		      struct peerprobe_location *part)
{
	int err = peerprobe_query(context, pointer, part);

	if (!err && part->fd < 0)
		return pp_fail(-ENODATA, "%p has no dma-buf: %s", pointer, part->why_no_fd);
	part->covered = pp_min(part->covered, wanted);
	return err;
}

int peerprobe_query_parts(ze_context_handle_t context, const void *pointer, uint64_t length,
			  struct peerprobe_location *parts, size_t *count)
{
	size_t found = 0;
	int err = 0;

	for (uint64_t done = 0; done < length; done += parts[found++].covered) {
		if (found == *count)
			err = pp_fail(-E2BIG,
				      "the range has more than %zu parts; pass a larger array",
				      found);
		else
			err = query_part(context, (const char *)pointer + done, length - done,
					 &parts[found]);
		if (err)
			break;
	}
	while (err && found)
		close(parts[--found].fd);
	*count = found;
	return err;
}
