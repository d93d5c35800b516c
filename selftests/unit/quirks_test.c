// SPDX-License-Identifier: GPL-2.0
/* What is known of each release of Intel's runtime, and of its IPC handles. */
#include "harness/known.h"
#include "level_zero/handle.h"
#include "level_zero/quirks.h"

#include "../lib/bytes.h"
#include "kselftest_harness.h"

static struct pp_result marked(const char *version, const char *memory, const char *style,
			       enum pp_verdict verdict, enum pp_kind kind)
{
	struct pp_result result = { .memory = memory,
				    .style = style,
				    .finding = { verdict, kind } };

	pp_mark_known_fault(&result, version);
	return result;
}

TEST(known_fault_is_named_and_still_fails)
{
	struct pp_result leak = marked("1.15.39122", "ipc", "opaque-driver", PP_FAIL, PP_FD_LEAK);
	struct pp_result stale = marked("1.15.39122+14", "ipc", "driver-realloc", PP_FAIL,
					PP_STALE_HANDLE);

	EXPECT_NE(NULL, strstr(leak.known_fault ?: "", "leak an fd"));
	EXPECT_NE(NULL, strstr(leak.finding.remedy ?: "", "SCM_RIGHTS"));
	EXPECT_EQ(PP_FAIL, leak.finding.verdict);
	EXPECT_NE(NULL, strstr(stale.known_fault ?: "", "cache an"));
}

TEST(known_fault_needs_its_release_its_case_and_its_kind)
{
	static const char *const others[] = { "1.14.37020", "1.15.39396", "0x10398d2", "" };
	const char *version = "1.15.39122";

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		EXPECT_EQ(NULL, marked(others[i], "ipc", "opaque-driver", PP_FAIL, PP_FD_LEAK)
					.known_fault);
	EXPECT_EQ(NULL, marked(version, "ipc", "opaque-socket", PP_FAIL, PP_FD_LEAK).known_fault);
	EXPECT_EQ(NULL, marked(version, "host", "opaque-driver", PP_FAIL, PP_FD_LEAK).known_fault);
	EXPECT_EQ(NULL, marked(version, "ipc", "opaque-driver", PP_SKIP, PP_FD_LEAK).known_fault);
	EXPECT_EQ(NULL,
		  marked(version, "ipc", "opaque-driver", PP_FAIL, PP_STALE_HANDLE).known_fault);
}

TEST(known_fault_holds_for_every_release_that_has_its_cause)
{
	static const char *const versions[] = { "1.14.37435+1", "1.15.38308", "1.15.39395+13" };

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		EXPECT_NE(NULL,
			  marked(versions[i], "ipc", "driver-realloc", PP_FAIL, PP_STALE_HANDLE)
				  .known_fault);
}

TEST(compression_depends_on_gpu_runtime_and_kernel)
{
	const unsigned int b580 = 0xe20b, a770 = 0x56a0, lunar = 0x64a0, panther = 0xb080;
	const unsigned int old = PP_LINUX(7, 0), new = PP_LINUX(7, 1);

	EXPECT_EQ(PP_NOT_COMPRESSED, pp_ze_compression(a770, "1.15.39122", new));
	EXPECT_EQ(PP_NOT_COMPRESSED, pp_ze_compression(lunar, "1.15.39122", new));
	EXPECT_EQ(PP_STAYS_COMPRESSED, pp_ze_compression(panther, "1.15.39122", new));
	EXPECT_EQ(PP_STAYS_COMPRESSED, pp_ze_compression(b580, "1.15.39122", old));
	EXPECT_EQ(PP_STAYS_COMPRESSED, pp_ze_compression(b580, "1.14.37020", new));
	EXPECT_EQ(PP_STAYS_COMPRESSED, pp_ze_compression(b580, "1.14.37435+6", new));
	EXPECT_EQ(PP_STAYS_COMPRESSED, pp_ze_compression(b580, NULL, new));
	EXPECT_EQ(PP_COMPRESSED_UNTIL_SHARED, pp_ze_compression(b580, "1.14.37435+10", new));
	EXPECT_EQ(PP_COMPRESSED_UNTIL_SHARED, pp_ze_compression(b580, "1.15.39122", new));
}

TEST(unknown_release_may_have_the_pools_of_any)
{
	EXPECT_EQ(0, pp_ze_pools("1.6.33944").sizes);
	EXPECT_EQ(MIB, pp_ze_pools("1.6.34303").largest_allocation);
	EXPECT_EQ(2 * MIB, pp_ze_pools("1.15.39122+14").sizes);
	EXPECT_EQ(2 * MIB | 16 * MIB, pp_ze_pools("0x1036bfa").sizes);
	EXPECT_EQ(2 * MIB | 16 * MIB, pp_ze_pools(NULL).sizes);
	EXPECT_EQ(2 * MIB, pp_ze_pools(NULL).largest_allocation);
}

/* Fd 7, of host memory or at offset 0x1200, and from process 1 or 100. */
static const char bare[64] = { 7 };
static const char last_byte_set[64] = { 7, [63] = 1 };
static const char before_pools[64] = { 7, [8] = 1 };
static const char legacy[64] = { 7, [9] = 0x12, [16] = 1 };
static const char opaque_without_copy[64] = { 7, [9] = 0x12, [16] = 100 };
static const char opaque[64] = { 7, [9] = 0x12, [16] = 1, [22] = 7 };

TEST(handles_of_every_layout_are_read)
{
	EXPECT_EQ(7, pp_ze_handle_fd(opaque));
	EXPECT_EQ(0, pp_ze_handle_offset(before_pools));
	EXPECT_EQ(0x1200, pp_ze_handle_offset(legacy));
	EXPECT_TRUE(pp_ze_handle_is_bare(bare));
	EXPECT_FALSE(pp_ze_handle_is_bare(before_pools));
	EXPECT_FALSE(pp_ze_handle_is_bare(last_byte_set));
	EXPECT_FALSE(pp_ze_handle_is_opaque(legacy, 1));
	EXPECT_TRUE(pp_ze_handle_is_opaque(opaque, 1));
	EXPECT_TRUE(pp_ze_handle_is_opaque(opaque_without_copy, 100));
	EXPECT_FALSE(pp_ze_handle_is_opaque(opaque_without_copy, 101));
}

TEST(localised_handle_names_our_fd_and_no_process)
{
	static const char localised[64] = { 9, [9] = 0x12 };
	char handle[64];

	memcpy(handle, legacy, sizeof(handle));
	pp_ze_handle_localise(handle, 1, 9);
	EXPECT_EQ(9, pp_ze_handle_fd(handle));
	EXPECT_TRUE(same_bytes(legacy + 4, handle + 4, 60));

	/* Our fd has the exporter's number by chance, and must still differ from its copy. */
	memcpy(handle, opaque, sizeof(handle));
	pp_ze_handle_localise(handle, 1, 7);
	EXPECT_EQ(7, pp_ze_handle_fd(handle));
	EXPECT_NE(7, handle[22]);
	EXPECT_TRUE(same_bytes(&(int32_t){ 0 }, handle + PP_HANDLE_PID, sizeof(int32_t)));

	/* As 26.09 and 26.14 have it, whose cache any pid but 0 leads into. */
	memcpy(handle, opaque_without_copy, sizeof(handle));
	pp_ze_handle_localise(handle, 100, 9);
	EXPECT_TRUE(same_bytes(localised, handle, sizeof(handle)));
}

TEST_HARNESS_MAIN
