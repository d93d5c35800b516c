// SPDX-License-Identifier: GPL-2.0
/* The tracer's remembered backtraces, against libc's. */
#include <execinfo.h>
#include <signal.h>

#include "trace/backtrace.h"

#include "../lib/bytes.h"
#include "kselftest_harness.h"

#define FRAME __attribute__((noinline))

static volatile int compared, wrong;

/* The first address of each is its own place in this function. */
FRAME static void compare(int unused)
{
	void *ours[PP_BACKTRACE_DEPTH], *libcs[PP_BACKTRACE_DEPTH + 2];
	int depth = pp_backtrace(ours), count = backtrace(libcs, PP_BACKTRACE_DEPTH + 2);
	/* A sanitizer adds a frame to libc's. */
	int skip = libcs[1] == __builtin_return_address(0) ? 0 : 1;

	count -= skip;
	wrong += depth != (count < PP_BACKTRACE_DEPTH ? count : PP_BACKTRACE_DEPTH) ||
		 !same_bytes(libcs + 1 + skip, ours + 1, (depth - 1) * sizeof(void *));
	compared++;
}

/* Each bit of @turns chooses one of two calls, whose frames have the same size. */
FRAME static void descend(unsigned int turns, int levels)
{
	static volatile int lefts, rights;

	if (!levels) {
		compare(0);
	} else if (turns & 1) {
		descend(turns >> 1, levels - 1);
		lefts++;
	} else {
		descend(turns >> 1, levels - 1);
		rights++;
	}
}

TEST(paths_of_equal_depth_are_told_apart)
{
	unsigned int seed = 1;

	for (int i = 0; i < 1000; i++)
		descend(rand_r(&seed), i % 50 ? 3 : 30);
	EXPECT_EQ(1000, compared);
	EXPECT_EQ(0, wrong);
}

TEST(path_through_a_signal_on_another_stack)
{
	static char stack[1 << 17];

	ASSERT_EQ(0, sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL));
	ASSERT_EQ(0, sigaction(SIGUSR1,
			       &(struct sigaction){ .sa_handler = compare, .sa_flags = SA_ONSTACK },
			       NULL));
	raise(SIGUSR1);
	raise(SIGUSR1);
	EXPECT_EQ(2, compared);
	EXPECT_EQ(0, wrong);
}

TEST_HARNESS_MAIN
