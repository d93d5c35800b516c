// SPDX-License-Identifier: GPL-2.0
/* What is known of each release of Intel's runtime. */
#include "harness/known.h"

#include "kselftest_harness.h"

TEST(known_fault_needs_its_release_and_its_case_and_still_fails)
{
	struct pp_result result = { .memory = "ipc", .style = "opaque-socket" };

	pp_found_fault(&result.finding, PP_FD_LEAK, "leak");
	pp_mark_known_fault(&result, "1.15.39122");
	EXPECT_EQ(NULL, result.known_fault);
	result.style = "opaque-driver";
	pp_mark_known_fault(&result, "1.15.39395");
	EXPECT_EQ(NULL, result.known_fault);
	pp_mark_known_fault(&result, "1.15.39122");
	EXPECT_NE(NULL, result.known_fault);
	EXPECT_EQ(PP_FAIL, result.finding.verdict);
}

TEST_HARNESS_MAIN
