// SPDX-License-Identifier: GPL-2.0
/* The CPU's view of a dma-buf beside the peer's, with an exporter whose mmap is wrong. */
#include <sys/syscall.h>

#include "fake_peer.h"
#include "findings.h"
#include "harness/cpu_view.h"
#include "harness/matrix.h"
#include "harness/views.h"

#include "kselftest_harness.h"

static enum {
	MAPS_RIGHT,
	IGNORES_OFFSET,
	WRAPS_AT_4G,
	ENDS_EARLY,
	REFUSES,
	REFUSES_OFFSET
} habit;

/* Only the harness maps for reading alone. */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
	int now = protection == PROT_READ ? habit : MAPS_RIGHT;
	uint8_t *mapped;

	if (now == REFUSES || (now == REFUSES_OFFSET && offset)) {
		errno = EINVAL;
		return MAP_FAILED;
	}
	mapped = (void *)syscall(SYS_mmap, address, length, protection, flags, fd,
				 now == IGNORES_OFFSET ? 0 : offset);
	if (now == WRAPS_AT_4G && length > 4 * GIB)
		syscall(SYS_mmap, mapped + 4 * GIB, length - 4 * GIB, protection, flags | MAP_FIXED,
			fd, (off_t)0);
	if (now == ENDS_EARLY)
		syscall(SYS_mmap, mapped + length - PP_PAGE, PP_PAGE, protection, flags | MAP_FIXED,
			fd, (off_t)(512 * GIB));
	return mapped;
}

static struct pp_result last;
static unsigned int failures;
static const char *memory = "device/export";

static bool keep(void *unused, const struct pp_result *result)
{
	failures += result->finding.verdict == PP_FAIL;
	last = *result;
	return true;
}

/* Returns the verdict of the last case, which is "mmap". */
static struct pp_finding check(const char *glob)
{
	struct pp_route route = fake_route(WITH_TABLE);
	struct pp_plan plan = {};
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { keep } };

	failures = 0;
	if (pp_plan_add_case(&plan, glob) || pp_plan_complete(&plan))
		abort();
	pp_matrix_run(&matrix, fake_source(pp_source_named(memory)));
	peerprobe_peer_close(route.peer);
	free(plan.cases.globs);
	return last.finding;
}

TEST(right_mapping_passes_and_is_not_peer_to_peer)
{
	EXPECT_EQ(PP_PASS, check("*/3M/mmap").verdict);
	EXPECT_STREQ("device/export/3M/mmap", last.name);
	EXPECT_STREQ("the CPU and the peer agree on every byte", last.finding.reason);
	EXPECT_EQ(PP_PLACEMENT_UNKNOWN, last.placement);
}

TEST(ignored_offset_is_a_fault_of_that_case_alone)
{
	habit = IGNORES_OFFSET;
	check("*/3M");
	EXPECT_FAULT(last.finding, PP_MMAP_DIFFERS);
	EXPECT_EQ(3 * MIB - 64 * KIB, last.finding.offset.value);
	EXPECT_EQ(-last.finding.offset.value, last.finding.displacement.value);
	EXPECT_EQ(1, failures);
}

TEST(drivers_that_have_always_ignored_the_offset_get_a_note)
{
	habit = IGNORES_OFFSET;
	fake_exporter = "i915";
	EXPECT_EQ(PP_PASS, check("*/3M/mmap").verdict);
	EXPECT_NE(NULL, strstr(last.note ?: "", "ignores its offset"));
	fake_exporter = "drm";
	memory = "drm/dumb";
	check("*/3M/mmap");
	EXPECT_NE(NULL, strstr(last.finding.reason, "only in a mapping from offset 0"));
	habit = ENDS_EARLY;
	EXPECT_EQ(PP_FAIL, check("*/3M/mmap").verdict);
}

TEST(bus_error_is_a_fault_and_no_crash)
{
	habit = ENDS_EARLY;
	check("*/3M/mmap");
	EXPECT_FAULT(last.finding, PP_MMAP_DIFFERS);
	EXPECT_NE(NULL, strstr(last.finding.reason, "SIGBUS"));
}

TEST(exporter_may_refuse_to_map)
{
	habit = REFUSES_OFFSET;
	EXPECT_EQ(PP_PASS, check("*/3M/mmap").verdict);
	habit = REFUSES;
	check("*/3M/mmap");
	EXPECT_NOTE(last.finding, "cannot map");
}

TEST(wrong_read_fails_here_unless_another_case_has_said_so)
{
	fault.kind = FAULT_PAGES_MISPLACED;
	check("*/3M/mmap");
	EXPECT_FAULT(last.finding, PP_PAGES_MISPLACED);
	check("*/3M");
	EXPECT_NOTE(last.finding, "the read failed");
}

/* Only the samples are ever written, so the buffer takes little memory. */
static struct pp_finding check_large(uint64_t size)
{
	struct pp_rig rig = { { fake_source(pp_source_named("device/export")), &fake_workspace,
				.size = size },
			      .part_end = size };
	struct pp_route route = fake_route(WITHOUT_TABLE);
	struct pp_result result = { .size = size, .exporter = "drm" };
	struct peerprobe_import import;
	uint8_t *mapped;

	if (fake_alloc(&rig.target) || fake_locate(&rig.target, 0, &rig.location) ||
	    pp_import_init(&import, route.peer, rig.location.fd, NULL, PEERPROBE_ATTACH_DYNAMIC,
			   0) ||
	    !pp_take_peers_view(&rig, &import, &route, &result))
		abort();
	mapped = pp_map_for_cpu(rig.location.fd, 0, rig.location.dmabuf_size, &result.finding);
	pp_compare_cpu_view(&rig, mapped, &result);
	munmap(mapped, rig.location.dmabuf_size);
	pp_import_fini(&import);
	peerprobe_peer_close(route.peer);
	pp_rig_fini(&rig);
	return result.finding;
}

TEST(mapping_that_wraps_at_4g_is_found_however_little_lies_beyond)
{
	static const uint64_t sizes[] = { 4 * GIB + 64 * KIB, 5 * GIB + 1 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pp_finding finding;

		habit = MAPS_RIGHT;
		EXPECT_EQ(PP_PASS, check_large(sizes[i]).verdict);
		habit = WRAPS_AT_4G;
		finding = check_large(sizes[i]);
		EXPECT_FAULT(finding, PP_MMAP_DIFFERS);
		EXPECT_EQ(4 * GIB, finding.offset.value);
		EXPECT_EQ(-4 * (int64_t)GIB, finding.displacement.value);
	}
}

/* Two peers have a dma-buf that has no owner. Their faults are set after the first's table. */
FIXTURE(views)
{
	struct pp_rig rig;
	struct peerprobe_import first, second;
	struct pp_finding finding;
};

static void import_rig(const struct pp_rig *rig, struct peerprobe_import *import)
{
	if (pp_import_init(import, fake_route(WITH_TABLE).peer, rig->location.fd, NULL,
			   PEERPROBE_ATTACH_DYNAMIC, 0))
		abort();
}

FIXTURE_SETUP(views)
{
	ASSERT_TRUE(pp_rig_init(&self->rig, &fake_workspace,
				fake_source(pp_source_named("device/export")), 5 * MIB, 0,
				&self->finding));
	import_rig(&self->rig, &self->first);
	import_rig(&self->rig, &self->second);
}

FIXTURE_TEARDOWN(views)
{
	pp_import_fini(&self->first);
	pp_import_fini(&self->second);
	peerprobe_peer_close(self->first.peer);
	peerprobe_peer_close(self->second.peer);
	pp_rig_fini(&self->rig);
}

TEST_F(views, agreement_counts_only_if_the_bytes_vary)
{
	EXPECT_TRUE(pp_compare_peers(&self->first, &self->second, &self->finding));
	memset(self->rig.target.pointer, 0, 5 * MIB);
	pp_compare_peers(&self->first, &self->second, &self->finding);
	EXPECT_NOTE(self->finding, "every byte is 00");
	memset(self->rig.target.pointer + PP_CHUNK, 1, MIB);
	EXPECT_TRUE(pp_compare_peers(&self->first, &self->second, &self->finding));
}

TEST_F(views, tables_that_differ_are_a_fault_even_in_a_blank_buffer)
{
	memset(self->rig.target.pointer, 0, 5 * MIB);
	self->second.table.runs[2].physical += GIB;
	pp_compare_peers(&self->first, &self->second, &self->finding);
	EXPECT_FAULT(self->finding, PP_PAGES_MISPLACED);
	EXPECT_EQ(2 * FAKE_SEGMENT, self->finding.offset.value);
}

static const struct peerprobe_import *damaged;
static uint8_t *changing;

static int transfer_badly(struct peerprobe_import *import, bool write,
			  const struct peerprobe_range *range, size_t count)
{
	if (write)
		abort();
	if (changing)
		++*changing;
	if (!damaged && !changing)
		return 0;
	fake_transfer(import, write, range, count);
	if (import == damaged && range->offset)
		import->peer->staging[range->staging_offset + 7] ^= 1;
	return 0;
}

TEST_F(views, one_wrong_byte_is_placed)
{
	fake_mover.transfer = transfer_badly;
	damaged = &self->second;
	pp_compare_peers(&self->first, &self->second, &self->finding);
	EXPECT_FAULT(self->finding, PP_DATA_CORRUPT);
	EXPECT_EQ(MIB + 7, self->finding.offset.value);
}

TEST_F(views, reads_that_bring_nothing_do_not_agree)
{
	fake_mover.transfer = transfer_badly;
	pp_compare_peers(&self->first, &self->second, &self->finding);
	EXPECT_FAULT(self->finding, PP_DATA_CORRUPT);
}

TEST_F(views, buffer_in_use_is_no_alarm)
{
	fake_mover.transfer = transfer_badly;
	changing = self->rig.target.pointer + 100;
	pp_compare_peers(&self->first, &self->second, &self->finding);
	EXPECT_NOTE(self->finding, "changed while");
}

TEST_F(views, cpu_is_a_reader_too)
{
	EXPECT_TRUE(pp_compare_with_cpu(&self->first, self->rig.location.fd, &self->finding));
	fault.kind = FAULT_PAGES_MISPLACED;
	pp_compare_with_cpu(&self->first, self->rig.location.fd, &self->finding);
	EXPECT_FAULT(self->finding, PP_MMAP_DIFFERS);
}

TEST_HARNESS_MAIN
