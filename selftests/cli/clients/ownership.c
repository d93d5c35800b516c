// SPDX-License-Identifier: GPL-2.0
/* Fds that are closed too often or never, and freed VRAM that is still held. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

/* From API 1.15, which is newer than the oldest headers that we build with. */
#define STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES 0x00020040
#define MOST_HELD 64

/* Returns the number of an fd that an import has closed. */
static int import_and_free(void)
{
	char *memory = allocate(PAGE, true);
	int fd = dup(export(memory));

	release(import(fd, PAGE));
	MUST(fcntl(fd, F_GETFD) >= 0);
	release(memory);
	return fd;
}

static void imported_fd_is_closed(bool faulty)
{
	int fd = import_and_free();

	if (faulty)
		close(fd);
}

static void second_close_hits_a_log(bool faulty)
{
	int fd = import_and_free(), null = open("/dev/null", O_WRONLY);
	int log = fcntl(null, F_DUPFD, fd);

	MUST(log != fd);
	if (faulty)
		close(fd);
	MUST(faulty != (write(log, "", 1) < 0));
	close(null);
	if (!faulty)
		close(log);
}

/* Never a mistake: as before an exec, but without the driver's fds. */
static void every_number_is_closed(bool faulty)
{
	char *memory = allocate(PAGE, true);
	int fd = fcntl(export(memory), F_DUPFD, 100);

	release(import(fd, PAGE));
	release(memory);
	for (int number = fd; number < fd + 10; number++)
		close(number);
}

static void physical_fd_stays_open(bool faulty)
{
	ze_result_t (*get)(ze_context_handle_t context, ze_physical_mem_handle_t physical,
			   void *properties) = dlsym(RTLD_DEFAULT, "zePhysicalMemGetProperties");
	ze_external_memory_export_fd_t exported = { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
						    .flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
	/* type, next, id, size. */
	uint64_t properties[4] = { STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, (uintptr_t)&exported };
	ze_physical_mem_handle_t physical = create_physical(2 * MIB);

	MUST(!get || get(context, physical, properties));
	deregister(ibv_reg_dmabuf_mr(domain, 0, 2 * MIB, 0, exported.fd, ACCESS));
	if (!faulty)
		close(exported.fd);
	MUST(zePhysicalMemDestroy(context, physical));
}

static char *try_allocating(void)
{
	void *memory;

	return zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){}, LARGE, 0, device,
				&memory) ?
		       NULL :
		       memory;
}

/* It is no mistake to run out of VRAM with memory that is still allocated. */
static void views_hold_freed_vram(bool faulty)
{
	char *memory[MOST_HELD], *views[MOST_HELD];
	int count;

	for (count = 0; count < MOST_HELD && (memory[count] = try_allocating()); count++) {
		views[count] = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, export(memory[count]), 0);
		MUST(views[count] == MAP_FAILED);
		if (faulty)
			release(memory[count]);
	}
	MUST(count == MOST_HELD);
	while (count--) {
		munmap(views[count], PAGE);
		if (!faulty)
			release(memory[count]);
	}
	/* So that the next allocation is not taken for a retry. */
	release(allocate(PAGE, true));
}

/* Only a note: the cache is flushed when an allocation fails, and that is tried again. */
static void cache_is_flushed_late(bool faulty)
{
	struct ibv_mr *regions[MOST_HELD];
	char *memory;
	int count;

	for (count = 0; faulty && count < MOST_HELD && (memory = try_allocating()); count++) {
		regions[count] = enrol(memory, PAGE);
		release(memory);
	}
	while (count--)
		deregister(regions[count]);
	release(allocate(LARGE, true));
}

const struct scenario ownership_scenarios[] = {
	SCENARIO(imported_fd_is_closed),
	SCENARIO(second_close_hits_a_log),
	SCENARIO(every_number_is_closed),
	SCENARIO(physical_fd_stays_open),
	SCENARIO(views_hold_freed_vram),
	SCENARIO(cache_is_flushed_late),
	{},
};
