// SPDX-License-Identifier: GPL-2.0
#include "judge/audit.h"

#include "kselftest_harness.h"

#define COUNT 4
#define BLOCK (128 * KIB)
#define BAR UINT64_C(0x4000000000)

FIXTURE(table)
{
	struct peerprobe_segment segments[COUNT];
	struct peerprobe_run runs[COUNT];
	struct pp_table table;
	struct pp_finding finding;
};

/* Adjacent blocks of VRAM, in falling order. */
FIXTURE_SETUP(table)
{
	for (int i = 0; i < COUNT; i++) {
		uint64_t address = BAR + (COUNT - i) * BLOCK;

		self->segments[i] = (struct peerprobe_segment){ i * BLOCK, BLOCK, address };
		self->runs[i] = (struct peerprobe_run){ i * BLOCK, BLOCK,
							address,   address,
							i,	   .place = PEERPROBE_PLACE_VRAM };
	}
	self->table = (struct pp_table){ COUNT * BLOCK, self->segments, self->runs, COUNT, COUNT };
}

FIXTURE_TEARDOWN(table)
{
}

#define EXPECT_FAULT(limit, wanted, at)                                            \
	do {                                                                       \
		ASSERT_FALSE(pp_table_audit(&self->table, limit, &self->finding)); \
		EXPECT_STREQ(wanted, pp_kinds[self->finding.kind].name);           \
		EXPECT_EQ(at, self->finding.offset.value);                         \
	} while (0)

TEST_F(table, pcis_default_limit_is_no_fault_but_a_drivers_is)
{
	EXPECT_TRUE(pp_table_audit(&self->table, 64 * KIB, &self->finding));
	EXPECT_TRUE(pp_table_audit(&self->table, BLOCK, &self->finding));
	EXPECT_FAULT(BLOCK - PP_PAGE, "segment-too-long", 0);
}

TEST_F(table, short_table_is_named_where_it_ends)
{
	self->table.segment_count--;
	self->table.run_count--;
	EXPECT_FAULT(BLOCK, "table-short", 3 * BLOCK);
}

TEST_F(table, unaligned_segment)
{
	self->segments[2].dma_address++;
	EXPECT_FAULT(BLOCK, "segment-unaligned", 2 * BLOCK);
	EXPECT_EQ(2, self->finding.segment.value);
}

TEST_F(table, runs_must_lead_to_ram_or_vram)
{
	self->runs[3].place = PEERPROBE_PLACE_OTHER;
	EXPECT_FAULT(BLOCK, "outside-bar", 3 * BLOCK);
	self->runs[2].place = PEERPROBE_PLACE_BAR;
	self->runs[2].pci_id = 0x3b09;
	EXPECT_FAULT(BLOCK, "outside-bar", 2 * BLOCK);
	EXPECT_NE(NULL, strstr(self->finding.reason, "0000:3b:01.1"));
	self->runs[1].place = PEERPROBE_PLACE_UNMAPPED;
	EXPECT_FAULT(BLOCK, "segment-unmapped", BLOCK);
}

TEST_F(table, overlap_of_one_page_is_found)
{
	self->runs[3].physical += PP_PAGE;
	EXPECT_FAULT(BLOCK, "table-overlap", 4 * BLOCK - PP_PAGE);
	EXPECT_EQ(-(int64_t)(2 * BLOCK - PP_PAGE), self->finding.displacement.value);
}

TEST_F(table, placement_is_that_of_the_range_alone)
{
	self->runs[2].place = PEERPROBE_PLACE_RAM;
	EXPECT_EQ(PP_PLACEMENT_VRAM, pp_table_placement(&self->table, 1, 2 * BLOCK - 1));
	EXPECT_EQ(PP_PLACEMENT_MIXED, pp_table_placement(&self->table, 1, 2 * BLOCK));
	EXPECT_EQ(PP_PLACEMENT_SYSTEM, pp_table_placement(&self->table, 2 * BLOCK, BLOCK));
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN, pp_table_placement(&self->table, 4 * BLOCK, 1));
}

TEST_F(table, page_size_ignores_boundaries_between_adjacent_segments)
{
	EXPECT_EQ(BLOCK, pp_table_page_size(&self->table));
	for (int i = 0; i < COUNT; i++)
		self->segments[i].dma_address = BAR + i * BLOCK;
	EXPECT_EQ(COUNT * BLOCK, pp_table_page_size(&self->table));
	self->segments[3].dma_address += 2 * PP_PAGE;
	EXPECT_EQ(2 * PP_PAGE, pp_table_page_size(&self->table));
}

TEST_F(table, same_memory_does_not_depend_on_where_runs_are_cut)
{
	struct peerprobe_run whole = { .length = COUNT * BLOCK, .physical = BAR };
	struct pp_table joined = { .runs = &whole, .run_count = 1 };

	for (int i = 0; i < COUNT; i++)
		self->runs[i].physical = BAR + i * BLOCK;
	EXPECT_TRUE(pp_table_same_memory(&self->table, &joined));
	self->runs[2].physical += PP_PAGE;
	EXPECT_FALSE(pp_table_same_memory(&joined, &self->table));
}

TEST_HARNESS_MAIN
