// SPDX-License-Identifier: GPL-2.0
/* One client for each kind of fault, beside its corrected twin; then what else programs do. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

static char *second_in_pool(size_t size)
{
	allocate(size, false);
	return allocate(size, false);
}

static void offset_dropped(bool faulty)
{
	char *slice = allocate(3 * PAGE, true) + PAGE;

	write_noise(slice);
	use(slice, PAGE, faulty ? 0 : PAGE);
}

static void pool_offset_missing(bool faulty)
{
	char *memory = second_in_pool(PAGE);

	use(memory + 128, PAGE - 128, 128 + (faulty ? 0 : pool_offset(memory)));
}

static void mapping_offset_missing(bool faulty)
{
	ze_physical_mem_desc_t desc = { ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = 4 * MIB };
	ze_physical_mem_handle_t physical;
	void *memory;

	MUST(zePhysicalMemCreate(context, device, &desc, &physical));
	MUST(zeVirtualMemReserve(context, NULL, 2 * MIB, &memory));
	MUST(zeVirtualMemMap(context, memory, 2 * MIB, physical, 2 * MIB,
			     ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
	write_noise(memory);
	use(memory, 2 * MIB, faulty ? 0 : 2 * MIB);
	MUST(zeVirtualMemUnmap(context, memory, 2 * MIB));
}

static void offset_is_address(bool faulty)
{
	char *memory = allocate(PAGE, true);

	use(memory, PAGE, faulty ? (uintptr_t)memory : 0);
}

static void offset_truncated(bool faulty)
{
	uint64_t offset = 4 * GIB + 3 * PAGE + 1;
	ze_relaxed_allocation_limits_exp_desc_t relaxed = {
		ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
		.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
	};
	char *memory;

	MUST(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){ .pNext = &relaxed },
			      4 * GIB + 2 * MIB, 0, device, (void **)&memory));
	write_noise(memory + offset);
	use(memory + offset, PAGE, faulty ? (uint32_t)offset : offset);
}

static void offset_wrong(bool faulty)
{
	use(allocate(4 * PAGE, true), PAGE, faulty ? 2 * PAGE : 0);
}

static void range_not_covered(bool faulty)
{
	use(allocate(3 * MIB, true) + 128, 3 * MIB - (faulty ? 0 : 128), 128);
}

/* Rounds the address down to its page, and should the offset too. */
static void iova_misaligned(bool faulty)
{
	use(allocate(PAGE, true), PAGE, faulty ? 128 : 0);
}

static void stale_handle(bool faulty)
{
	char *old = allocate(LARGE, true), *memory;
	int cached = dup(export(old));

	MUST(zeMemFree(context, old));
	memory = allocate(LARGE, true);
	MUST(memory != old);
	if (!faulty) {
		close(cached);
		cached = dup(export(memory));
	}
	deregister(register_range(memory, PAGE, cached, 0));
	close(cached);
}

static void fd_leak(bool faulty)
{
	char *memory = allocate(PAGE, true);
	int fd = dup(export(memory));

	deregister(register_range(memory, PAGE, fd, 0));
	if (!faulty)
		close(fd);
	MUST(zeMemFree(context, memory));
}

static void fd_wrong_close(bool faulty)
{
	char *memory = allocate(PAGE, true);
	int fd = faulty ? export(memory) : dup(export(memory));

	deregister(register_range(memory, PAGE, fd, 0));
	close(fd);
}

static void fds_pile_up(bool faulty)
{
	char *memory = allocate(PAGE, true);

	for (int i = 0; i < (faulty ? 20 : 2); i++)
		deregister(register_range(memory, PAGE, dup(export(memory)), 0));
}

static void fd_replaced(bool faulty)
{
	char *memory = allocate(PAGE, true);

	use(memory, PAGE, 0);
	if (faulty)
		dup2(STDERR_FILENO, export(memory));
	export(memory);
}

/* Every pool, filled from both ends; borrowed fds, and one fd for two neighbours. */
static void pools(bool faulty)
{
	static const size_t sizes[] = {
		512, 1536, PAGE, 40 * KIB, 64 * KIB, MIB, 2 * MIB, 3 * MIB
	};
	char *memory[3];

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		for (int j = 0; j < 3; j++)
			memory[j] = allocate(sizes[i], false);
		for (int j = 0; j < 3; j++) {
			deregister(
				register_range(memory[j] + 7, sizes[i] - 7, export(memory[j]),
					       pool_offset(memory[j]) + 7 + (faulty ? PAGE : 0)));
			MUST(zeMemFree(context, memory[j]));
		}
	}
	memory[0] = allocate(PAGE, false);
	memory[1] = allocate(PAGE, false);
	deregister(register_range(memory[1], PAGE, export(memory[0]),
				  pool_offset(memory[0]) + (memory[1] - memory[0])));
}

/* The last free of a pool closes its fd, unless a tracer has taken a reference. */
static void pool_fd_lifetime(bool faulty)
{
	char *first = allocate(PAGE, false);

	use(first, PAGE, 0);
	MUST(zeMemFree(context, first));
}

static void other_entry_points(bool faulty)
{
	void *(*mlx5)(void *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access,
		      int flags);
	void *(*extended)(void *pd, void *attributes);
	char *memory = second_in_pool(PAGE);
	uint64_t offset = faulty ? 0 : pool_offset(memory);
	/* length, access, mask (iova, fd and its offset), iova, address, fd, offset. */
	uint64_t attributes[12] = { PAGE, 0, 13, (uintptr_t)memory, 0, export(memory), offset };

	mlx5 = dlsym(RTLD_DEFAULT, "mlx5dv_reg_dmabuf_mr");
	extended = dlsym(RTLD_DEFAULT, "ibv_reg_mr_ex");
	deregister(mlx5(domain, offset, PAGE, (uintptr_t)memory, export(memory), 0, 0));
	deregister(extended(domain, attributes));
}

/* mlx5dv_devx_umem_reg_ex() has no iova. Its address is the offset. */
static void devx(bool faulty)
{
	void *(*enrol_umem)(void *context, void *memory) = dlsym(RTLD_DEFAULT,
								 "mlx5dv_devx_umem_reg_ex");
	int (*drop)(void *umem) = dlsym(RTLD_DEFAULT, "mlx5dv_devx_umem_dereg");
	char *memory = second_in_pool(PAGE);
	/* address, size, access, page sizes, mask (fd), fd. */
	uint64_t umem[] = { faulty ? 0 : pool_offset(memory), PAGE, 0, PAGE, 1, export(memory) };

	MUST(drop(enrol_umem(domain->context, umem)));
}

static void slingshot(bool faulty)
{
	int (*map)(void *interface, void *address, size_t length, uint32_t flags, void *hints,
		   void **descriptor) = dlsym(RTLD_DEFAULT, "cxil_map");
	int (*unmap)(void *descriptor) = dlsym(RTLD_DEFAULT, "cxil_unmap");
	char *memory = second_in_pool(PAGE);
	/* Two words on page sizes, then the fd, the offset, and that they are valid. */
	uint64_t hints[] = { 0, 0, export(memory), faulty ? 0 : pool_offset(memory), true };
	void *descriptor;

	MUST(map(NULL, memory, PAGE, 0, hints, &descriptor) || unmap(descriptor));
}

static void other_vendors(bool faulty)
{
	other_entry_points(faulty);
	devx(faulty);
	slingshot(faulty);
}

/* As UCX and libfabric do when the NIC has refused their fd -1. */
static void gives_up(bool faulty)
{
	allocate(PAGE, true);
}

/* For the benchmark of memory: as many registrations as standard input says, then the peak. */
static void many(bool faulty)
{
	char *memory = allocate(256 * PAGE, true), line[32];
	struct rusage usage;
	int fd = export(memory);

	while (fgets(line, sizeof(line), stdin)) {
		for (long i = strtol(line, NULL, 0); i > 0; i--)
			deregister(ibv_reg_dmabuf_mr(domain, i % MIB, 1,
						     (uintptr_t)memory + i % MIB, fd, 0));
		MUST(getrusage(RUSAGE_SELF, &usage));
		printf("peak %ld\n", usage.ru_maxrss);
	}
}

static void noteworthy(bool faulty)
{
	char *memory = allocate(4 * PAGE, true), *unseen = allocate(PAGE, true);
	struct ibv_mr *region = register_range(memory, PAGE, export(memory), 0);
	static char host[PAGE];

	deregister(ibv_reg_mr(domain, faulty ? memory : host, PAGE, IBV_ACCESS_LOCAL_WRITE));
	deregister(region);
	if (faulty)
		deregister(register_range(NULL, PAGE, export_unseen(unseen), 0));
	handle_of(memory + (faulty ? PAGE : 0));
}

/* Runtime 26.27 leaks the fd that it fetches for a handle, which is not the program's fault. */
static void ipc_receiver(bool faulty)
{
	ze_ipc_mem_handle_t *handle = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, STDIN_FILENO, 0);
	void *opened;

	MUST(handle == MAP_FAILED);
	MUST(zeMemOpenIpcHandle(context, device, *handle, 0, &opened));
	use(opened, PAGE, 0);
	MUST(zeMemCloseIpcHandle(context, opened));
}

/* As between two ranks: the exporter's number for its fd is here that of another dma-buf. */
static void leak_beside_an_import(bool faulty)
{
	ze_ipc_mem_handle_t *handle = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, STDIN_FILENO, 0);
	char *memory = allocate(PAGE, true);
	void *opened;
	int fd;

	MUST(handle == MAP_FAILED);
	memcpy(&fd, handle->data, sizeof(fd));
	MUST(fcntl(export(memory), F_DUPFD, fd) != fd);
	deregister(register_range(memory, PAGE, fd, 0));
	MUST(zeMemOpenIpcHandle(context, device, *handle, 0, &opened));
	MUST(zeMemCloseIpcHandle(context, opened));
	if (!faulty)
		close(fd);
	MUST(zeMemFree(context, memory));
}

static void repeats(bool faulty)
{
	char *memory = allocate(4 * PAGE, true);
	int fd = export(memory);

	for (int i = 0; faulty && i < 5000; i++)
		deregister(ibv_reg_dmabuf_mr(domain, 2 * PAGE, PAGE, (uintptr_t)memory, fd, 0));
	iova_misaligned(faulty);
}

/* The pool of small allocations starts with a free byte, so an export leaves it compressed. */
static void compressed(bool faulty)
{
	char *first = allocate(PAGE, false), *memory = allocate(PAGE, false);
	uint64_t offset = memory - first;

	MUST(zeMemFree(context, first));
	use(memory, PAGE, faulty ? offset : pool_offset(memory));
}

/* Memory that is never compressed, and if @faulty, plain memory. None of it is in a pool. */
static void unpooled(bool faulty)
{
	ze_memory_compression_hints_ext_desc_t hints = {
		ZE_STRUCTURE_TYPE_MEMORY_COMPRESSION_HINTS_EXT_DESC,
		.flags = ZE_MEMORY_COMPRESSION_HINTS_EXT_FLAG_UNCOMPRESSED,
	};
	void *memory;

	MUST(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){ .pNext = &hints }, 3 * MIB, 0,
			      device, &memory));
	use(memory, PAGE, 0);
	use(allocate(3 * MIB, !faulty), PAGE, 0);
}

static void unseen_export(bool faulty)
{
	char *memory = allocate(4 * PAGE, true);
	int fd = export_unseen(memory);

	deregister(register_range(memory, PAGE, fd, faulty ? 2 * PAGE : 0));
}

static void *churn(void *unused)
{
	for (int i = 0; i < 50; i++) {
		char *memory = allocate(512, true);

		use(memory + i, 1, i);
		MUST(zeMemFree(context, memory));
	}
	return NULL;
}

/* Children close every fd, as they do before an exec, while threads are registering. */
static void threads_and_children(bool faulty)
{
	pthread_t threads[4];
	int status;

	export(allocate(PAGE, true));
	for (int i = 0; i < 4; i++)
		MUST(pthread_create(&threads[i], NULL, churn, NULL));
	for (int i = 0; i < 5; i++) {
		pid_t child = fork();

		for (int fd = 3; !child && fd < 64; fd++)
			close(fd);
		if (!child)
			_exit(execlp("true", "true", NULL));
		MUST(waitpid(child, &status, 0) < 0 || status);
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void crash(bool faulty)
{
	pool_offset_missing(faulty);
	raise(SIGKILL);
}

/* Hold a dma-buf until standard input ends, and leave its IPC handle in a file. */
static void hold(bool faulty)
{
	char *memory = allocate(3 * MIB, true), byte;
	FILE *file = fopen("handle", "w");
	ze_ipc_mem_handle_t handle = {};

	MUST(zeMemGetIpcHandle(context, memory, &handle));
	MUST(!file || !fwrite(&handle, sizeof(handle), 1, file) || fclose(file));
	printf("holding %d %d\n", getpid(), export(memory));
	MUST(read(STDIN_FILENO, &byte, 1));
}

/* The middle one of three in a pool. The first is never exported, and the last is freed. */
static void hold_pooled(bool faulty)
{
	char *memory = second_in_pool(PAGE), *last = allocate(PAGE, false), byte;
	int fd = dup(export(memory));

	export(last);
	release(last);
	printf("holding %d %d %p\n", getpid(), fd, memory);
	MUST(read(STDIN_FILENO, &byte, 1));
}

/* As hold(), under an fd number that a receiver has free. */
static void hold_high(bool faulty)
{
	for (int i = 0; i < 100; i++)
		MUST(dup(STDIN_FILENO) < 0);
	hold(faulty);
}

const struct scenario scenarios[] = { { "offset-dropped", offset_dropped },
				      { "pool-offset-missing", pool_offset_missing },
				      { "mapping-offset-missing", mapping_offset_missing },
				      { "offset-is-address", offset_is_address },
				      { "offset-truncated", offset_truncated },
				      { "offset-wrong", offset_wrong },
				      { "range-not-covered", range_not_covered },
				      { "iova-misaligned", iova_misaligned },
				      { "stale-handle", stale_handle },
				      { "fd-leak", fd_leak },
				      { "fd-wrong-close", fd_wrong_close },
				      { "fds-pile-up", fds_pile_up },
				      { "fd-replaced", fd_replaced },
				      { "pools", pools },
				      { "pool-fd-lifetime", pool_fd_lifetime },
				      { "other-vendors", other_vendors },
				      { "gives-up", gives_up },
				      { "many", many },
				      { "noteworthy", noteworthy },
				      { "threads-and-children", threads_and_children },
				      { "ipc-receiver", ipc_receiver },
				      { "leak-beside-an-import", leak_beside_an_import },
				      { "repeats", repeats },
				      { "compressed", compressed },
				      { "unpooled", unpooled },
				      { "unseen-export", unseen_export },
				      { "crash", crash },
				      { "hold", hold },
				      { "hold-pooled", hold_pooled },
				      { "hold-high", hold_high },
				      {} };
