// SPDX-License-Identifier: GPL-2.0
/* What a check makes of the kernel's log, known failures, and the rounds of a soak. */
/* checkpatch: SPLIT_STRING, since reports are written out as JSON. */
#include <assert.h>
#include <fcntl.h>

#include "cli/check/events.h"
#include "cli/check/expect.h"
#include "cli/check/soak.h"
#include "cli/live.h"
#include "cli/progress.h"
#include "judge/creep.h"
#include "judge/kernel_event.h"
#include "judge/mismatch.h"

#include "../lib/buffer.h"
#include "kselftest_harness.h"

#define GPU "0000:03:00.0"
#define NIC "0000:41:00.1"
#define PORT "0000:00:01.0"
#define DMAR "DMAR: [DMA Read NO_PASID] Request device [41:00.1] fault addr 0x1000"

/* json-c takes single quotes. What it returns is freed when the test ends. */
static json_object *json(const char *text)
{
	static json_object *all;

	all = all ?: pp_new_array();
	json_object_array_add(all, json_tokener_parse(text));
	return pp_item(all, pp_length(all) - 1);
}

TEST(lines_of_each_driver_give_their_kind_and_device)
{
	static const struct {
		const char *line, *address;
		enum pp_kind kind;
	} lines[] = {
		{ DMAR, NIC, PP_IOMMU_FAULT },
		{ "DMAR: [DMA Write PASID 0x1] Request device [" NIC "] fault addr 0x0", NIC,
		  PP_IOMMU_FAULT },
		{ "mlx5_core " NIC
		  ": AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x000b address=0x0]",
		  NIC, PP_IOMMU_FAULT },
		{ "iommu 0000:00:00.2: AMD-Vi: Event logged [IOTLB_INV_TIMEOUT device=" GPU
		  " address=0]",
		  GPU, PP_IOMMU_FAULT },
		{ "AMD-Vi: Event logged [IO_PAGE_FAULT device=03:00.0 domain=0x0001]", GPU,
		  PP_IOMMU_FAULT },
		{ "pcieport " PORT ": AER: Correctable error message received from " GPU, GPU,
		  PP_PCIE_ERROR },
		{ "xe " GPU ": PCIe Bus Error: severity=Correctable, type=Physical Layer", GPU,
		  PP_PCIE_ERROR },
		{ "xe " GPU ": AER: aer_status: 0x00000001, aer_mask: 0x00000000", GPU,
		  PP_PCIE_ERROR },
		{ "pcieport " PORT ": DPC: containment event, status:0x1f01: ERR_FATAL", PORT,
		  PP_PCIE_ERROR },
		{ "xe " GPU ": [drm] Tile0: GT0: Engine reset: engine_class=bcs", GPU,
		  PP_GPU_RESET },
		{ "xe " GPU ": [drm] GT0: Timedout job: seqno=1", GPU, PP_GPU_RESET },
		{ "xe " GPU ": [drm] GT0: reset started", GPU, PP_GPU_RESET },
		{ "i915 " GPU ": [drm] GPU HANG: ecode 12:1:85dffffb", GPU, PP_GPU_RESET },
		{ "pcieport " PORT ": AER: enabled with IRQ 25" },
		{ "DMAR: DRHD: handling fault status reg 2" },
		{ "e1000e " NIC ": Resetting adapter" },
		{ "peerprobe-lab: expect PCIe Bus Error: " },
		{ "" },
	};
	struct pp_kernel_event event;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_EQ(!!lines[i].kind, pp_kernel_event_parse(lines[i].line, &event))
		TH_LOG("%s", lines[i].line);
		EXPECT_EQ(lines[i].kind, event.kind);
		if (lines[i].address)
			EXPECT_TRUE(pp_kernel_event_is_of(&event, lines[i].address));
	}
	pp_kernel_event_parse(DMAR, &event);
	EXPECT_TRUE(pp_kernel_event_is_of(&event, "0001:41:00.1"));
	EXPECT_FALSE(pp_kernel_event_is_of(&event, "0000:41:00.0"));
	pp_kernel_event_parse("xe " GPU ": [drm] GT0: reset started", &event);
	EXPECT_FALSE(pp_kernel_event_is_of(&event, "0001:03:00.0"));
}

static json_object *running_report(void)
{
	return json("{'machine': {'devices': [{'address': '" GPU "'}], 'peers': [{'address': '" NIC
		    "'}]}, 'links': [{'address': '" PORT "'}], 'notes': [],"
		    "'kernel_log': {'events': []}, 'running': {'name': 'a/read'}}");
}

#define PASSED "{'name': 'a/read', 'size': 1, 'verdict': 'pass', 'peer_to_peer': true}"

TEST(event_of_our_device_fails_its_case_and_no_flood_hides_it)
{
	json_object *report = running_report(), *waiting = json("[]"), *result = json(PASSED);

	for (int i = 0; i < 1000; i++)
		events_take(report, waiting,
			    "iwlwifi 0000:09:00.0: PCIe Bus Error: severity=Correctable", 0);
	events_attach(waiting, result);
	EXPECT_TRUE(pp_text_is(result, "verdict", "pass"));
	EXPECT_EQ(8, pp_length(pp_get(result, "events")));

	events_take(report, waiting, "pcieport " PORT ": PCIe Bus Error: severity=Correctable", 0);
	events_attach(waiting, result);
	EXPECT_STREQ("pcie-error", pp_get_text(result, "kind"));
	EXPECT_FALSE(pp_get_flag(result, "peer_to_peer"));
	EXPECT_EQ(33, pp_length(pp_get(pp_get(report, "kernel_log"), "events")));
	EXPECT_EQ(1000, pp_get_number(pp_get(report, "kernel_log"), "others"));
	EXPECT_EQ(NULL, events_of_no_result(waiting));
}

TEST(event_that_no_case_claims_still_fails_the_run)
{
	json_object *waiting = json("[]"), *result;

	events_take(running_report(), waiting, DMAR, 0);
	events_attach(waiting, json("{'name': 'a/write', 'verdict': 'pass'}"));
	result = events_of_no_result(waiting);
	EXPECT_STREQ("iommu-fault", pp_get_text(result, "kind"));
	EXPECT_EQ(0, pp_length(waiting));
	json_object_put(result);
}

static json_object *expectations_in(const void *bytes, size_t length)
{
	char path[] = "/tmp/peerprobe-known-XXXXXX";
	json_object *expectations = json("[]");
	int err, fd = mkstemp(path);

	assert(write(fd, bytes, length) == (ssize_t)length && !close(fd));
	err = expect_load(expectations, path);
	unlink(path);
	return err ? NULL : expectations;
}

#define EXPECTATIONS(text) expectations_in(text, sizeof(text) - 1)

TEST(known_failures_read_the_same_however_they_were_saved)
{
	static const char *const files[] = {
		"# known\nipc/* bug #1\n",
		"\xef\xbb\xbf# known\r\n  ipc/*\tbug #1  \r\n\r\n",
		"\ripc/*\xc2\xa0 bug\xc2\xa0#1   # since May",
		"\n'ipc/*': bug #1\n",
		"\nipc/*  # bug #1\n",
	};
	json_object *wanted =
		json("[{'glob': 'ipc/*', 'reason': 'bug #1', 'line': 2, 'used': false}]");
	static const uint16_t utf16[] = u"\ufeff\r\nipc/* bug #1\r\n";

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		EXPECT_TRUE(json_object_equal(wanted, expectations_in(files[i], strlen(files[i]))))
		TH_LOG("%s", files[i]);
	}
	EXPECT_TRUE(json_object_equal(wanted, expectations_in(utf16, sizeof(utf16) - 2)));
	EXPECT_EQ(NULL, expectations_in(utf16 + 1, sizeof(utf16) - 4));
	EXPECT_EQ(NULL, EXPECTATIONS("ipc/* #\n"));
}

static enum pp_outcome outcome(json_object *expectations, const char *text)
{
	json_object *result = json(text);

	expect_apply(expectations, result);
	return pp_outcome_of(result);
}

#define FAILED(kind) "{'name': 'a/read@alone', 'size': 1, 'verdict': 'fail', 'kind': '" kind "'"
#define WITH_RESET ", 'events': [{'ours': true, 'kind': 'gpu-reset'}]}"

TEST(glob_excuses_a_case_but_not_the_machine_or_the_gate)
{
	json_object *any = EXPECTATIONS("* all"),
		    *kind = EXPECTATIONS("gpu-reset old card\nb/* typo");
	json_object *notes = json("[]");

	EXPECT_EQ(PP_XFAILED, outcome(any, FAILED("data-stale") "}"));
	EXPECT_EQ(PP_XFAILED, outcome(EXPECTATIONS("a/read x"), FAILED("data-stale") "}"));
	EXPECT_EQ(PP_FAILED, outcome(EXPECTATIONS("*@pools x"), FAILED("data-stale") "}"));
	EXPECT_EQ(PP_XPASSED, outcome(any, PASSED));
	EXPECT_EQ(PP_FAILED, outcome(any, FAILED("gpu-lost") "}"));
	EXPECT_EQ(PP_FAILED, outcome(any, FAILED("data-stale") WITH_RESET));
	EXPECT_EQ(PP_FAILED, outcome(any, "{'name': 'require/p2p', 'verdict': 'fail'}"));
	EXPECT_EQ(PP_FAILED,
		  outcome(EXPECTATIONS("no-peer-to-peer x"),
			  "{'name': 'require/p2p', 'verdict': 'fail', 'kind': 'no-peer-to-peer'}"));
	EXPECT_EQ(PP_XFAILED, outcome(EXPECTATIONS("kernel-log x"),
				      "{'name': 'kernel-log', 'verdict': 'fail'" WITH_RESET));
	EXPECT_EQ(PP_XFAILED, outcome(kind, FAILED("gpu-reset") WITH_RESET));
	EXPECT_EQ(PP_FAILED, outcome(kind, FAILED("data-stale") WITH_RESET));
	EXPECT_EQ(PP_PASSED, outcome(kind, PASSED));
	expect_note_unused(kind, notes);
	EXPECT_EQ(1, pp_length(notes));
}

TEST(soak_keeps_the_first_of_the_worst_and_counts_the_rest)
{
	static const char *const rounds[] = {
		"{'name': 'a', 'verdict': 'pass'}",
		"{'name': 'a', 'verdict': 'fail', 'kind': 'x', 'expected': 'known'}",
		"{'name': 'a', 'verdict': 'fail', 'kind': 'y'}",
		"{'name': 'a', 'verdict': 'fail', 'kind': 'x'}",
		"{'name': 'a', 'verdict': 'skip', 'reason': 'full'}",
		"{'name': 'a', 'verdict': 'pass'}",
	};
	json_object *results = json("[]"), *places = json("{}");

	for (size_t i = 0; i < ARRAY_SIZE(rounds); i++)
		EXPECT_EQ(i < 3, soak_fold(results, places, json(rounds[i]), i + 1));
	EXPECT_TRUE(json_object_equal(
		results,
		json("[{'name': 'a', 'verdict': 'fail', 'kind': 'y', 'round': 3, 'rounds': {"
		     "'passed': 2, 'failed': 3, 'skipped': 1, 'kinds': {'x': 2, 'y': 1},"
		     "'why_skipped': 'full'}}]")));
}

/* Of a soak of @rounds that leaks one in each round from @start to @end. */
static bool is_steady(enum pp_resource resource, uint64_t rounds, uint64_t start, uint64_t end)
{
	struct pp_usage_trend trend = {};
	struct pp_usage usage = {};
	struct pp_finding finding;

	for (uint64_t round = 1; round <= rounds; round++) {
		usage.of[resource] += round >= start && round <= end;
		if (pp_trend_wants(round))
			pp_trend_add(&trend, round, usage);
	}
	return pp_judge_creep(&trend, &finding);
}

TEST(leak_is_creep_even_if_it_starts_late_and_a_cache_that_fills_is_not)
{
	for (uint64_t rounds = PP_CREEP_ROUNDS; rounds < 2000; rounds += 7) {
		ASSERT_FALSE(is_steady(PP_RESOURCE_FDS, rounds, 1, rounds));
		ASSERT_FALSE(is_steady(PP_RESOURCE_VRAM, rounds, rounds / 3, rounds));
		ASSERT_TRUE(is_steady(PP_RESOURCE_MAPPINGS, rounds, 1, rounds / 2));
		ASSERT_TRUE(is_steady(PP_RESOURCE_MEMORY, rounds, 1, rounds));
	}
}

TEST(stretches_of_wrong_bytes_are_the_lowest_in_any_order_of_scanning)
{
	static uint8_t data[64 * PP_PAGE];
	uint64_t state = 1;

	for (int round = 0; round < 200; round++) {
		struct pp_mismatch whole = { { 1, 2 } };
		size_t count = 1 + next_random(&state) % 12, turn = next_random(&state);

		pp_pattern_fill(whole.expected, 0, data, sizeof(data));
		/* Each pair lies across the end of a page. */
		for (size_t i = 0; i < count; i++) {
			data[(4 * i + 1) * PP_PAGE - 9] ^= 1;
			data[(4 * i + 1) * PP_PAGE + 9] ^= 1;
		}
		for (size_t i = 0; i < 64; i++) {
			size_t start = (turn + 27 * i) % 64 * PP_PAGE;
			struct pp_mismatch page = { whole.expected };

			pp_mismatch_scan(&page, start, data + start, PP_PAGE);
			pp_mismatch_merge(&whole, &page);
		}
		ASSERT_EQ(pp_min(count, PP_MAX_PATCHES), whole.patches.count);
		ASSERT_EQ(count > PP_MAX_PATCHES, whole.patches.more);
		for (size_t i = 0; i < whole.patches.count; i++) {
			ASSERT_EQ((4 * i + 1) * PP_PAGE - 9, whole.patches.items[i].start);
			ASSERT_EQ((4 * i + 1) * PP_PAGE + 10, whole.patches.items[i].end);
		}
	}
}

/* What a pipe gets of these results, without the diagnostics. '|' is where the run ended. */
static const char *streamed(struct pp_optional planned, bool verdicts_wait)
{
	json_object *report = json(
		"{'complete': true, 'results': [{'name': 'a', 'verdict': 'pass'},"
		"{'name': 'aside', 'verdict': 'skip', 'unlisted': true},"
		"{'name': 'b', 'verdict': 'pass'}, {'name': 'late', 'verdict': 'fail'}]}");
	static struct output output = { .count = 1 };
	char all[4096] = "", *rest = all;
	static char lines[256];
	struct live live;
	int fds[2];

	assert(!pipe(fds));
	*output.targets = (struct output_target){ .format = PP_FORMAT_KTAP };
	sprintf(output.targets->path, "/proc/self/fd/%d", fds[1]);
	live_start(&live, &output, report, planned, verdicts_wait);
	for (size_t i = 0; i < 4; i++)
		live_result(&live, pp_item(pp_get(report, "results"), i));
	dprintf(fds[1], "|\n");
	live_finish(&live, report);
	assert(output.targets->is_written && read(fds[0], all, sizeof(all) - 1) > 0);
	*lines = '\0';
	for (char *line; (line = strsep(&rest, "\n"));)
		if (*line && *line != '#' && *line != 'K')
			pp_append(lines, sizeof(lines), "%s, ", line);
	return lines;
}

TEST(stream_has_every_failure_within_its_plan)
{
	struct pp_optional unknown = {};

	EXPECT_STREQ("1..2, ok 1 a, |, not ok 2 late, ok 3 b, ", streamed(pp_known(2), false));
	EXPECT_STREQ("ok 1 a, ok 2 b, not ok 3 late, |, ok 4 aside # SKIP , 1..4, ",
		     streamed(unknown, false));
	EXPECT_STREQ("|, 1..4, ok 1 a, ok 2 aside # SKIP , ok 3 b, not ok 4 late, ",
		     streamed(pp_known(2), true));
}

TEST(terminal_gets_the_rate_and_the_time_left)
{
	int terminal = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
	static struct output output;
	struct progress progress;
	char line[128] = "";

	ASSERT_EQ(0, unlockpt(terminal));
	dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO);
	progress = progress_start(&output);
	/* So long that the time which this test takes cannot show. */
	progress.start_ns -= UINT64_C(3600) * PP_NS_PER_SECOND;
	progress_measure(&progress, 0.99, UINT64_C(7200) * PP_NS_PER_SECOND);
	progress_show(&progress, "sweep/0/read");
	dup2(saved, STDERR_FILENO);
	ASSERT_LT(0, read(terminal, line, sizeof(line) - 1));
	EXPECT_STREQ("\r\033[K0 sweep/0/read: 99%, 2.00 GB/s, 0:36 left", line);
}

TEST_HARNESS_MAIN
