// SPDX-License-Identifier: GPL-2.0
/* The NIC of 'peerprobe-lab --nic': each private interface that it rests on, then its work. */
#include <grp.h>
#include <limits.h>
#include <malloc.h>
#include <sys/resource.h>

#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/xe_device.h"
#include "loopback.h"

#define PAGE 0x1000UL
#define GIB 0x40000000UL
#define SIZE 0x200000UL
/* Within no page's or block's bounds, and long enough to cross several blocks of VRAM. */
#define OFFSET 0x1f123UL
#define LENGTH 0x70321UL
#define IOVA (0x7f1234560000UL + OFFSET % PAGE)
#define STRUCK 0x21000UL
#define DISTANCE 0x3000UL
#define NOBODY 65534
/* As in user/lab/provider/dmabuf.c. */
#define PRIVATE_MR_BYTES 256

typedef int (*command_t)(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd,
			 int access, void *mr, void *driver_attributes);

PROGRAM_NEEDS(access("/sys/module/simnic", F_OK) ? "needs peerprobe-lab --nic" : NULL);

static struct ibv_mr *reg(struct loopback *loop, int fd, uint64_t offset, size_t length,
			  uint64_t iova)
{
	return VERBS(ibv_reg_dmabuf_mr)(loop->pd, offset, length, iova, fd, ANY_ACCESS);
}

/* The errno of a registration, or 0. */
static int refusal(struct loopback *loop, int fd, uint64_t offset, size_t length, uint64_t iova)
{
	struct ibv_mr *mr = reg(loop, fd, offset, length, iova);

	return mr ? VERBS(ibv_dereg_mr)(mr) : errno;
}

static int read_to_host(struct loopback *loop, struct ibv_mr *mr, uint64_t iova, uint32_t length)
{
	return transfer(loop, IBV_WR_RDMA_READ, in_host(loop), (struct place){ mr, iova }, length);
}

static bool is_in_provider(const void *function)
{
	Dl_info info;

	return dladdr(function, &info) && strstr(info.dli_fname, "lab-nic.so");
}

/* Makes the first protection domain, and returns the one word of private data that this changes. */
static void **first_pd(struct __test_metadata *_metadata, struct ibv_pd **pd)
{
	struct ibv_context *context = open_nic("rxe0");
	void **words, **before, **changed = NULL;
	size_t size;

	ASSERT_NE(NULL, context);
	words = (void **)verbs_get_ctx(context)->priv;
	size = malloc_usable_size(words);
	before = memcpy(malloc(size), words, size);
	*pd = VERBS(ibv_alloc_pd)(context);
	ASSERT_NE(NULL, *pd);

	for (size_t i = 0; i < size / sizeof(*words); i++) {
		if (words[i] != before[i] && is_in_provider(words[i])) {
			ASSERT_EQ(NULL, changed);
			changed = &words[i];
		}
	}
	free(before);
	return changed;
}

TEST(rxe_calls_our_ibv_cmd_alloc_pd)
{
	struct ibv_pd *pd;

	EXPECT_TRUE(is_in_provider(dlsym(RTLD_DEFAULT, "ibv_cmd_alloc_pd")));
	EXPECT_NE(NULL, first_pd(_metadata, &pd));
}

static struct ibv_mr *answer_with_fd(struct ibv_pd *pd, uint64_t offset, size_t length,
				     uint64_t iova, int fd, int access)
{
	errno = fd;
	return NULL;
}

TEST(the_slot_is_the_one_that_libibverbs_calls)
{
	struct ibv_pd *pd;
	void **slot = first_pd(_metadata, &pd);

	ASSERT_NE(NULL, slot);
	*slot = answer_with_fd;
	EXPECT_EQ(NULL, VERBS(ibv_reg_dmabuf_mr)(pd, 0, PAGE, 0, 12345, 0));
	EXPECT_EQ(12345, errno);
}

TEST(the_device_is_under_the_spare_function)
{
	char path[PATH_MAX], expected[64];

	snprintf(expected, sizeof(expected), "/%s/infiniband/rxe0", lab_nic());
	ASSERT_NE(NULL, realpath("/sys/class/infiniband/rxe0", path));
	EXPECT_NE(NULL, strstr(path, expected)) TH_LOG("%s", path);
}

FIXTURE(nic)
{
	struct loopback loop;
	struct buffer vram;
};

FIXTURE_SETUP(nic)
{
	loopback_open(_metadata, &self->loop);
	ASSERT_EQ(0, buffer_from_xe(&self->vram, SIZE, XE_VRAM));
}

FIXTURE_TEARDOWN_PARENT(nic)
{
	lab_inject("none", STRUCK, 0);
}

/* Past the provider, so that this fails only for the kernel's half. */
TEST_F(nic, the_kernel_has_the_operation)
{
	command_t command = VERBS_SYMBOL("ibv_cmd_reg_dmabuf_mr");
	uint64_t mr[64] = {};

	ASSERT_NE(NULL, command);
	EXPECT_EQ(EBADF, command(self->loop.pd, 0, PAGE, 0, -1, ANY_ACCESS, mr, NULL));
}

TEST_F(nic, ibv_cmd_reg_dmabuf_mr_takes_our_arguments_and_fits_our_mr)
{
	command_t command = VERBS_SYMBOL("ibv_cmd_reg_dmabuf_mr");
	static const uint8_t zeros[PAGE];
	struct {
		struct ibv_mr mr;
		uint8_t private[PRIVATE_MR_BYTES];
		uint8_t beyond[PAGE];
	} room = {};

	ASSERT_NE(NULL, command);
	ASSERT_EQ(0, command(self->loop.pd, OFFSET, PAGE, IOVA, self->vram.fd, ANY_ACCESS, &room,
			     NULL));
	EXPECT_TRUE(same_bytes(zeros, room.beyond, PAGE));
	ASSERT_EQ(0, read_to_host(&self->loop, &room.mr, IOVA, PAGE));
	EXPECT_TRUE(same_bytes(self->vram.bytes + OFFSET, self->loop.host, PAGE));
}

/* If it did, the guest would crash here. The four transfers are rxe's four ways to the bytes. */
TEST_F(nic, rxe_never_touches_the_struct_page_of_a_bar)
{
	struct place vram = { reg(&self->loop, self->vram.fd, 0, PAGE, 0), 0 };
	struct place host = in_host(&self->loop);

	ASSERT_NE(NULL, vram.mr);
	EXPECT_EQ(0, transfer(&self->loop, IBV_WR_RDMA_READ, host, vram, PAGE));
	EXPECT_EQ(0, transfer(&self->loop, IBV_WR_RDMA_WRITE, host, vram, PAGE));
	EXPECT_EQ(0, transfer(&self->loop, IBV_WR_RDMA_READ, vram, host, PAGE));
	EXPECT_EQ(0, transfer(&self->loop, IBV_WR_RDMA_WRITE, vram, host, PAGE));
	EXPECT_EQ(0, VERBS(ibv_dereg_mr)(vram.mr));
}

TEST_F(nic, the_port_is_active_with_two_gids)
{
	struct ibv_port_attr port = {};

	ASSERT_EQ(0, VERBS(ibv_query_port)(self->loop.context, PORT, (void *)&port));
	EXPECT_EQ(IBV_PORT_ACTIVE, port.state);
	EXPECT_EQ(IBV_MTU_4096, port.active_mtu);
	loopback_connect(&self->loop, GID_LINK_LOCAL);
	EXPECT_EQ(0, read_to_host(&self->loop, self->loop.host_mr, (uintptr_t)self->loop.host, 1));
}

static void expect_failure(struct loopback *loop, enum ibv_wr_opcode opcode, struct place local,
			   struct place remote)
{
	struct __test_metadata *_metadata = loop->metadata;

	lab_expect_kernel_message("non-flush error status");
	EXPECT_LT(IBV_WC_SUCCESS, transfer(loop, opcode, local, remote, 2));
	loopback_connect(loop, GID_IPV4);
}

TEST_F(nic, bounds_and_rights_hold)
{
	struct ibv_mr *mr = reg(&self->loop, self->vram.fd, OFFSET, LENGTH, IOVA);
	struct place before = { mr, IOVA - 1 }, across_end = { mr, IOVA + LENGTH - 1 };
	struct place host = in_host(&self->loop), read_only = {};
	struct loopback *loop = &self->loop;

	ASSERT_NE(NULL, mr);
	expect_failure(loop, IBV_WR_RDMA_READ, host, before);
	expect_failure(loop, IBV_WR_RDMA_WRITE, host, across_end);
	expect_failure(loop, IBV_WR_RDMA_WRITE, across_end, host);

	read_only.mr = VERBS(ibv_reg_dmabuf_mr)(loop->pd, 0, PAGE, 0, self->vram.fd,
						IBV_ACCESS_REMOTE_READ);
	ASSERT_NE(NULL, read_only.mr);
	expect_failure(loop, IBV_WR_RDMA_WRITE, host, read_only);
	EXPECT_EQ(0, read_to_host(loop, read_only.mr, 0, PAGE));
}

TEST_F(nic, fails_on_a_blocked_route)
{
	struct place host = in_host(&self->loop), vram = {};

	ASSERT_EQ(0, lab_inject("peer-read-failed", STRUCK, PAGE));
	vram.mr = reg(&self->loop, self->vram.fd, 0, SIZE, 0);
	ASSERT_NE(NULL, vram.mr);
	expect_failure(&self->loop, IBV_WR_RDMA_READ, host, vram);

	ASSERT_EQ(0, lab_inject("peer-write-failed", STRUCK, PAGE));
	vram.mr = reg(&self->loop, self->vram.fd, 0, SIZE, 0);
	ASSERT_NE(NULL, vram.mr);
	EXPECT_EQ(0, read_to_host(&self->loop, vram.mr, 0, PAGE));
	expect_failure(&self->loop, IBV_WR_RDMA_WRITE, host, vram);
}

TEST_F(nic, refuses_as_real_drivers_do)
{
	int fd = self->vram.fd;

	EXPECT_EQ(EBADF, refusal(&self->loop, -1, 0, PAGE, 0));
	EXPECT_EQ(EINVAL, refusal(&self->loop, STDERR_FILENO, 0, PAGE, 0));
	EXPECT_EQ(EINVAL, refusal(&self->loop, fd, 0, 0, 0));
	EXPECT_EQ(EINVAL, refusal(&self->loop, fd, PAGE, SIZE, 0));
	EXPECT_EQ(EINVAL, refusal(&self->loop, fd, 1, PAGE, 2));
	ASSERT_EQ(0, lab_inject("peer-unreachable", 0, 0));
	EXPECT_EQ(EOPNOTSUPP, refusal(&self->loop, fd, 0, PAGE, 0));
	EXPECT_EQ(0, buffer_attachments(&self->vram));
}

/* A larger one would make the kernel warn. */
TEST_F(nic, the_largest_region_is_announced)
{
	struct ibv_device_attr device;
	int xe = xe_open(0), fd;
	__u32 handle;

	ASSERT_EQ(0, VERBS(ibv_query_device)(self->loop.context, &device));
	ASSERT_EQ(GIB - PAGE, device.max_mr_size);
	ASSERT_EQ(0, xe_bo_create(xe, GIB + XE_VRAM_PAGE, XE_VRAM | XE_SYSTEM, 0, &handle));
	fd = xe_bo_export(xe, handle);
	EXPECT_EQ(0, refusal(&self->loop, fd, 1, device.max_mr_size, 1));
	EXPECT_EQ(EINVAL, refusal(&self->loop, fd, 1, GIB, 1));
}

TEST_F(nic, refuses_a_table_that_leads_nowhere)
{
	static const char *const kinds[] = { "table-short", "segment-unaligned", "outside-bar",
					     "segment-unmapped" };
	char path[PATH_MAX], type[16] = "";
	FILE *file;

	/* Past the end of one GPU's VRAM lies the next one's, which the NIC rightly takes. */
	if (lab_gpu_count() > 1)
		SKIP(return, "needs peerprobe-lab --gpus 1");
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/iommu_group/type", lab_nic());
	file = fopen(path, "re");
	if (file) {
		EXPECT_NE(NULL, fgets(type, sizeof(type), file));
		fclose(file);
	}

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		/* With no translation, an address that was never mapped is right all the same. */
		bool harmless = !strcmp(kinds[i], "segment-unmapped") && !strstr(type, "DMA");

		ASSERT_EQ(0, lab_inject(kinds[i], STRUCK, PAGE));
		EXPECT_EQ(harmless ? 0 : EFAULT, refusal(&self->loop, self->vram.fd, 0, SIZE, 0))
		TH_LOG("%s", kinds[i]);
		EXPECT_EQ(0, refusal(&self->loop, self->vram.fd, 0, STRUCK, 0));
	}
	EXPECT_EQ(0, buffer_attachments(&self->vram));
}

TEST_F(nic, follows_misplaced_pages)
{
	struct ibv_mr *mr;

	ASSERT_EQ(0, lab_set_debugfs("simfault/distance", DISTANCE));
	ASSERT_EQ(0, lab_inject("pages-misplaced", STRUCK, PAGE));
	mr = reg(&self->loop, self->vram.fd, STRUCK, PAGE, 0);
	ASSERT_NE(NULL, mr);
	ASSERT_EQ(0, read_to_host(&self->loop, mr, 0, PAGE));
	EXPECT_TRUE(same_bytes(self->vram.bytes + STRUCK - DISTANCE, self->loop.host, PAGE));
}

TEST_F(nic, holds_the_dmabuf_until_deregistered)
{
	struct buffer copy = { .fd = dup(self->vram.fd) };
	struct ibv_mr *mr = reg(&self->loop, copy.fd, 0, SIZE, 0);

	close(copy.fd);
	ASSERT_NE(NULL, mr);
	EXPECT_EQ(1, buffer_attachments(&self->vram));
	EXPECT_EQ(0, VERBS(ibv_dereg_mr)(mr));
	EXPECT_EQ(0, buffer_attachments(&self->vram));
}

static void use_as_nobody(struct __test_metadata *_metadata, const struct buffer *buffer)
{
	struct loopback loop;
	struct rlimit limit;
	struct ibv_mr *mr;

	ASSERT_EQ(0, setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY));
	ASSERT_EQ(0, getrlimit(RLIMIT_MEMLOCK, &limit));
	EXPECT_EQ(8 << 20, limit.rlim_max);
	loopback_open(_metadata, &loop);
	mr = reg(&loop, buffer->fd, OFFSET, LENGTH, IOVA);
	ASSERT_NE(NULL, mr);
	ASSERT_EQ(0, read_to_host(&loop, mr, IOVA, LENGTH));
	EXPECT_TRUE(same_bytes(buffer->bytes + OFFSET, loop.host, LENGTH));
}

TEST(nobody_may_use_it_and_an_exit_leaks_nothing)
{
	struct buffer vram;
	int status;
	pid_t child;

	ASSERT_EQ(0, buffer_from_xe(&vram, SIZE, XE_VRAM));
	child = fork();
	if (!child) {
		use_as_nobody(_metadata, &vram);
		_exit(_metadata->exit_code);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
	EXPECT_SOON(0, buffer_attachments(&vram));
}

FIXTURE(moves)
{
	struct loopback loop;
	struct buffer buffer;
	struct place place;
	uint8_t *expected;
};

FIXTURE_VARIANT(moves)
{
	unsigned int placement; /* 0 for udmabuf */
	bool as_local_key;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(moves, vram_by_rkey) { XE_VRAM, false };
FIXTURE_VARIANT_ADD(moves, vram_by_lkey) { XE_VRAM, true };
FIXTURE_VARIANT_ADD(moves, ram_by_rkey) { XE_SYSTEM, false };
FIXTURE_VARIANT_ADD(moves, udmabuf_by_lkey) { 0, true };
/* clang-format on */

FIXTURE_SETUP(moves)
{
	loopback_open(_metadata, &self->loop);
	ASSERT_EQ(0, variant->placement ? buffer_from_xe(&self->buffer, SIZE, variant->placement) :
					  buffer_from_udmabuf(&self->buffer, SIZE));
	self->expected = memcpy(malloc(SIZE), self->buffer.bytes, SIZE);
	self->place.mr = reg(&self->loop, self->buffer.fd, OFFSET, LENGTH, IOVA);
	self->place.address = IOVA;
	ASSERT_NE(NULL, self->place.mr);
}

FIXTURE_TEARDOWN(moves)
{
	free(self->expected);
}

TEST_F(moves, exactly_the_registered_bytes)
{
	struct place host = in_host(&self->loop);
	struct place local = variant->as_local_key ? self->place : host;
	struct place remote = variant->as_local_key ? host : self->place;
	enum ibv_wr_opcode out = variant->as_local_key ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ;
	enum ibv_wr_opcode in = variant->as_local_key ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;

	ASSERT_EQ(0, transfer(&self->loop, out, local, remote, LENGTH));
	EXPECT_TRUE(same_bytes(self->expected + OFFSET, self->loop.host, LENGTH));

	fill_random(self->loop.host, LENGTH, 1234);
	memcpy(self->expected + OFFSET, self->loop.host, LENGTH);
	ASSERT_EQ(0, transfer(&self->loop, in, local, remote, LENGTH));
	EXPECT_TRUE(same_bytes(self->expected, self->buffer.bytes, SIZE));
}

TEST_HARNESS_MAIN
