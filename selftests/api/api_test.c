// SPDX-License-Identifier: GPL-2.0
/* The public API on a real Level Zero runtime, as a program would use it. */
#include "lib/api.h"

#define SMALL 4096
#define LARGE (9 * 1024 * 1024 + 5)

FIXTURE(api)
{
	struct peerprobe_gpu *gpu;
	struct peerprobe_peer *peer;
	struct _ze_context_handle_t *context;
};

FIXTURE_SETUP(api)
{
	if (peerprobe_gpu_open(NULL, &self->gpu) ||
	    peerprobe_peer_open(NULL, peerprobe_gpu_address(self->gpu), &self->peer))
		SKIP(return, "%s", peerprobe_error());
	self->context = peerprobe_gpu_context(self->gpu);
}

FIXTURE_TEARDOWN(api)
{
	peerprobe_peer_close(self->peer);
}

TEST_F(api, copy_and_fill_work_on_every_type)
{
	uint8_t in[SMALL], out[SMALL];

	for (int type = PEERPROBE_MEMORY_HOST; type <= PEERPROBE_MEMORY_SHARED; type++) {
		uint8_t *memory;

		fill_random(in, SMALL, type);
		ASSERT_OK(peerprobe_alloc(self->gpu, type, 0, SMALL, (void **)&memory));
		ASSERT_OK(peerprobe_copy(self->gpu, memory, in, SMALL));
		ASSERT_OK(peerprobe_fill(self->gpu, memory + 3, 0xa5, 1001));
		ASSERT_OK(peerprobe_copy(self->gpu, out, memory, SMALL));
		memset(in + 3, 0xa5, 1001);
		EXPECT_TRUE(same_bytes(in, out, SMALL));
		peerprobe_free(self->gpu, memory);
	}
}

TEST_F(api, query_gives_the_offset_at_which_the_peer_finds_the_bytes)
{
	for (int i = 0; i < 12; i++) {
		enum peerprobe_memory type = i % 2 ? PEERPROBE_MEMORY_HOST :
						     PEERPROBE_MEMORY_DEVICE;
		uint8_t in[SMALL], out[SMALL], *memory;
		struct peerprobe_location location;
		struct peerprobe_import *imported;
		size_t inside = i * 129UL;

		/* They stay live, so that later ones lie further into the pool. */
		fill_random(in, SMALL, i);
		ASSERT_OK(peerprobe_alloc(self->gpu, type, i >= 8 ? PEERPROBE_ALLOC_EXPORT : 0,
					  SMALL, (void **)&memory));
		ASSERT_OK(peerprobe_copy(self->gpu, memory, in, SMALL));
		ASSERT_OK(peerprobe_query(self->context, memory + inside, &location));
		EXPECT_EQ(type, location.type);
		EXPECT_EQ(memory, location.base);
		EXPECT_EQ(SMALL, location.length);
		EXPECT_EQ(SMALL - inside, location.covered);
		EXPECT_EQ(lseek(location.fd, 0, SEEK_END), location.dmabuf_size);
		EXPECT_EQ(i % 2 ? NULL : peerprobe_gpu_device(self->gpu), location.device);

		ASSERT_OK(import_location(self->peer, &location, &imported));
		close(location.fd);
		ASSERT_OK(peerprobe_read(imported, location.offset, out, location.covered));
		EXPECT_TRUE(same_bytes(in + inside, out, location.covered));
		peerprobe_release(imported);
	}
}

TEST_F(api, query_gives_an_fd_of_the_callers_own)
{
	struct peerprobe_location first, second;
	void *memory;
	int fds;

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, 0, SMALL, &memory));
	ASSERT_OK(peerprobe_query(self->context, memory, &first));
	EXPECT_EQ(FD_CLOEXEC, fcntl(first.fd, F_GETFD));
	ASSERT_EQ(0, close(first.fd));

	fds = count_fds();
	for (int i = 0; i < 20; i++) {
		ASSERT_OK(peerprobe_query(self->context, memory, &second));
		ASSERT_EQ(0, close(second.fd));
	}
	EXPECT_EQ(fds, count_fds());
}

TEST_F(api, memory_without_a_dmabuf_is_an_answer)
{
	struct peerprobe_location location;
	uint8_t *memory;

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_SHARED, 0, SMALL, (void **)&memory));
	ASSERT_OK(peerprobe_query(self->context, memory + 5, &location));
	EXPECT_EQ(PEERPROBE_MEMORY_SHARED, location.type);
	EXPECT_EQ(memory, location.base);
	EXPECT_EQ(-1, location.fd);
	EXPECT_NE(NULL, location.why_no_fd);

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, 0, 100, (void **)&memory));
	for (int i = 0; i < 3; i++) {
		const void *foreign[] = { &location, memory + 100, NULL };

		ASSERT_OK(peerprobe_query(self->context, foreign[i], &location));
		EXPECT_EQ(PEERPROBE_MEMORY_UNKNOWN, location.type);
		EXPECT_EQ(-1, location.fd);
	}
}

TEST_F(api, peer_writes_more_than_its_staging_area_holds)
{
	static uint8_t in[LARGE], out[LARGE];
	struct peerprobe_location location;
	struct peerprobe_import *imported;
	void *memory;

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, PEERPROBE_ALLOC_EXPORT, LARGE,
				  &memory));
	ASSERT_OK(peerprobe_fill(self->gpu, memory, 1, LARGE));
	ASSERT_OK(peerprobe_query(self->context, memory, &location));
	ASSERT_OK(import_location(self->peer, &location, &imported));

	fill_random(in, LARGE, 1);
	EXPECT_ERROR(-ESTALE, peerprobe_write(imported, 1, in + 1, LARGE - 1), "read it");
	ASSERT_OK(peerprobe_read(imported, 0, in, 1));
	ASSERT_OK(peerprobe_write(imported, 1, in + 1, LARGE - 1));
	ASSERT_OK(peerprobe_copy(self->gpu, out, memory, LARGE));
	EXPECT_TRUE(same_bytes(in, out, LARGE));
	peerprobe_release(imported);
}

TEST_F(api, peer_moves_more_pieces_than_one_request_holds)
{
	static struct peerprobe_piece pieces[PEERPROBE_MAX_RANGES + 1];
	static uint8_t expected[16 * (PEERPROBE_MAX_RANGES + 1)], seen[sizeof(expected)];
	struct peerprobe_location location;
	struct peerprobe_import *imported;
	void *memory;

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, PEERPROBE_ALLOC_EXPORT,
				  sizeof(seen), &memory));
	ASSERT_OK(peerprobe_fill(self->gpu, memory, 0, sizeof(seen)));
	ASSERT_OK(peerprobe_query(self->context, memory, &location));
	ASSERT_OK(import_location(self->peer, &location, &imported));
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		size_t at = 16 * i + i % 5;

		pieces[i] = (struct peerprobe_piece){ at, expected + at, 1 + i % 11 };
		fill_random(pieces[i].data, pieces[i].length, i);
	}

	ASSERT_OK(peerprobe_read(imported, 0, seen, 1));
	ASSERT_OK(peerprobe_write_pieces(imported, pieces, ARRAY_SIZE(pieces)));
	ASSERT_OK(peerprobe_copy(self->gpu, seen, memory, sizeof(seen)));
	EXPECT_TRUE(same_bytes(expected, seen, sizeof(seen)));
	memset(expected, 0, sizeof(expected));
	ASSERT_OK(peerprobe_read_pieces(imported, pieces, ARRAY_SIZE(pieces)));
	EXPECT_TRUE(same_bytes(expected, seen, sizeof(seen)));
	peerprobe_release(imported);
}

TEST_F(api, bad_input_is_named_and_leaks_nothing)
{
	struct peerprobe_location location = { .fd = open("/dev/null", O_RDONLY) };
	struct peerprobe_import *imported;
	struct peerprobe_peer *peer;
	struct peerprobe_gpu *gpu;
	int fds = count_fds();
	void *memory;

	EXPECT_ERROR(-ENOENT, peerprobe_peer_open("mlx9_9", NULL, &peer), "unknown peer 'mlx9_9'");
	EXPECT_ERROR(-EINVAL, peerprobe_peer_open(NULL, "gpu", &peer), "not a PCI address");
	EXPECT_ERROR(-ENOENT, peerprobe_gpu_open("gpu99", &gpu), "choose from: gpu0");
	EXPECT_ERROR(-EMEDIUMTYPE, import_location(self->peer, &location, &imported),
		     "not a dma-buf");
	location.fd = -1;
	EXPECT_ERROR(-EBADF, import_location(self->peer, &location, &imported), "not open");
	EXPECT_ERROR(-EINVAL, peerprobe_query(NULL, &fds, &location), "context");
	EXPECT_ERROR(-EINVAL, peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_HOST, 0, 0, &memory),
		     "0 b");
	EXPECT_EQ(fds, count_fds());

	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_HOST, 0, SMALL, &memory));
	ASSERT_OK(peerprobe_query(self->context, memory, &location));
	ASSERT_OK(import_location(self->peer, &location, &imported));
	EXPECT_ERROR(-ERANGE, peerprobe_read(imported, location.dmabuf_size - 1, memory, 2),
		     "the end");
	EXPECT_ERROR(-ERANGE, peerprobe_write(imported, UINT64_MAX, memory, 2), "the end");
	peerprobe_release(imported);
}

PROGRAM_NEEDS(module_missing());

TEST_HARNESS_MAIN
