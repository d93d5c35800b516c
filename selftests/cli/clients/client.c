// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_ddi.h>

#include "client.h"

ze_driver_handle_t driver;
ze_context_handle_t context;
ze_device_handle_t device;
uint32_t copy_group;
ze_command_list_handle_t copier;
struct ibv_pd *domain;

void must(long failure, const char *what)
{
	if (failure) {
		fprintf(stderr, "%s: %#lx\n", what, failure);
		exit(99);
	}
}

void write_noise(char *pointer)
{
	static unsigned int seed;
	int noise[KIB];

	for (size_t i = 0; i < KIB; i++)
		noise[i] = rand_r(&seed);
	MUST(zeCommandListAppendMemoryCopy(copier, pointer, noise, sizeof(noise), NULL, 0, NULL));
}

char *allocate(size_t size, bool for_export)
{
	ze_external_memory_export_desc_t export = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
						    .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_device_mem_alloc_desc_t desc = { .pNext = for_export ? &export : NULL };
	void *pointer;

	MUST(zeMemAllocDevice(context, &desc, size, 0, device, &pointer));
	if (copier && size >= 4 * KIB && !getenv("CLIENT_WRITES_NOTHING"))
		write_noise(pointer);
	return pointer;
}

static int export_by(ze_pfnMemGetAllocProperties_t get, void *owner, const void *pointer)
{
	ze_external_memory_export_fd_t exported = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
						    .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_memory_allocation_properties_t properties = { .pNext = &exported };

	MUST(get(owner, pointer, &properties, NULL));
	return exported.fd;
}

int export(const void *pointer)
{
	return export_by(zeMemGetAllocProperties, context, pointer);
}

int export_unseen(const void *pointer)
{
	void *runtime = dlopen("libze_intel_gpu.so.1", RTLD_NOW | RTLD_NOLOAD), *native;

	MUST(!runtime || zelLoaderTranslateHandle(ZEL_HANDLE_CONTEXT, context, &native));
	return export_by(dlsym(runtime, "zeMemGetAllocProperties"), native, pointer);
}

void release(void *pointer)
{
	MUST(zeMemFree(context, pointer));
}

ze_ipc_mem_handle_t handle_of(const void *pointer)
{
	ze_ipc_mem_handle_t handle = {};

	MUST(zeMemGetIpcHandle(context, pointer, &handle));
	return handle;
}

uint64_t pool_offset(const void *base)
{
	ze_ipc_mem_handle_t handle = handle_of(base);
	uint64_t offset;

	memcpy(&offset, handle.data + sizeof(offset), sizeof(offset));
	return offset;
}

ze_physical_mem_handle_t create_physical(size_t size)
{
	ze_external_memory_export_desc_t wish = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
						  .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_physical_mem_desc_t desc = { ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, &wish, .size = size };
	ze_physical_mem_handle_t physical;

	MUST(zePhysicalMemCreate(context, device, &desc, &physical));
	return physical;
}

void *import(int fd, size_t size)
{
	ze_external_memory_import_fd_t from = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, NULL,
						ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, fd };
	void *pointer;

	MUST(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){ .pNext = &from }, size, 0,
			      device, &pointer));
	return pointer;
}

struct ibv_mr *enrol_at(const void *pointer, size_t length, uint64_t offset, uint64_t iova)
{
	struct ibv_mr *region = ibv_reg_dmabuf_mr(domain, offset, length, iova, export(pointer),
						  ACCESS);

	MUST(!region);
	return region;
}

struct ibv_mr *enrol(const void *pointer, size_t length)
{
	return enrol_at(pointer, length, 0, (uintptr_t)pointer);
}

struct ibv_mr *register_range(const void *pointer, size_t length, int fd, uint64_t offset)
{
	struct ibv_mr *region;

	errno = EXDEV;
	region = ibv_reg_dmabuf_mr(domain, offset, length, (uintptr_t)pointer, fd,
				   IBV_ACCESS_LOCAL_WRITE);
	printf("fd %d: %s, errno %d\n", fd, region ? "registered" : "refused", errno);
	return region;
}

void deregister(struct ibv_mr *region)
{
	MUST(region && ibv_dereg_mr(region));
}

void use(const void *pointer, size_t length, uint64_t offset)
{
	int fd = dup(export(pointer));
	struct ibv_mr *region = register_range(pointer, length, fd, offset);

	close(fd);
	deregister(region);
}

void open_gpu(void)
{
	ze_command_queue_desc_t queue = { .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS };
	ze_command_queue_group_properties_t groups[8] = {};
	uint32_t count = 1;

	MUST(zeInit(0));
	MUST(zeDriverGet(&count, &driver));
	MUST(zeDeviceGet(driver, &count, &device));
	MUST(zeContextCreate(driver, &(ze_context_desc_t){}, &context));

	count = 8;
	MUST(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
	while (groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
		queue.ordinal++;
	copy_group = queue.ordinal;
	MUST(zeCommandListCreateImmediate(context, device, &queue, &copier));
}

void open_nic(void)
{
	struct ibv_device **nics = ibv_get_device_list(NULL);
	struct ibv_context *nic = nics && *nics ? ibv_open_device(*nics) : NULL;

	domain = nic ? ibv_alloc_pd(nic) : NULL;
	MUST(!domain);
	/* As UCX and libfabric do, to see whether the NIC takes dma-bufs. */
	register_range(NULL, 4 * KIB, -1, 0);
}
