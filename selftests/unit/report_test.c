// SPDX-License-Identifier: GPL-2.0
/* How failures are shown, which a healthy lab never exercises. */
#include "cli/check/report.h"
#include "cli/check/summary.h"
#include "cli/commands.h"
#include "peer/module_movers.h"
#include "peer/peer.h"

#include "kselftest_harness.h"

FIXTURE(report)
{
	json_object *report;
};

FIXTURE_SETUP(report)
{
	static struct pp_gpu_info gpu = { .name = { "gpu0" },
					  .model = "Evil\033[2J\xc2\x9b <GPU>" };
	static struct peerprobe_peer peer = { .id.name = "dma0chan0", .mover = &pp_dma_mover };
	struct pp_check check = { .routes = { { &gpu, &peer, 4, .kernel = ~0U } },
				  .route_count = 1 };
	struct pp_result result = {
		.name = "device/pooled/4K/dynamic/+0/read",
		.memory = "device",
		.style = "pooled",
		.size = 4096,
		.claimed_offset = pp_known(128),
		.pointer = (void *)0xffffffffff801000,
	};

	self->report = pp_check_report_create(&check);
	pp_found_fault(&result.finding, PP_OFFSET_WRONG, "claimed <0>\nok 2 & more");
	pp_add_detail(&result.finding, "a detail");
	for (int i = 0; i < 5; i++)
		json_object_array_add(pp_get(self->report, "results"),
				      pp_check_report_result(&result));
	pp_check_report_finish(self->report);
}

FIXTURE_TEARDOWN(report)
{
	json_object_put(self->report);
}

static int count(json_object *report, enum pp_format format, struct pp_style style,
		 const char *wanted)
{
	char *text = pp_render(&pp_check_command.report, report, format, style);
	int found = 0;

	for (const char *at = text; (at = strstr(at, wanted)); at++)
		found++;
	free(text);
	return found;
}

#define COUNT(format, wanted, ...) \
	count(self->report, PP_FORMAT_##format, (struct pp_style){ __VA_ARGS__ }, wanted)

/* Scripts rely on this key, and no saved check in selftests/release has it. */
TEST_F(report, wrong_offset_has_the_claimed_one)
{
	json_object *result = pp_item(pp_get(self->report, "results"), 0);

	EXPECT_EQ(128, pp_get_number(result, "claimed_offset"));
}

TEST_F(report, text_shows_failures_in_full)
{
	static const char failure[] =
		"FAIL  offset-wrong   device memory, 4 KiB at 0xffffffffff801000\n"
		"      case device/pooled/4K/dynamic/+0/read\n"
		"      claimed <0>?ok 2 & more\n"
		"      a detail\n"
		"      remedy: use the true offset";

	EXPECT_EQ(3, COUNT(TEXT, failure));
	EXPECT_EQ(1, COUNT(TEXT, "and 2 more of kind offset-wrong"));
	EXPECT_EQ(5, COUNT(TEXT, failure, .verbose = true));
	EXPECT_EQ(1, COUNT(TEXT, "\n0 passed, 5 failed, 0 skipped\n"));
}

TEST_F(report, text_shows_the_first_failure_of_each_call)
{
	pp_put_text(pp_item(pp_get(self->report, "results"), 4), "call", "mmap");
	EXPECT_EQ(1, COUNT(TEXT, "in mmap"));
	EXPECT_EQ(1, COUNT(TEXT, "and 1 more of kind offset-wrong"));
}

TEST_F(report, failure_is_the_exit_status)
{
	struct output output = { .format = FORMAT_NOT_GIVEN };

	output_add(&output, "-");
	ASSERT_NE(NULL, freopen("/dev/null", "w", stdout));
	output_prepare(&output);
	EXPECT_EQ(PP_EXIT_FAIL,
		  command_finish(&pp_check_command, &output, json_object_get(self->report)));
}

TEST_F(report, only_our_own_escapes_reach_a_terminal)
{
	EXPECT_EQ(0, COUNT(TEXT, "\033"));
	EXPECT_EQ(1, COUNT(TEXT, "Evil?[2J?? <GPU>", .colour = true));
	EXPECT_EQ(3, COUNT(TEXT, "\033[1;31mFAIL", .colour = true));
}

TEST_F(report, message_cannot_forge_a_ktap_line)
{
	EXPECT_EQ(5, COUNT(KTAP, "\nnot ok "));
	EXPECT_EQ(0, COUNT(KTAP, "\nok "));
}

TEST_F(report, broken_utf8_is_never_passed_on)
{
	/* Overlong, a surrogate, beyond Unicode, stray, and cut short; between two good ones. */
	pp_push_text(
		pp_get(self->report, "notes"), "%s",
		"\xc3\xa9 \xc0\x9b \xed\xa0\x80 \xf4\x90\x80\x80 \x9b \xe2\x82 \xf0\x9f\x90\xa7");
	EXPECT_EQ(1, COUNT(TEXT, "\xc3\xa9 ?? ??? ???? ? ?? \xf0\x9f\x90\xa7\n"));
	EXPECT_EQ(1, COUNT(HTML, "\xc3\xa9 ?? ??? ???? ? ?? \xf0\x9f\x90\xa7\n"));
	EXPECT_EQ(12, COUNT(JSON, "\\ufffd"));
	EXPECT_EQ(1, COUNT(JSON, "Evil\\u001b[2J\\u009b <GPU>"));
}

TEST_F(report, junit_escapes_markup)
{
	EXPECT_EQ(5,
		  COUNT(JUNIT, "type=\"offset-wrong\" message=\"claimed &#60;0&#62;?ok 2 &#38; m"));
	EXPECT_EQ(1, COUNT(JUNIT, "tests=\"5\" failures=\"5\" errors=\"0\" skipped=\"0\""));
}

TEST_F(report, stopped_run_is_no_pass_in_any_format)
{
	pp_put_flag(self->report, "complete", false);
	EXPECT_EQ(1, COUNT(TEXT, "incomplete"));
	EXPECT_EQ(1, COUNT(KTAP, "\n1..6\n"));
	EXPECT_EQ(1, COUNT(KTAP, "\nnot ok 6 complete\n"));
	EXPECT_EQ(1, COUNT(JUNIT, "<error "));
	EXPECT_EQ(1, COUNT(HTML, "<p class=\"fail\">The run was stopped"));
}

TEST(every_kind_is_described_under_a_name_of_its_own)
{
	for (int kind = 1; kind < PP_KIND_COUNT; kind++) {
		const struct pp_kind_info *info = &pp_kinds[kind];

		ASSERT_TRUE(info->name && info->family && info->meaning && info->cause &&
			    info->remedy);
		for (int other = 1; other < kind; other++)
			EXPECT_STRNE(pp_kinds[other].name, info->name);
	}
}

TEST_HARNESS_MAIN
