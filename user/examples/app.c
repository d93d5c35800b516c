// SPDX-License-Identifier: MIT
/*
 * A program with the commonest mistake, for trying 'peerprobe trace'. It knows nothing of
 * peerprobe. It registers a buffer with the first NIC, and takes the offset in the dma-buf to be
 * the offset in the allocation. But the runtime has put two allocations in one dma-buf.
 *
 *   app [--export] [--wait]
 *
 * --export allocates with the export descriptor, which mends it. --wait keeps the program running
 * until it is killed, for 'peerprobe inspect'.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <infiniband/verbs.h>
#include <level_zero/ze_api.h>

#define SIZE 4096
#define HEADER 128
#define MAX_GROUPS 8

static ze_context_handle_t context;
static ze_device_handle_t device;
static ze_command_list_handle_t copier;

static void check(ze_result_t result, const char *call)
{
	if (result) {
		fprintf(stderr, "app: %s failed with %#x; 'peerprobe doctor' checks the GPU\n",
			call, result);
		exit(2);
	}
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

static void open_gpu(void)
{
	ze_command_queue_desc_t queue = { .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS };
	ze_command_queue_group_properties_t groups[MAX_GROUPS] = {};
	ze_driver_handle_t driver;
	uint32_t count = 1;

	CALL(zeInit, 0);
	CALL(zeDriverGet, &count, &driver);
	CALL(zeDeviceGet, driver, &count, &device);
	CALL(zeContextCreate, driver, &(ze_context_desc_t){}, &context);

	/* A copy engine, if there is one. */
	count = MAX_GROUPS;
	CALL(zeDeviceGetCommandQueueGroupProperties, device, &count, groups);
	while (queue.ordinal + 1 < count &&
	       groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
		queue.ordinal++;
	CALL(zeCommandListCreateImmediate, context, device, &queue, &copier);
}

static char *new_message(unsigned int seed, bool for_export)
{
	ze_external_memory_export_desc_t wish = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
						  .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_device_mem_alloc_desc_t desc = { .pNext = for_export ? &wish : NULL };
	unsigned char bytes[SIZE];
	void *message;

	for (size_t i = 0; i < SIZE; i++)
		bytes[i] = rand_r(&seed);
	CALL(zeMemAllocDevice, context, &desc, SIZE, 0, device, &message);
	CALL(zeCommandListAppendMemoryCopy, copier, message, bytes, SIZE, NULL, 0, NULL);
	return message;
}

static struct ibv_mr *register_payload(struct ibv_pd *domain, char *message)
{
	ze_external_memory_export_fd_t export = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
						  .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_memory_allocation_properties_t properties = { .pNext = &export };
	struct ibv_mr *region;

	CALL(zeMemGetAllocProperties, context, message, &properties, NULL);
	region = ibv_reg_dmabuf_mr(domain, HEADER, SIZE - HEADER, (uintptr_t)message + HEADER,
				   export.fd, IBV_ACCESS_LOCAL_WRITE);
	printf("app: the payload at %p is %s\n", message + HEADER,
	       region ? "registered" : "refused by the NIC");
	fflush(stdout);
	return region;
}

int main(int argc, char **argv)
{
	struct ibv_device **nics = ibv_get_device_list(NULL);
	struct ibv_context *nic = nics && *nics ? ibv_open_device(*nics) : NULL;
	struct ibv_pd *domain = nic ? ibv_alloc_pd(nic) : NULL;
	bool for_export = false, waits = false;
	struct ibv_mr *region;

	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--export")) {
			for_export = true;
		} else if (!strcmp(argv[i], "--wait")) {
			waits = true;
		} else {
			fprintf(stderr, "Usage: app [--export] [--wait]\n");
			return 2;
		}
	}
	if (!domain) {
		fprintf(stderr, "app: no RDMA NIC can be opened; in the lab, add --nic\n");
		return 2;
	}
	open_gpu();
	new_message(1, for_export);
	region = register_payload(domain, new_message(2, for_export));
	if (region && waits)
		pause();
	return !region || ibv_dereg_mr(region);
}
