/* SPDX-License-Identifier: GPL-2.0 */
/* Additions to kselftest_harness.h, which comes first. */
#ifndef SELFTESTS_PROGRAM_H
#define SELFTESTS_PROGRAM_H

#include <time.h>

#include "bytes.h"

/* An emulated kernel with every checker on is some twenty times slower than a stock one. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 120

/* The harness exits with 0 even if every case skipped. Its children's statuses are left alone. */
static void exit_as_skipped(int status, void *harness)
{
	if (status == KSFT_PASS && getpid() == (intptr_t)harness &&
	    ksft_get_xskip_cnt() == ksft_test_num()) {
		fflush(NULL);
		_exit(KSFT_SKIP);
	}
}

static void __attribute__((constructor)) watch_exit(void)
{
	on_exit(exit_as_skipped, (void *)(intptr_t)getpid());
}

/* Skips the program before it starts, if @missing, an expression, is a reason and not NULL. */
#define PROGRAM_NEEDS(missing)                                     \
	static void __attribute__((constructor)) check_needs(void) \
	{                                                          \
		const char *reason = missing;                      \
		if (reason) {                                      \
			ksft_print_header();                       \
			ksft_exit_skip("%s\n", reason);            \
		}                                                  \
	}                                                          \
	static void check_needs(void)

/* For what the kernel does from a workqueue, or after a grace period. */
#define EXPECT_SOON(expected, expression)                                       \
	do {                                                                    \
		for (int i_ = 0; i_ < 1000 && (expression) != (expected); i_++) \
			usleep(10000);                                          \
		EXPECT_EQ(expected, expression);                                \
	} while (0)

static inline long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static inline void ignore_signal(int number)
{
}

/* Makes system calls fail with EINTR, if they can be interrupted. 0 ends it. */
static inline void interrupt_every(unsigned int ms)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore_signal }, NULL);
	ualarm(ms * 1000, ms * 1000);
}

#endif
