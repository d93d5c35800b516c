// SPDX-License-Identifier: GPL-2.0
/*
 * The runtime counts references on a pool's fd. With one too few it closes an fd that the program
 * uses. With one too many the fd outlives its pool, and a later zeMemFree() may crash.
 */
#include <level_zero/ze_api.h>

#include "lib/api.h"

/* The runtime keeps one empty pool of each kind, so several must be filled to see one go. */
#define TOTAL (8 * MIB)
#define SMALLEST (256 * KIB)

FIXTURE(pool)
{
	struct peerprobe_gpu *gpu;
	ze_context_handle_t context;
};

FIXTURE_VARIANT(pool)
{
	enum peerprobe_memory type;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(pool, device) { PEERPROBE_MEMORY_DEVICE };
FIXTURE_VARIANT_ADD(pool, host) { PEERPROBE_MEMORY_HOST };
/* clang-format on */

FIXTURE_SETUP(pool)
{
	if (peerprobe_gpu_open(NULL, &self->gpu))
		SKIP(return, "%s", peerprobe_error());
	self->context = peerprobe_gpu_context(self->gpu);
}

FIXTURE_TEARDOWN(pool)
{
}

/* As a program does it without the library. Returns the runtime's own fd, or -1. */
static int export(ze_context_handle_t context, const void *pointer)
{
	ze_external_memory_export_fd_t exported = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
		.fd = -1,
	};
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
		.pNext = &exported,
	};

	ZE(zeMemGetAllocProperties)(context, pointer, &properties, NULL);
	return exported.fd;
}

static int query(ze_context_handle_t context, const void *pointer)
{
	struct peerprobe_location location;

	return peerprobe_query(context, pointer, &location) ?: close(location.fd);
}

TEST_F(pool, no_fd_outlives_its_memory)
{
	/* Several to a pool, one with room to spare, and one that fills it. */
	static const size_t sizes[] = { SMALLEST, MIB + 1, 2 * MIB };
	static const struct {
		int exports, queries;
	} uses[] = { { 0, 1 }, { 0, 3 }, { 1, 1 } };

	for (size_t n = 0; n < ARRAY_SIZE(sizes) * ARRAY_SIZE(uses); n++) {
		size_t size = sizes[n % ARRAY_SIZE(sizes)], use = n / ARRAY_SIZE(sizes);
		void *memory[TOTAL / SMALLEST];
		int fds = count_fds();

		for (size_t i = 0; i < TOTAL / size; i++) {
			ASSERT_OK(peerprobe_alloc(self->gpu, variant->type, 0, size, &memory[i]));
			for (int j = 0; j < uses[use].exports; j++)
				ASSERT_LE(0, export(self->context, memory[i]));
			for (int j = 0; j < uses[use].queries; j++)
				ASSERT_OK(query(self->context, memory[i]));
		}
		for (size_t i = 0; i < TOTAL / size; i++)
			peerprobe_free(self->gpu, memory[i]);
		ASSERT_EQ(fds, count_fds())
		TH_LOG("%zu bytes, exported %d times and queried %d times", size, uses[use].exports,
		       uses[use].queries);
	}
}

/*
 * Export a tiny allocation. It lies at its pool's end, and while the start is free, an export takes
 * no reference. The fd loses FD_CLOEXEC, to tell it from a new one with the same number.
 */
static int export_unreferenced(struct peerprobe_gpu *gpu, enum peerprobe_memory type, void **tiny)
{
	int fd = -1;

	if (!peerprobe_alloc(gpu, type, 0, 512, tiny))
		fd = export(peerprobe_gpu_context(gpu), *tiny);
	return fcntl(fd, F_SETFD, 0) ?: fd;
}

TEST_F(pool, query_leaves_the_programs_fd_open)
{
	void *tiny = NULL;
	int fd = export_unreferenced(self->gpu, variant->type, &tiny);

	ASSERT_LE(0, fd);
	for (int i = 0; i < 3; i++)
		ASSERT_OK(query(self->context, tiny));
	EXPECT_EQ(0, fcntl(fd, F_GETFD));
}

TEST_F(pool, query_leaves_it_open_once_the_pools_start_is_taken)
{
	void *tiny = NULL, *first;
	int fd = export_unreferenced(self->gpu, variant->type, &tiny);

	ASSERT_LE(0, fd);
	ASSERT_OK(peerprobe_alloc(self->gpu, variant->type, 0, 4 * KIB, &first));
	for (int i = 0; i < 3; i++)
		ASSERT_OK(query(self->context, tiny));
	EXPECT_EQ(0, fcntl(fd, F_GETFD));
}

TEST_HARNESS_MAIN
