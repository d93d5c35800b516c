/* SPDX-License-Identifier: GPL-2.0 */
/* checkpatch: MACRO_ARG_REUSE, since a finding is a variable. */
#ifndef SELFTESTS_FINDINGS_H
#define SELFTESTS_FINDINGS_H

#define EXPECT_FAULT(finding, expected)                \
	do {                                           \
		EXPECT_EQ(PP_FAIL, (finding).verdict); \
		EXPECT_EQ((expected), (finding).kind); \
	} while (0)

#define EXPECT_NOTE(finding, words)                                 \
	do {                                                        \
		EXPECT_EQ(PP_SKIP, (finding).verdict);              \
		EXPECT_NE(NULL, strstr((finding).reason, (words))); \
	} while (0)

#endif
