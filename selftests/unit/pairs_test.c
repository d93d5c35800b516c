// SPDX-License-Identifier: GPL-2.0
/* What a report says of each pair of GPUs. */
#include "cli/check/pairs.h"

#include "kselftest_harness.h"

#define RESULT(memory, rest) \
	"{'device': 'gpu0', 'peer': 'gpu1', 'memory': '" memory "', 'style': 'export', " rest "}"
#define REACHED RESULT("device", "'verdict': 'pass', 'peer_to_peer': true")

TEST(outcome_is_that_of_the_cases_in_vram)
{
	static const char *const cases[][2] = {
		{ "reached", REACHED },
		{ "reached", REACHED "," RESULT("host", "'verdict': 'fail'") },
		{ "failed", REACHED "," RESULT("device", "'verdict': 'fail'") },
		{ "unreachable",
		  RESULT("device", "'verdict': 'skip', 'kind': 'peer-unreachable'") },
		{ "untried", RESULT("host", "'verdict': 'pass'") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_object *report;
		char text[512];

		snprintf(text, sizeof(text),
			 "{'pairs': [{'device': 'gpu0', 'peer': 'gpu1'}], 'results': [%s]}",
			 cases[i][1]);
		report = json_tokener_parse(text);
		pp_pairs_finish(report);
		EXPECT_STREQ(cases[i][0],
			     pp_get_text(pp_item(pp_get(report, "pairs"), 0), "outcome"));
		json_object_put(report);
	}
}

TEST_HARNESS_MAIN
