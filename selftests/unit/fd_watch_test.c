// SPDX-License-Identifier: GPL-2.0
/* A runtime that leaks fds, caches them, or closes ours. */
#include "fake_peer.h"
#include "findings.h"
#include "harness/matrix.h"
#include "level_zero/fd_watch.h"

#include "kselftest_harness.h"

static struct {
	int kept; /* how many more exports keep an fd */
	unsigned int spared; /* exports between two that do */
	int victim; /* that a free closes, or 0 */
	bool reuses_number;
} runtime;

static struct tally {
	unsigned int verdicts[PP_SKIP + 1];
	struct pp_result last;
	bool complete;
} seen;

static int locate(struct pp_buffer *buffer, uint64_t position, struct peerprobe_location *location)
{
	static unsigned int exports;

	pp_fd_watch_enter("zeMemGetAllocProperties");
	if (!(exports++ % (runtime.spared + 1)) && runtime.kept-- > 0)
		memfd_create("kept", 0);
	pp_fd_watch_leave("zeMemGetAllocProperties");
	return fake_locate(buffer, position, location);
}

static void release(struct pp_buffer *buffer)
{
	pp_fd_watch_enter("zeMemFree");
	if (runtime.victim)
		close(runtime.victim);
	if (runtime.reuses_number)
		memfd_create("reused", 0);
	pp_fd_watch_leave("zeMemFree");
	fake_free(buffer);
}

static bool count(void *unused, const struct pp_result *result)
{
	seen.verdicts[result->finding.verdict]++;
	seen.last = *result;
	return true;
}

static void check(const char *glob)
{
	struct pp_source source = *fake_source(pp_source_named("host/export"));
	struct pp_source_ops ops = *source.ops;
	struct pp_route route = fake_route(WITH_TABLE);
	struct pp_plan plan = {};
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { count } };

	ops.locate = locate;
	ops.free = release;
	source.ops = &ops;
	seen = (struct tally){};
	if (pp_plan_add_case(&plan, glob) || pp_plan_complete(&plan))
		abort();
	pp_fd_watch_start();
	seen.complete = pp_matrix_run(&matrix, &source);
	peerprobe_peer_close(route.peer);
	free(plan.cases.globs);
}

TEST(sound_runtime_has_a_case_only_by_name)
{
	check("host/export/4K");
	EXPECT_STREQ("host/export/4K/mmap", seen.last.name);
	check("*/4K/fds");
	EXPECT_EQ(1, seen.verdicts[PP_PASS]);
	EXPECT_STREQ("in 4 calls, the runtime closed only its own fds, and kept none",
		     seen.last.finding.reason);
}

TEST(fd_that_every_export_keeps_is_a_leak_of_that_call)
{
	runtime.kept = 1000;
	check("*/4K/dynamic/+0/read");
	EXPECT_STREQ("host/export/4K/fds", seen.last.name);
	EXPECT_FAULT(seen.last.finding, PP_FD_LEAK);
	EXPECT_STREQ("zeMemGetAllocProperties opened the most of them",
		     seen.last.finding.details[0]);
	EXPECT_TRUE(seen.last.unlisted && seen.complete);
}

TEST(leak_need_not_come_every_time)
{
	runtime.kept = 1000;
	runtime.spared = 2;
	check("*/4K/fds");
	EXPECT_FAULT(seen.last.finding, PP_FD_LEAK);
}

TEST(watch_that_is_full_passes_nothing)
{
	while (dup(STDERR_FILENO) < 300)
		;
	check("*/4K/fds");
	EXPECT_NOTE(seen.last.finding, "is in use");
}

TEST(cache_that_fills_is_no_leak)
{
	runtime.kept = 12;
	check("*/dynamic/+0/read");
	EXPECT_EQ(0, seen.verdicts[PP_FAIL]);
	EXPECT_EQ(4, seen.verdicts[PP_PASS]);
}

TEST(closing_ours_is_one_failure_and_the_last)
{
	for (int reuses = 0; reuses <= 1; reuses++) {
		char reason[128];

		runtime.victim = dup(STDERR_FILENO);
		runtime.reuses_number = reuses;
		check("*/dynamic/+0/read");
		snprintf(reason, sizeof(reason), "zeMemFree closed fd %d, which was not %s",
			 runtime.victim, "the runtime's own");
		EXPECT_FAULT(seen.last.finding, PP_FD_WRONG_CLOSE);
		EXPECT_STREQ(reason, seen.last.finding.reason);
		EXPECT_EQ(1, seen.verdicts[PP_FAIL]);
		EXPECT_FALSE(seen.complete);
	}
}

static void call(int to_close, int *opened)
{
	pp_fd_watch_enter("zeMemFree");
	close(to_close);
	if (opened)
		*opened = memfd_create("its own", 0);
	pp_fd_watch_leave("zeMemFree");
}

TEST(fd_is_whoevers_opened_it)
{
	int theirs[100], ours;

	pp_fd_watch_start();
	for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
		call(-1, &theirs[i]);
	EXPECT_EQ(ARRAY_SIZE(theirs), pp_fd_watch_count().count);
	ours = memfd_create("ours", 0);
	for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
		call(theirs[i], NULL);
	EXPECT_EQ(0, pp_fd_watch_count().count);
	EXPECT_EQ(0, pp_fd_watch_check());
	call(ours, NULL);
	EXPECT_EQ(-EBADFD, pp_fd_watch_check());
}

TEST_HARNESS_MAIN
