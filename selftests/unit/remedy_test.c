// SPDX-License-Identifier: GPL-2.0
/* No remedy asks for what is already so, and findings give their units and origins. */
#include <string.h>

#include "judge/audit.h"
#include "judge/mismatch.h"
#include "judge/remedy.h"

#include "kselftest_harness.h"

static struct pp_gpu_info gpu = { .kernel_driver = { "xe" }, .vram_size = GIB, .bar_size = GIB };
static struct pp_route route = { &gpu, NULL, 4, PP_LINUX(7, 2), false, ~0U, "dma0chan0" };
static struct pp_setting setting = { &route, PP_ENGINE_DMA, PEERPROBE_ATTACH_DYNAMIC,
				     PP_PLACEMENT_VRAM, MIB };

static bool says(enum pp_kind kind, const char *words)
{
	struct pp_finding finding = { PP_FAIL, kind };

	pp_fit_remedy(&setting, &finding);
	return strstr(finding.remedy ?: pp_kinds[kind].remedy, words);
}

static bool any_says(const char *words)
{
	for (enum pp_kind kind = PP_KIND_NONE + 1; kind < PP_KIND_COUNT; kind++)
		if (says(kind, words))
			return true;
	return false;
}

TEST(dynamic_case_is_not_told_to_attach_dynamically)
{
	EXPECT_FALSE(any_says("attach dynamically"));
	setting.attach = PEERPROBE_ATTACH_PINNED;
	EXPECT_TRUE(says(PP_SYSTEM_MEMORY_FALLBACK, "attach dynamically"));
}

TEST(devices_behind_one_switch_are_not_told_to_move)
{
	struct pp_finding finding;

	EXPECT_TRUE(says(PP_PEER_READ_FAILED, "behind one PCIe switch"));
	route.distance = PP_UNREACHABLE;
	EXPECT_FALSE(pp_route_should_reach_vram(&route, PEERPROBE_ATTACH_DYNAMIC, &finding));
	EXPECT_NE(NULL, strstr(finding.remedy, "behind one PCIe switch"));

	route.share_switch = true;
	EXPECT_FALSE(any_says("behind one PCIe switch"));
	EXPECT_FALSE(pp_route_should_reach_vram(&route, PEERPROBE_ATTACH_DYNAMIC, &finding));
	EXPECT_NE(NULL, strstr(finding.remedy, "ACS"));
}

TEST(switch_does_not_help_system_memory_or_the_cpu)
{
	setting.placement = PP_PLACEMENT_SYSTEM;
	EXPECT_FALSE(any_says("behind one PCIe switch"));
	setting.placement = PP_PLACEMENT_VRAM;
	setting.engine = PP_ENGINE_CPU;
	EXPECT_FALSE(any_says("behind one PCIe switch"));
}

TEST(iommu_is_blamed_only_where_it_is_on)
{
	setting.size = 8 * GIB;
	route.iommu = PEERPROBE_IOMMU_OFF;
	EXPECT_FALSE(any_says("IOMMU faults"));
	route.iommu = PEERPROBE_IOMMU_PASSTHROUGH;
	EXPECT_FALSE(any_says("try iommu=pt"));
	route.iommu = PEERPROBE_IOMMU_TRANSLATING;
	EXPECT_TRUE(says(PP_IMPORT_FAILED, "try iommu=pt"));
	EXPECT_TRUE(says(PP_WRITE_LOST, "IOMMU faults"));
}

TEST(large_bar_is_not_to_be_enlarged)
{
	EXPECT_FALSE(any_says("enable Resizable BAR"));
	gpu.bar_size = 256 * MIB;
	EXPECT_TRUE(says(PP_OUTSIDE_BAR, "enable Resizable BAR"));
}

TEST(memory_for_export_is_not_told_to_become_so)
{
	EXPECT_TRUE(says(PP_OFFSET_WRONG, "ze_external_memory_export_desc_t"));
	setting.allocated_for_export = true;
	EXPECT_FALSE(says(PP_OFFSET_WRONG, "ze_external_memory_export_desc_t"));
}

TEST(numbers_in_a_finding_have_a_unit_and_an_origin)
{
	struct peerprobe_run run = { .length = MIB, .dma_address = GIB };
	struct pp_table table = { .runs = &run, .run_count = 1 };
	struct pp_mismatch mismatch = { { .constant = 1 } };
	struct pp_finding finding;

	pp_mismatch_scan(&mismatch, 0x20, (const uint8_t[]){ 7, 7, 7 }, 3);
	ASSERT_FALSE(pp_mismatch_judge(&mismatch, PP_PEER_READ, &finding));
	pp_table_mark(&table, 0x1020, &finding);
	EXPECT_NE(NULL, strstr(finding.reason, "byte 0x20 of the allocation"));
	EXPECT_STREQ("3 bytes are wrong; expected 01 01 01, found 07 07 07", finding.details[0]);
	EXPECT_NE(NULL, strstr(finding.details[1], "offset 0x1020 of the dma-buf"));
}

TEST_HARNESS_MAIN
