// SPDX-License-Identifier: GPL-2.0
/* Memory that a second process opens by an IPC handle, or imports by an fd. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "receiver.h"
#include "wire.h"

#define SIZE (64 * KIB)
#define HANDLE_PID 16
#define HANDLE_FD_COPY 22

/* These run in the receiver. */

static void *open_handle(const struct order *order)
{
	void *opened;

	return zeMemOpenIpcHandle(context, device, order->handle, 0, &opened) ? NULL : opened;
}

/* The handle is made to name the fd that came with it. Who closes that depends on the runtime. */
static void *open_with_fd(const struct order *order)
{
	struct order local = *order;
	struct stat before, after;
	void *opened;

	memcpy(local.handle.data, &order->fd, sizeof(order->fd));
	MUST(fstat(order->fd, &before));
	opened = open_handle(&local);
	if (!fstat(order->fd, &after) && after.st_ino == before.st_ino)
		close(order->fd);
	return opened;
}

static void *import_fd(const struct order *order)
{
	return import(order->fd, SIZE);
}

static void *import_copy_of_fd(const struct order *order)
{
	return import(dup(order->fd), SIZE);
}

static void *free_import(const struct order *order)
{
	release(order->pointer);
	return NULL;
}

static void *close_handle(const struct order *order)
{
	MUST(zeMemCloseIpcHandle(context, order->pointer));
	return NULL;
}

static void *read_word(const struct order *order)
{
	void *word;

	MUST(zeCommandListAppendMemoryCopy(copier, &word, order->pointer, sizeof(word), NULL, 0,
					   NULL));
	return word;
}

static void *fill(const struct order *order)
{
	MUST(zeCommandListAppendMemoryFill(copier, order->pointer, "x", 1, 8, NULL, 0, NULL));
	return NULL;
}

/* The first call registers it. One without a pointer deregisters. */
static void *send_on(const struct order *order)
{
	static struct ibv_mr *region;

	if (!order->pointer) {
		deregister(region);
		return NULL;
	}
	region = region ?: enrol(order->pointer, PAGE);
	transmit(region, order->pointer);
	return NULL;
}

/* The rest run in the exporter. */

static char *ask(void *(*function)(const struct order *order), char *pointer)
{
	return remote((struct order){ function, pointer });
}

static int fd_in(ze_ipc_mem_handle_t handle)
{
	int fd;

	memcpy(&fd, handle.data, sizeof(fd));
	return fd;
}

/* Without its pid and the copy of its fd, the handle is not opaque. */
static char *share(ze_ipc_mem_handle_t handle)
{
	memset(handle.data + HANDLE_PID, 0, sizeof(int));
	memset(handle.data + HANDLE_FD_COPY, 0, sizeof(int));
	return remote((struct order){ open_with_fd, NULL, handle, fd_in(handle) });
}

static char *share_opaque(ze_ipc_mem_handle_t handle)
{
	return remote((struct order){ open_handle, NULL, handle });
}

static void put(ze_ipc_mem_handle_t handle)
{
	ze_result_t (*function)(ze_context_handle_t context, ze_ipc_mem_handle_t handle) =
		dlsym(RTLD_DEFAULT, "zeMemPutIpcHandle");

	function(context, handle);
}

/* As libfabric does. A receiver that gets only the fd is right if it adds the offset itself. */
static void only_the_fd_is_sent(bool faulty)
{
	char *first = allocate(SIZE, false), *second = allocate(SIZE, false);
	char *opened = remote((struct order){ open_with_fd, .fd = fd_in(handle_of(second)) });

	ask(read_word, opened + (faulty ? 0 : second - first));
	ask(close_handle, opened);
	release(second);
	release(first);
}

static void handle_loses_its_offset(bool faulty)
{
	char *first = allocate(PAGE, false), *second = allocate(PAGE, false);
	ze_ipc_mem_handle_t handle = handle_of(second);

	if (faulty)
		memset(handle.data + sizeof(uint64_t), 0, sizeof(uint64_t));
	ask(close_handle, share(handle));
	release(second);
	release(first);
}

static void pooled_fd_is_imported(bool faulty)
{
	char *first = allocate(SIZE, !faulty), *second = allocate(SIZE, !faulty);
	char *imported = remote((struct order){ import_fd, .fd = export(second) });

	ask(read_word, imported);
	ask(free_import, imported);
	release(second);
	release(first);
}

static void use_around_free(void *(*function)(const struct order *order), bool pooled, bool faulty)
{
	char *keeper = allocate(SIZE, false), *memory = allocate(pooled ? SIZE : LARGE, !pooled);
	char *opened = share(handle_of(memory));

	ask(function, opened);
	release(memory);
	if (faulty)
		ask(function, opened);
	if (function == send_on)
		ask(send_on, NULL);
	ask(close_handle, opened);
	release(keeper);
}

static void read_after_free_in_pool(bool faulty)
{
	use_around_free(read_word, true, faulty);
}

static void fill_after_free(bool faulty)
{
	use_around_free(fill, false, faulty);
}

static void send_after_exporters_free(bool faulty)
{
	use_around_free(send_on, false, faulty);
}

/* Never a mistake: the import of an fd holds the memory. */
static void import_outlives_exporters_free(bool faulty)
{
	char *memory = allocate(SIZE, true);
	char *imported = remote((struct order){ import_fd, .fd = export(memory) });

	release(memory);
	ask(read_word, imported);
	ask(free_import, imported);
}

/* Never a mistake: each open has its close. */
static void opened_twice(bool faulty)
{
	char *memory = allocate(SIZE, true);
	char *once = share(handle_of(memory)), *twice = share(handle_of(memory));

	ask(close_handle, once);
	ask(read_word, twice);
	ask(close_handle, twice);
	release(memory);
}

static void opened_after_free(bool faulty)
{
	char *keeper = allocate(SIZE, false), *memory = allocate(SIZE, false), *opened;
	ze_ipc_mem_handle_t kept = handle_of(keeper), handle = handle_of(memory);

	ask(close_handle, share_opaque(kept));
	if (faulty)
		release(memory);
	opened = share_opaque(handle);
	if (opened)
		ask(close_handle, opened);
	if (!faulty)
		release(memory);
	release(keeper);
}

/* Runtime 26.27 keeps the fd that it fetched, and opens it for the next handle of that number. */
static void opaque_number_is_reused(bool faulty)
{
	for (int round = 0; round < 2; round++) {
		char *memory = allocate(LARGE, true);
		char *opened = (faulty ? share_opaque : share)(handle_of(memory));
		struct order own = { .pointer = memory };

		if (ask(read_word, opened) != read_word(&own))
			puts("the receiver got another buffer");
		ask(close_handle, opened);
		release(memory);
	}
}

/* The first is freed before it is opened, and the second then has the very same handle. */
static void opened_too_late(bool faulty)
{
	char *first = allocate(8 * MIB, true), *second;
	ze_ipc_mem_handle_t early = handle_of(first), late;

	if (faulty)
		release(first);
	second = allocate(8 * MIB, true);
	late = handle_of(second);
	ask(close_handle, share(early));
	ask(close_handle, share(late));
	if (!faulty)
		release(first);
	release(second);
}

/* Never a mistake: the runtime keeps fds of its own for an opaque handle. */
static void opaque_handle(bool faulty)
{
	char *memory = allocate(3 * MIB, true);
	int low[20];

	/* A number that no earlier handle had, and that is therefore not in the runtime's cache. */
	for (size_t i = 0; i < sizeof(low) / sizeof(*low); i++)
		low[i] = dup(STDOUT_FILENO);
	ask(close_handle, share_opaque(handle_of(memory)));
	release(memory);
	for (size_t i = 0; i < sizeof(low) / sizeof(*low); i++)
		close(low[i]);
}

static void *register_fd(const struct order *order)
{
	struct ibv_mr *region = ibv_reg_dmabuf_mr(domain, 0, PAGE, 0, order->fd, ACCESS);

	MUST(!region || close(order->fd));
	return region;
}

static void *send_and_deregister(const struct order *order)
{
	transmit((struct ibv_mr *)order->pointer, NULL);
	deregister((struct ibv_mr *)order->pointer);
	return NULL;
}

/* The receiver only drives the NIC, and never imports the memory. */
static void proxy_sends_after_free(bool faulty)
{
	char *memory = allocate(SIZE, true);
	char *region = remote((struct order){ register_fd, .fd = export(memory) });

	if (faulty)
		release(memory);
	ask(send_and_deregister, region);
	if (!faulty)
		release(memory);
}

static void put_after_free(bool faulty)
{
	char *memory = allocate(64, true);
	ze_ipc_mem_handle_t handle = handle_of(memory);

	if (!faulty)
		put(handle);
	release(memory);
	if (faulty)
		put(handle);
}

static void received_fd_stays_open(bool faulty)
{
	char *memory = allocate(SIZE, true);

	ask(free_import,
	    remote((struct order){ faulty ? import_copy_of_fd : import_fd, .fd = export(memory) }));
	release(memory);
}

const struct scenario ipc_scenarios[] = {
	SCENARIO(only_the_fd_is_sent),
	SCENARIO(handle_loses_its_offset),
	SCENARIO(pooled_fd_is_imported),
	SCENARIO(read_after_free_in_pool),
	SCENARIO(fill_after_free),
	SCENARIO(send_after_exporters_free),
	SCENARIO(import_outlives_exporters_free),
	SCENARIO(opened_twice),
	SCENARIO(opened_after_free),
	SCENARIO(opaque_number_is_reused),
	SCENARIO(opened_too_late),
	SCENARIO(opaque_handle),
	SCENARIO(proxy_sends_after_free),
	SCENARIO(put_after_free),
	SCENARIO(received_fd_stays_open),
	{},
};
