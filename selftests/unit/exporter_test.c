// SPDX-License-Identifier: GPL-2.0
/* A table from an exporter that is no GPU's driver. */
#include "fake_machine.h"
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
	exporter = (struct pp_exporter_facts){ "my_driver", exporter.bar, true };
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR + MIB).verdict);
	exporter = (struct pp_exporter_facts){ "drm", exporter.bar, true };
	EXPECT_EQ(PP_FAIL, audit(PEERPROBE_PLACE_UNMAPPED, BAR + MIB).verdict);
}

TEST(only_a_gpu_is_told_of_resizable_bar)
{
	struct pp_finding finding = audit(PEERPROBE_PLACE_BAR, BAR + MIB);

	EXPECT_EQ(PP_OUTSIDE_BAR, finding.kind);
	EXPECT_NE(NULL, strstr(finding.remedy ?: "", "no registers"));
	exporter.name = "drm";
	EXPECT_EQ(NULL, audit(PEERPROBE_PLACE_BAR, BAR + MIB).remedy);
}

static bool has_memory(uint16_t class, uint64_t size, uint8_t msix_bar)
{
	const char *address = add_function("pci0000:00/0000:00:05.0", 0x1af41110, class,
					   "vfio-pci");
	uint8_t config[PCI_CFG_SPACE_SIZE] = {
		[PCI_CAPABILITY_LIST] = 0x40,
		[0x40] = PCI_CAP_ID_PM,
		[0x40 + PCI_CAP_LIST_NEXT] = 0x70,
		[0x70] = PCI_CAP_ID_MSIX,
		[0x70 + PCI_MSIX_TABLE] = 0x80 | msix_bar,
	};

	set_bar(address, BAR, size);
	put_bytes(in_function(address, "config"), config, sizeof(config));
	return pp_pci_has_memory(root, address);
}

TEST(prefetchable_registers_are_not_memory)
{
	ASSERT_NE(NULL, mkdtemp(root));
	EXPECT_TRUE(has_memory(0x1200, MIB, 0));
	EXPECT_FALSE(has_memory(0x1200, MIB / 2, 0));
	EXPECT_FALSE(has_memory(0x1200, GIB, 2));
	EXPECT_FALSE(has_memory(0x0200, 16 * MIB, 3));
	EXPECT_FALSE(has_memory(0x0c06, 16 * MIB, 3));
	remove_tree(root);
}

TEST_HARNESS_MAIN
