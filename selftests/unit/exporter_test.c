// SPDX-License-Identifier: GPL-2.0
/* A table from an exporter that is no GPU's driver. */
#include "judge/audit.h"
#include "judge/exporter.h"

#include "kselftest_harness.h"

#define BAR (16 * GIB)

static struct pp_exporter_facts exporter = { "vfio_pci_core", { 2, BAR, GIB }, true };

/* Two segments of 1 MiB, the first at the start of the BAR. */
static struct pp_finding audit(enum peerprobe_place place, uint64_t second)
{
	struct peerprobe_segment segments[] = { { 0, MIB, BAR }, { MIB, MIB, second } };
	struct peerprobe_run runs[] = { { 0, MIB, BAR, .place = place },
					{ MIB, MIB, second, .place = place } };
	struct pp_table table = { 2 * MIB, segments, runs, 2, 2 };
	struct pp_finding finding = {};

	pp_table_audit(&table, UINT32_MAX, &finding);
	pp_fit_to_exporter(&exporter, &table, &finding);
	return finding;
}

TEST(bus_addresses_behind_a_switch_are_no_alarm_and_no_pass)
{
	EXPECT_EQ(PP_SKIP, audit(PEERPROBE_PLACE_UNMAPPED, BAR + GIB - MIB).verdict);
}

TEST(any_other_unmapped_address_is_a_fault)
{
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR + GIB - PP_PAGE).verdict);
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR - MIB).verdict);
	exporter.shares_switch = false;
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR + MIB).verdict);
	exporter = (struct pp_exporter_facts){ "drm", exporter.bar, true };
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR + MIB).verdict);
}

TEST(only_a_gpu_is_told_of_resizable_bar)
{
	struct pp_finding finding = audit(PEERPROBE_PLACE_BAR, BAR + MIB);

	EXPECT_EQ(PP_OUTSIDE_BAR, finding.kind);
	EXPECT_NE(NULL, strstr(finding.remedy ?: "", "largest prefetchable BAR"));
	exporter.name = "drm";
	EXPECT_EQ(NULL, audit(PEERPROBE_PLACE_BAR, BAR + MIB).remedy);
}

TEST_HARNESS_MAIN
