// SPDX-License-Identifier: GPL-2.0
/* Mappings, imports, IPC handles and other exporters, through the public API. */
#include <level_zero/layers/zel_tracing_api.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/api.h"

#define PAGE (64UL << 10)
#define INSIDE 1021

static uint8_t in[2 * PAGE], out[2 * PAGE];

FIXTURE(sharing)
{
	struct peerprobe_gpu *gpu;
	ze_context_handle_t context;
	ze_device_handle_t device;
};

FIXTURE_SETUP(sharing)
{
	struct peerprobe_peer *peer;

	if (peerprobe_gpu_open(NULL, &self->gpu) || peerprobe_peer_open(NULL, NULL, &peer))
		SKIP(return, "%s", peerprobe_error());
	peerprobe_peer_close(peer);
	self->context = peerprobe_gpu_context(self->gpu);
	self->device = peerprobe_gpu_device(self->gpu);
	fill_random(in, sizeof(in), 1);
}

FIXTURE_TEARDOWN(sharing)
{
}

/* Map one page of a new object of four. */
static int map_page(FIXTURE_DATA(sharing) * self, void *at, size_t offset)
{
	ze_physical_mem_desc_t desc = { ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = 4 * PAGE };
	ze_physical_mem_handle_t object;

	return ZE(zePhysicalMemCreate)(self->context, self->device, &desc, &object) ||
	       ZE(zeVirtualMemMap)(self->context, at, PAGE, object, offset,
				   ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
}

TEST_F(sharing, noted_mappings_are_found_back_to_back)
{
	struct peerprobe_location parts[2];
	size_t count = 2;
	uint8_t *base;

	ASSERT_EQ(0, ZE(zeVirtualMemReserve)(self->context, NULL, 2 * PAGE, (void **)&base));
	for (size_t i = 0; i < 2; i++) {
		ASSERT_EQ(0, map_page(self, base + i * PAGE, (3 - i) * PAGE));
		ASSERT_OK(peerprobe_note_mapping(self->context, base + i * PAGE, (3 - i) * PAGE));
		ASSERT_OK(peerprobe_copy(self->gpu, base + i * PAGE, in + i * PAGE, PAGE));
	}
	ASSERT_OK(peerprobe_query_parts(self->context, base + INSIDE, PAGE, parts, &count));
	ASSERT_EQ(2, count);
	EXPECT_EQ(3 * PAGE + INSIDE, parts[0].offset);
	ASSERT_EQ(INSIDE, parts[1].covered);
	ASSERT_OK(peer_read(&parts[0], out));
	ASSERT_OK(peer_read(&parts[1], out + parts[0].covered));
	EXPECT_TRUE(same_bytes(in + INSIDE, out, PAGE));
	EXPECT_ERROR(-ENODATA,
		     peerprobe_query_parts(self->context, base + PAGE, PAGE + 1, parts, &count),
		     "no dma-buf");
}

TEST_F(sharing, mapping_without_a_current_note_never_gets_a_wrong_offset)
{
	struct peerprobe_location location;
	uint8_t *base;

	ASSERT_EQ(0, ZE(zeVirtualMemReserve)(self->context, NULL, PAGE, (void **)&base));
	for (size_t offset = PAGE; offset <= 2 * PAGE; offset += PAGE) {
		ASSERT_EQ(0, map_page(self, base, offset));
		ASSERT_OK(peerprobe_query(self->context, base, &location));
		EXPECT_TRUE(location.fd < 0 ?
				    !!strstr(location.why_no_fd, "peerprobe_note_mapping") :
				    location.offset == offset);
		EXPECT_ERROR(-EINVAL, peerprobe_note_mapping(self->context, base + 1, 0),
			     "no mapping");
		ASSERT_OK(peerprobe_note_mapping(self->context, base, offset));
		ASSERT_EQ(0, ZE(zeVirtualMemUnmap)(self->context, base, PAGE));
	}
}

static void ignore_event(const struct peerprobe_event *event, void *data)
{
}

TEST_F(sharing, watch_notes_mappings_by_itself)
{
	struct peerprobe_location location;
	struct peerprobe_watch *watch;
	uint8_t *base;

	ASSERT_OK(peerprobe_watch_start(ignore_event, NULL, &watch));
	ASSERT_EQ(0, ZE(zeVirtualMemReserve)(self->context, NULL, PAGE, (void **)&base));
	ASSERT_EQ(0, map_page(self, base, 2 * PAGE));
	ASSERT_OK(peerprobe_query(self->context, base + 1, &location));
	EXPECT_EQ(2 * PAGE + 1, location.offset);
	peerprobe_watch_stop(watch);
}

TEST_F(sharing, import_closes_no_fd_of_the_callers_and_keeps_none)
{
	for (int type = PEERPROBE_MEMORY_HOST; type <= PEERPROBE_MEMORY_DEVICE; type++) {
		struct peerprobe_location location = { .covered = PAGE };
		int fds, bystander;
		void *memory;

		if (peerprobe_dmabuf_create("udmabuf/small", PAGE, &location.fd))
			SKIP(return, "%s", peerprobe_error());
		fds = count_fds();
		ASSERT_OK(peerprobe_alloc_from_fd(self->gpu, type, location.fd, &memory));
		/* It takes the lowest free number, which a second close by the driver would hit. */
		bystander = open("/dev/null", O_RDONLY);
		ASSERT_OK(peerprobe_copy(self->gpu, memory, in, PAGE));
		peerprobe_free(self->gpu, memory);
		EXPECT_EQ(0, close(bystander));
		EXPECT_EQ(fds, count_fds());
		ASSERT_OK(peer_read(&location, out));
		EXPECT_TRUE(same_bytes(in, out, PAGE));
	}
}

TEST_F(sharing, handle_opens_at_the_same_byte_and_goes_stale_when_put)
{
	struct peerprobe_ipc_handle handle;
	uint8_t *memory, *opened;
	int fd, other;

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, 0, PAGE, (void **)&memory));
	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, 0, PAGE, (void **)&memory));
	ASSERT_OK(peerprobe_copy(self->gpu, memory, in, PAGE));
	ASSERT_OK(peerprobe_ipc_get(self->context, memory + INSIDE, &handle));
	ASSERT_OK(peerprobe_ipc_take_fd(&handle, &fd));
	ASSERT_OK(peerprobe_ipc_open(self->context, self->device, &handle, fd, (void **)&opened));
	EXPECT_EQ(0, close(fd));
	ASSERT_OK(peerprobe_ipc_put(self->context, &handle));
	ASSERT_OK(peerprobe_copy(self->gpu, out, opened, PAGE - INSIDE));
	EXPECT_TRUE(same_bytes(in + INSIDE, out, PAGE - INSIDE));
	ASSERT_OK(peerprobe_ipc_close(self->context, opened));

	EXPECT_ERROR(-ESTALE, peerprobe_ipc_take_fd(&handle, &fd), "has closed");
	if (peerprobe_dmabuf_create("udmabuf/small", PAGE, &other))
		SKIP(return, "%s", peerprobe_error());
	EXPECT_ERROR(-ESTALE,
		     peerprobe_ipc_open(self->context, self->device, &handle, other,
					(void **)&opened),
		     "not this handle's");
	handle.fd = other;
	EXPECT_ERROR(-ESTALE, peerprobe_ipc_take_fd(&handle, &fd), "has closed");
}

/* The runtime's cache of fetched fds, as releases 26.09 and 26.14 have it. */
struct cache {
	bool always_hits;
	int number; /* of the fd in the first handle that named a process */
	int fd;
};

static void consult_cache(ze_mem_open_ipc_handle_params_t *params, ze_result_t unset, void *data,
			  void **instance)
{
	struct __attribute__((packed)) {
		int fd, unused[3], pid;
	} *handle = (void *)params->phandle->data;
	struct cache *cache = data;

	if (!handle->pid && !cache->always_hits)
		return;
	if (!cache->number) {
		cache->number = handle->fd;
		cache->fd = dup(handle->fd);
	} else if (handle->fd == cache->number) {
		handle->fd = cache->fd;
	}
}

static int install_cache(struct cache *cache)
{
	zel_core_callbacks_t callbacks = { .Mem.pfnOpenIpcHandleCb = consult_cache };
	zel_tracer_desc_t desc = { ZEL_STRUCTURE_TYPE_TRACER_EXP_DESC, NULL, cache };
	struct peerprobe_watch *watch;
	zel_tracer_handle_t tracer;

	/* A watch switches the tracing layer on. */
	return peerprobe_watch_start(ignore_event, NULL, &watch) ||
	       ZE(zelTracerCreate)(&desc, &tracer) ||
	       ZE(zelTracerSetPrologues)(tracer, &callbacks) ||
	       ZE(zelTracerSetEnabled)(tracer, true);
}

/* Share new memory that holds @content with ourselves, and read it back into @out. */
static int carry(FIXTURE_DATA(sharing) * self, const uint8_t *content)
{
	struct peerprobe_ipc_handle handle;
	void *memory, *opened;
	int err = peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, 0, 3 << 20, &memory);

	err = err ?: peerprobe_copy(self->gpu, memory, content, PAGE);
	err = err ?: peerprobe_ipc_get(self->context, memory, &handle);
	err = err ?: peerprobe_ipc_open(self->context, self->device, &handle, handle.fd, &opened);
	err = err ?: peerprobe_copy(self->gpu, out, opened, PAGE);
	return err ?: peerprobe_ipc_close(self->context, opened);
}

TEST_F(sharing, carried_fd_stays_out_of_the_runtimes_cache)
{
	static struct cache cache;

	ASSERT_EQ(0, install_cache(&cache));
	for (size_t i = 0; i < 2; i++) {
		ASSERT_OK(carry(self, in + i * PAGE));
		EXPECT_TRUE(same_bytes(in + i * PAGE, out, PAGE));
	}
}

TEST_F(sharing, other_buffer_opened_for_a_carried_fd_is_refused)
{
	static struct cache cache = { .always_hits = true };

	ASSERT_EQ(0, install_cache(&cache));
	ASSERT_OK(carry(self, in));
	EXPECT_ERROR(-ESTALE, carry(self, in + PAGE), "opened another dma-buf");
}

TEST_F(sharing, bad_input_is_named)
{
	struct peerprobe_ipc_handle handle = {};
	char name[PEERPROBE_NAME_SIZE];
	void *memory;
	int fd;

	EXPECT_ERROR(-EINVAL, peerprobe_ipc_get(self->context, in, &handle), "no Level Zero alloc");
	EXPECT_ERROR(-EINVAL, peerprobe_ipc_get(NULL, in, &handle), "context");
	EXPECT_ERROR(-EINVAL, peerprobe_ipc_put(self->context, &handle), "only the process");
	EXPECT_ERROR(-EINVAL, peerprobe_ipc_close(self->context, in), "no open IPC handle");
	EXPECT_ERROR(-EBADF, peerprobe_alloc_from_fd(self->gpu, PEERPROBE_MEMORY_HOST, -1, &memory),
		     "not open");
	EXPECT_ERROR(-EINVAL, peerprobe_dmabuf_create("device/pooled", 1, &fd), "udmabuf/small");
	EXPECT_ERROR(-ENOENT, peerprobe_gpu_list(999, name), "only");
	EXPECT_ERROR(-ENOENT, peerprobe_peer_list(999, name), "only");
}

TEST(exporter_that_has_gone_is_named)
{
	struct peerprobe_ipc_handle handle = { .pid = fork() };
	int fd;

	if (!handle.pid)
		_exit(0);
	ASSERT_EQ(handle.pid, waitpid(handle.pid, NULL, 0));
	EXPECT_ERROR(-ESRCH, peerprobe_ipc_take_fd(&handle, &fd), "has gone");
}

TEST(seccomp_is_told_from_yama)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_getfd, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(rules), rules };
	struct peerprobe_ipc_handle handle = { .pid = getpid() };
	int fd;

	ASSERT_EQ(0, prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	ASSERT_EQ(0, prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	EXPECT_ERROR(-EPERM, peerprobe_ipc_take_fd(&handle, &fd), "a seccomp filter");
}

PROGRAM_NEEDS(module_missing());

TEST_HARNESS_MAIN
