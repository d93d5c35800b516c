// SPDX-License-Identifier: GPL-2.0
/* Placement from the usage statistics that xe and i915 print. */
#include <string.h>

#include "base/drm_usage.h"

#include "kselftest_harness.h"

#define XE_HEAD "pos:\t0\ndrm-driver:\txe\ndrm-client-id:\t7\ndrm-pdev:\t0000:03:00.0\n"

static struct pp_drm_usage usage(const char *text)
{
	FILE *fdinfo = fmemopen((void *)text, strlen(text), "r");
	struct pp_drm_usage parsed = pp_drm_usage_parse(fdinfo);

	fclose(fdinfo);
	return parsed;
}

static enum pp_placement placement(const char *without, const char *with, uint64_t size)
{
	return pp_drm_usage_placement(usage(without), usage(with), size);
}

TEST(values_have_a_unit_or_none)
{
	EXPECT_EQ(2 * MIB, usage("drm-resident-vram0:\t2 MiB\n").vram);
	EXPECT_EQ(102400 * KIB, usage("drm-resident-vram1:\t102400 KiB\n").vram);
	EXPECT_EQ(512, usage("drm-resident-gtt:\t512\n").system);
}

TEST(xe_has_system_memory_under_two_names)
{
	EXPECT_EQ(PP_PLACEMENT_VRAM,
		  placement(XE_HEAD, XE_HEAD "drm-resident-gtt:\t0\ndrm-resident-vram1:\t64 KiB\n",
			    64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_SYSTEM,
		  placement(XE_HEAD, XE_HEAD "drm-resident-gtt:\t64 KiB\ndrm-resident-vram0:\t0\n",
			    64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_SYSTEM,
		  placement(XE_HEAD, XE_HEAD "drm-resident-system:\t64 KiB\n", 64 * KIB));
}

TEST(page_tables_of_a_new_i915_file_do_not_pass_for_the_buffer)
{
	const char *empty = "drm-resident-system0:\t0\ndrm-resident-local0:\t256 KiB\n";

	EXPECT_EQ(PP_PLACEMENT_SYSTEM,
		  placement(empty, "drm-resident-system0:\t64 KiB\ndrm-resident-local0:\t256 KiB\n",
			    64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_VRAM,
		  placement(empty, "drm-resident-system0:\t0\ndrm-resident-local0:\t320 KiB\n",
			    64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN, placement(empty, empty, 64 * KIB));
}

TEST(what_is_not_wholly_resident_in_one_place_is_unknown)
{
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN, placement(XE_HEAD, XE_HEAD, 64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN,
		  placement(XE_HEAD, "drm-total-vram0:\t64 KiB\ndrm-resident-vram0:\t0\n",
			    64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN,
		  placement(XE_HEAD, "drm-resident-vram0:\t4 KiB\n", 64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN,
		  placement(XE_HEAD, "drm-resident-stolen-local0:\t64 KiB\n", 64 * KIB));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN,
		  placement(XE_HEAD, "drm-resident-vram0:\t64 KiB\ndrm-resident-gtt:\t64 KiB\n",
			    64 * KIB));
}

TEST_HARNESS_MAIN
