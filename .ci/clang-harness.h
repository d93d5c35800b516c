/* SPDX-License-Identifier: GPL-2.0 */
/* For clang-tidy, which would explore the harness's own runner for seconds in every test. */
#include "kselftest_harness.h"

#undef TEST_HARNESS_MAIN
#define TEST_HARNESS_MAIN
