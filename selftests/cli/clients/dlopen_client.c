// SPDX-License-Identifier: GPL-2.0
/* Finds Level Zero by dlsym(), as libfabric does, and registers its second allocation at 0. */
#include <dlfcn.h>
#include <stdio.h>

#include <level_zero/ze_api.h>

#define CALL(name, ...) ((typeof(name) *)dlsym(loader, #name))(__VA_ARGS__)

int main(int argc, char **argv)
{
	ze_external_memory_export_fd_t export = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
						  .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	ze_memory_allocation_properties_t properties = { .pNext = &export };
	void *loader = dlopen("libze_loader.so.1", RTLD_NOW), *memory = NULL;
	int (*transport_register)(void *pointer, size_t length, int fd);
	ze_context_handle_t context;
	ze_driver_handle_t driver;
	uint32_t count = 1;

	transport_register = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "transport_register");
	if (CALL(zeInit, 0) || CALL(zeDriverGet, &count, &driver) ||
	    CALL(zeContextCreate, driver, &(ze_context_desc_t){}, &context))
		return 99;
	for (int i = 0; i < 2; i++)
		CALL(zeMemAllocHost, context, &(ze_host_mem_alloc_desc_t){}, 4096, 0, &memory);
	CALL(zeMemGetAllocProperties, context, memory, &properties, NULL);
	printf("errno %d\n", transport_register(memory, 4096, export.fd));
	return 0;
}
