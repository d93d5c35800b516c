// SPDX-License-Identifier: GPL-2.0
/* Registrations and CPU mappings that name no pointer, that are made by a lookup, or that fail. */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "client.h"

#define SIZE (64 * KIB)

static char *first, *second;

/* The offset of the second is its size. */
static void allocate_neighbours(void)
{
	first = allocate(SIZE, false);
	second = allocate(SIZE, false);
	MUST(second != first + SIZE);
}

static void release_neighbours(void)
{
	release(second);
	release(first);
}

static void zero_based_in_pool(bool faulty)
{
	allocate_neighbours();
	deregister(enrol_at(second, SIZE, faulty ? 0 : SIZE, 0));
	release_neighbours();
}

/* Offset 0 is right for the first, and looks as if that were registered again. */
static void zero_based_after_neighbour(bool faulty)
{
	allocate_neighbours();
	deregister(enrol_at(first, SIZE, 0, 0));
	deregister(enrol_at(first, SIZE, 0, 0));
	deregister(enrol_at(second, SIZE, faulty ? 0 : SIZE, 0));
	release_neighbours();
}

static void zero_based_pieces(bool faulty)
{
	char *memory = allocate(3 * SIZE, true);

	for (size_t at = 0; at < 2 * SIZE; at += SIZE)
		deregister(enrol_at(memory + at, SIZE, faulty ? 0 : at, 0));
	release(memory);
}

/* Never a mistake: all of the pool, first in halves of an allocation, and then at once. */
static void zero_based_pool(bool faulty)
{
	allocate_neighbours();
	for (size_t at = 0; at < 2 * SIZE; at += SIZE / 2)
		deregister(ibv_reg_dmabuf_mr(domain, at, SIZE / 2, 0,
					     at ? export(first) : export(second), ACCESS));
	deregister(enrol_at(second, 2 * MIB, 0, 0));
	release_neighbours();
}

static void registered_after_free(bool faulty)
{
	int fd;

	allocate_neighbours();
	fd = export(second);
	if (faulty)
		release(second);
	deregister(ibv_reg_dmabuf_mr(domain, SIZE, SIZE, (uintptr_t)second, fd, ACCESS));
	if (!faulty)
		release(second);
	release(first);
}

static void register_by(typeof(ibv_reg_dmabuf_mr) *function, bool faulty)
{
	allocate_neighbours();
	deregister(function(domain, faulty ? 0 : SIZE, SIZE, (uintptr_t)second, export(second), 0));
	release_neighbours();
}

static void found_by_dlsym(bool faulty)
{
	register_by(dlsym(dlopen("libibverbs.so.1", RTLD_NOW), "ibv_reg_dmabuf_mr"), faulty);
}

static void found_by_dlvsym(bool faulty)
{
	register_by(dlvsym(dlopen("libibverbs.so.1", RTLD_NOW), "ibv_reg_dmabuf_mr",
			   "IBVERBS_1.12"),
		    faulty);
}

static void *map(int fd, size_t length, off_t offset)
{
	void *view = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	MUST(view == MAP_FAILED);
	return view;
}

static void view_of_pool_start(bool faulty)
{
	allocate_neighbours();
	munmap(map(export(second), SIZE, faulty ? 0 : SIZE), SIZE);
	release_neighbours();
}

static void short_views(bool faulty)
{
	allocate_neighbours();
	munmap(map(export(first), PAGE, 0), PAGE);
	munmap(map(export(second), PAGE, faulty ? 0 : SIZE), PAGE);
	release_neighbours();
}

/* Never a mistake: the second is exported for the NIC, around new views of the first. */
static void view_by_an_older_fd(bool faulty)
{
	int fd;

	allocate_neighbours();
	fd = export(first);
	munmap(map(fd, SIZE, 0), SIZE);
	export(second);
	munmap(map(fd, PAGE, 0), PAGE);
	deregister(enrol_at(second + PAGE, PAGE, SIZE + PAGE, (uintptr_t)second + PAGE));
	munmap(map(fd, SIZE, 0), SIZE);
	munmap(map(fd, PAGE, SIZE), PAGE);
	release_neighbours();
}

static void view_of_allocation_start(bool faulty)
{
	char *memory = allocate(SIZE, true);

	munmap(map(export(memory + 2 * PAGE + 8), PAGE, faulty ? 0 : 2 * PAGE), PAGE);
	release(memory);
}

/* To map all of the pool is right too. */
static void view_of_handle(const ze_ipc_mem_handle_t *handle, bool faulty)
{
	size_t length = faulty ? SIZE : 2 * MIB;
	int fd;

	memcpy(&fd, handle->data, sizeof(fd));
	munmap(map(fd, length, 0), length);
	release_neighbours();
}

/* As MPICH does. */
static void view_by_extension(bool faulty)
{
	ze_result_t (*get)(ze_context_handle_t context, const void *pointer, uint32_t *count,
			   ze_ipc_mem_handle_t *handles);
	ze_ipc_mem_handle_t handles[2] = {};
	uint32_t count = 0;

	allocate_neighbours();
	MUST(zeDriverGetExtensionFunctionAddress(driver, "zexMemGetIpcHandles", (void **)&get));
	MUST(get(context, second, &count, NULL) || count != 1 ||
	     get(context, second, &count, handles));
	view_of_handle(handles, faulty);
}

static void view_by_handle_with_properties(bool faulty)
{
	ze_result_t (*get)(ze_context_handle_t context, const void *pointer, void *next,
			   ze_ipc_mem_handle_t *handle) = dlsym(RTLD_DEFAULT,
								"zeMemGetIpcHandleWithProperties");
	ze_ipc_mem_handle_t handle = {};

	allocate_neighbours();
	MUST(!get || get(context, second, NULL, &handle));
	view_of_handle(&handle, faulty);
}

/* A correct client may try the address first. */
static void address_refused(bool faulty)
{
	char *memory = allocate(SIZE, true);

	MUST(ibv_reg_mr(domain, memory, SIZE, ACCESS));
	if (!faulty)
		deregister(enrol(memory, SIZE));
	release(memory);
}

static void host_address_refused(bool faulty)
{
	void *memory;

	MUST(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){}, 8 * MIB, 0, &memory));
	write_noise(memory);
	MUST(ibv_reg_mr(domain, memory, SIZE, ACCESS));
	if (!faulty)
		deregister(enrol(memory, SIZE));
	release(memory);
}

static void view_refused(bool faulty)
{
	char *memory = allocate(SIZE, true), *view = map(export(memory), SIZE, 0);

	MUST(ibv_reg_mr(domain, view, SIZE, ACCESS));
	if (!faulty)
		deregister(enrol(memory, SIZE));
	munmap(view, SIZE);
	release(memory);
}

/* Never a mistake: memory that is too small to be written asks for a peer-memory driver. */
static void probe_for_peer_memory(bool faulty)
{
	char *scratch = allocate(64, true), *memory;

	MUST(ibv_reg_mr(domain, scratch, 64, ACCESS));
	release(scratch);
	memory = allocate(SIZE, true);
	deregister(enrol(memory, SIZE));
	release(memory);
}

/* A remote write needs a local one. */
static void flags_refused(bool faulty)
{
	char *memory = allocate(SIZE, true);
	struct ibv_mr *region = ibv_reg_dmabuf_mr(domain, 0, SIZE, (uintptr_t)memory,
						  export(memory),
						  faulty ? IBV_ACCESS_REMOTE_WRITE : ACCESS);

	MUST(faulty != !region);
	deregister(region);
	release(memory);
}

const struct scenario aim_scenarios[] = {
	SCENARIO(zero_based_in_pool),
	SCENARIO(zero_based_after_neighbour),
	SCENARIO(zero_based_pieces),
	SCENARIO(zero_based_pool),
	SCENARIO(registered_after_free),
	SCENARIO(found_by_dlsym),
	SCENARIO(found_by_dlvsym),
	SCENARIO(view_of_pool_start),
	SCENARIO(short_views),
	SCENARIO(view_by_an_older_fd),
	SCENARIO(view_of_allocation_start),
	SCENARIO(view_by_extension),
	SCENARIO(view_by_handle_with_properties),
	SCENARIO(address_refused),
	SCENARIO(host_address_refused),
	SCENARIO(view_refused),
	SCENARIO(probe_for_peer_memory),
	SCENARIO(flags_refused),
	{},
};
