// SPDX-License-Identifier: MIT
/* A context on one GPU: its memory, and copies by its own engine. */
#include <stdlib.h>

#include "gpu.h"
#include "tiles.h"

#define MAX_QUEUE_GROUPS 16
#define GPU_TIMEOUT_NS (120 * UINT64_C(1000000000))

/* A group that only copies is the copy engine. Otherwise any group that copies will do. */
static int find_copy_group(ze_device_handle_t device)
{
	ze_command_queue_group_properties_t groups[MAX_QUEUE_GROUPS] = {};
	uint32_t count = 0;
	int err, found = -1;

	for (size_t i = 0; i < MAX_QUEUE_GROUPS; i++)
		groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
	err = pp_ze_call(zeDeviceGetCommandQueueGroupProperties, device, &count, NULL);
	count = pp_min(count, MAX_QUEUE_GROUPS);
	err = err ?: pp_ze_call(zeDeviceGetCommandQueueGroupProperties, device, &count, groups);
	if (err)
		return err;

	for (int i = 0; i < (int)count; i++) {
		if (!(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY))
			continue;
		if (!(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
			return i;
		if (found < 0)
			found = i;
	}
	return found >= 0 ? found : pp_fail(-EIO, "the GPU has no queue that can copy");
}

/* An immediate list will not do: there, Intel's driver makes small copies with the CPU. */
static int create_queue(struct peerprobe_gpu *gpu)
{
	ze_command_queue_desc_t queue = { .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC };
	ze_command_list_desc_t list = { .stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC };
	ze_device_handle_t device = gpu->device.handle;
	int group = find_copy_group(device);

	if (group < 0)
		return group;
	queue.ordinal = group;
	queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
	list.commandQueueGroupOrdinal = group;
	return pp_ze_call(zeCommandQueueCreate, gpu->context, device, &queue, &gpu->queue) ?:
		       pp_ze_call(zeCommandListCreate, gpu->context, device, &list, &gpu->list);
}

int peerprobe_gpu_open(const char *name, struct peerprobe_gpu **opened)
{
	ze_context_desc_t desc = { .stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC };
	struct peerprobe_gpu *gpu = calloc(1, sizeof(*gpu));
	int err;

	if (!gpu)
		return pp_no_memory();
	err = pp_ze_find_device(name, &gpu->device);
	if (!err)
		err = pp_ze_call(zeContextCreate, gpu->device.driver, &desc, &gpu->context);
	if (!err)
		err = create_queue(gpu);
	if (err) {
		peerprobe_gpu_close(gpu);
		return err;
	}
	*opened = gpu;
	return 0;
}

int pp_gpu_borrow(struct peerprobe_gpu *gpu, ze_context_handle_t context, ze_device_handle_t device)
{
	*gpu = (struct peerprobe_gpu){ .device.handle = device, .context = context };
	return create_queue(gpu);
}

void pp_gpu_return(struct peerprobe_gpu *gpu)
{
	if (gpu->hung)
		return;
	if (gpu->list)
		pp_ze_try(zeCommandListDestroy, gpu->list);
	if (gpu->queue)
		pp_ze_try(zeCommandQueueDestroy, gpu->queue);
}

void peerprobe_gpu_close(struct peerprobe_gpu *gpu)
{
	if (!gpu)
		return;
	pp_gpu_return(gpu);
	if (gpu->context)
		pp_ze_try(zeContextDestroy, gpu->context);
	free(gpu);
}

ze_context_handle_t peerprobe_gpu_context(const struct peerprobe_gpu *gpu)
{
	return gpu->context;
}

ze_device_handle_t peerprobe_gpu_device(const struct peerprobe_gpu *gpu)
{
	return gpu->device.handle;
}

const char *peerprobe_gpu_address(const struct peerprobe_gpu *gpu)
{
	return gpu->device.info.address.text;
}

const struct pp_gpu_info *pp_gpu_info(const struct peerprobe_gpu *gpu)
{
	return &gpu->device.info;
}

int peerprobe_alloc(struct peerprobe_gpu *gpu, enum peerprobe_memory type, unsigned int flags,
		    size_t size, void **pointer)
{
	ze_relaxed_allocation_limits_exp_desc_t relaxed = {
		.stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
		.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
	};
	ze_external_memory_export_desc_t export = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
		.pNext = size > gpu->device.max_allocation ? &relaxed : NULL,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
	};
	const void *extensions = flags & PEERPROBE_ALLOC_EXPORT ? &export : export.pNext;
	ze_device_mem_alloc_desc_t device = { ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, extensions };
	ze_host_mem_alloc_desc_t host = { ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC };

	if (!size || (flags & ~PEERPROBE_ALLOC_EXPORT))
		return pp_fail(-EINVAL, "cannot allocate %zu bytes with flags %#x", size, flags);

	switch (type) {
	case PEERPROBE_MEMORY_HOST:
		host.pNext = extensions;
		return pp_ze_call(zeMemAllocHost, gpu->context, &host, size, 0, pointer);
	case PEERPROBE_MEMORY_DEVICE:
		return pp_ze_call(zeMemAllocDevice, gpu->context, &device, size, 0,
				  gpu->device.handle, pointer);
	case PEERPROBE_MEMORY_SHARED:
		return pp_ze_call(zeMemAllocShared, gpu->context, &device, &host, size, 0,
				  gpu->device.handle, pointer);
	default:
		return pp_fail(-EINVAL, "unknown type of memory %d; use host, device or shared",
			       type);
	}
}

void peerprobe_free(struct peerprobe_gpu *gpu, void *pointer)
{
	if (!pointer)
		return;
	if (gpu->device.tiles > 1 && pp_ze_spans_tiles(gpu->context, pointer))
		pp_ze_drop_handles(gpu->context, pointer);
	pp_ze_try(zeMemFree, gpu->context, pointer);
}

/* Run the list and then empty it. @err is the result of appending to it. */
static int submit(struct peerprobe_gpu *gpu, int err)
{
	if (!err)
		err = pp_ze_call(zeCommandListClose, gpu->list);
	if (!err)
		err = pp_ze_call(zeCommandQueueExecuteCommandLists, gpu->queue, 1, &gpu->list,
				 NULL);
	if (!err)
		err = pp_ze_call(zeCommandQueueSynchronize, gpu->queue, GPU_TIMEOUT_NS);
	gpu->hung = err == -ETIMEDOUT;
	if (!gpu->hung)
		pp_ze_try(zeCommandListReset, gpu->list);
	return err;
}

static int still_hung(void)
{
	return pp_fail(-ETIMEDOUT, "an earlier copy never finished; open the GPU again");
}

int pp_gpu_copy_all(struct peerprobe_gpu *gpu, const struct pp_copy *copies, size_t count)
{
	int err = 0;

	if (gpu->hung)
		return still_hung();
	for (const struct pp_copy *copy = copies; !err && copy < copies + count; copy++)
		err = pp_ze_call(zeCommandListAppendMemoryCopy, gpu->list, copy->destination,
				 copy->source, copy->length, NULL, 0, NULL);
	return count ? submit(gpu, err) : 0;
}

int peerprobe_copy(struct peerprobe_gpu *gpu, void *destination, const void *source, size_t length)
{
	return pp_gpu_copy_all(gpu, &(struct pp_copy){ destination, source, length }, !!length);
}

int peerprobe_fill(struct peerprobe_gpu *gpu, void *destination, uint8_t value, size_t length)
{
	if (gpu->hung)
		return still_hung();
	if (!length)
		return 0;
	return submit(gpu, pp_ze_call(zeCommandListAppendMemoryFill, gpu->list, destination, &value,
				      sizeof(value), length, NULL, 0, NULL));
}
