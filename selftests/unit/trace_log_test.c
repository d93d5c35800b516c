// SPDX-License-Identifier: GPL-2.0
/* What the tracer's log keeps when it is flooded, and who gets it. */
#include <poll.h>

#include "trace/reach.h"

#include "kselftest_harness.h"

#define FLOOD 5000

static struct pp_trace_log trace;

static void add(enum pp_verdict verdict, enum pp_kind kind, uint64_t pointer)
{
	struct pp_trace_record record = { .finding = { verdict, kind }, .pointer = pointer };

	pp_trace_log_add(&trace, &record);
}

static size_t listed(const struct pp_trace_list *list, enum pp_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < PP_TRACE_RECORDS; i++)
		count += list->records[i].whole && list->records[i].finding.kind == kind;
	return count;
}

TEST(repeats_take_one_record)
{
	for (int i = 0; i < FLOOD; i++)
		add(PP_FAIL, PP_OFFSET_WRONG, 4096);
	add(PP_FAIL, PP_OFFSET_WRONG, 8192);
	EXPECT_EQ(2, listed(&trace.findings, PP_OFFSET_WRONG));
	EXPECT_EQ(FLOOD - 1, trace.findings.tallies[0].repeats);
	EXPECT_EQ(FLOOD + 1, trace.counters[PP_COUNT_FINDINGS]);
}

TEST(flood_at_many_addresses_leaves_room_for_another_kind)
{
	for (uint64_t i = 0; i < FLOOD; i++)
		add(PP_FAIL, PP_OFFSET_WRONG, i * 4096);
	add(PP_FAIL, PP_FD_LEAK, 0);
	EXPECT_EQ(1, listed(&trace.findings, PP_FD_LEAK));
	EXPECT_EQ(FLOOD,
		  listed(&trace.findings, PP_OFFSET_WRONG) + trace.findings.tallies[0].unlisted);
}

TEST(notes_that_say_the_same_are_repeats_at_any_address)
{
	for (uint64_t i = 0; i < FLOOD; i++)
		add(PP_SKIP, PP_KIND_NONE, i * 4096);
	EXPECT_EQ(1, listed(&trace.notes, PP_KIND_NONE));
	EXPECT_EQ(FLOOD - 1, trace.notes.tallies[0].repeats);
	EXPECT_EQ(0, trace.counters[PP_COUNT_FINDINGS]);
}

TEST(doubt_ends_as_it_is_settled_and_stands_if_it_is_left)
{
	struct pp_trace_record record = { .finding = { PP_FAIL, PP_OFFSET_WRONG } };
	uint32_t doubts[4] = {};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(doubts); i++)
		pp_trace_doubt(&trace, &doubts[i / 2], &record);
	EXPECT_EQ(0, trace.counters[PP_COUNT_FINDINGS]);
	pp_trace_settle(&trace, &doubts[0], PP_PASS);
	pp_trace_settle(&trace, &doubts[1], PP_SKIP);
	pp_trace_settle(&trace, &doubts[2], PP_FAIL);
	pp_trace_settle(&trace, &doubts[2], PP_FAIL);
	EXPECT_EQ(2, trace.counters[PP_COUNT_NOTES]);
	EXPECT_EQ(2, trace.counters[PP_COUNT_FINDINGS]);
	pp_trace_close_doubts(&trace);
	EXPECT_EQ(4, trace.counters[PP_COUNT_FINDINGS]);
}

TEST(doubt_about_a_forerunner_is_a_note_if_other_handles_went_unopened)
{
	struct pp_trace_record record = { .finding = { PP_FAIL, PP_STALE_HANDLE } };

	for (trace.unopened_handles = 2; trace.unopened_handles; trace.unopened_handles--) {
		uint32_t doubt = 0;

		pp_trace_doubt(&trace, &doubt, &record);
		trace.doubts[doubt - 1].of_forerunner = true;
		pp_trace_close_doubts(&trace);
		EXPECT_EQ(trace.unopened_handles == 1, trace.counters[PP_COUNT_FINDINGS]);
	}
}

TEST(ledger_reuses_only_the_places_of_freed_memory_that_nobody_has_open)
{
	struct pp_trace_ledger *ledger = &trace.ledger;
	struct pp_ticket tickets[3];

	for (uint64_t i = 1; i < 3 * PP_TRACE_SHARES; i++) {
		struct pp_share *share = pp_ledger_add(ledger,
						       &(struct pp_share){ { i }, .inode = i });

		ASSERT_NE(NULL, share);
		if (i <= ARRAY_SIZE(tickets))
			tickets[i - 1] = share->ticket;
		share->holders = i == 2;
		if (i > 1)
			pp_ledger_free(ledger, share, (struct pp_site){}, i);
	}
	EXPECT_NE(NULL, pp_ledger_get(ledger, tickets[0]));
	EXPECT_NE(NULL, pp_ledger_next(ledger, 2, NULL));
	EXPECT_EQ(NULL, pp_ledger_get(ledger, tickets[2]));
}

TEST(program_arrives_as_often_as_it_was_awaited_however_many_there_are)
{
	char name[32];

	pp_trace_await(&trace, PP_STAGE_LOG, "tool");
	EXPECT_FALSE(pp_trace_arrive(&trace, PP_STAGE_LOG, "other"));
	EXPECT_FALSE(pp_trace_arrive(&trace, PP_STAGE_HOOKS, "tool"));
	for (int i = 0; i < 2 * PP_TRACE_PROGRAMS; i++) {
		snprintf(name, sizeof(name), "tool%d", i);
		pp_trace_await(&trace, PP_STAGE_LOG, name);
		ASSERT_TRUE(pp_trace_arrive(&trace, PP_STAGE_LOG, name));
		ASSERT_FALSE(pp_trace_arrive(&trace, PP_STAGE_LOG, name));
	}
	EXPECT_TRUE(pp_trace_arrive(&trace, PP_STAGE_LOG, "/usr/bin/tool"));
}

/* Does a child that cannot use /proc get the log, if byte @wrong of its key is wrong? */
static bool is_served(const struct pp_trace_owner *owner, int wrong)
{
	pid_t child = fork();
	int status;

	if (!child) {
		char *text = getenv("PEERPROBE_TRACE_LOG");

		if (!text)
			abort();
		text[1] = '?';
		if (wrong >= 0)
			strrchr(text, ',')[1 + wrong] = 'x';
		_exit(!pp_trace_log_open(&(struct pp_trace_route){}));
	}
	poll(&(struct pollfd){ owner->socket, POLLIN }, 1, -1);
	pp_trace_log_serve(owner);
	return waitpid(child, &status, 0) == child && !status;
}

TEST(socket_gives_the_log_only_for_the_key)
{
	struct pp_trace_owner owner;

	ASSERT_EQ(0, pp_trace_log_create(&owner));
	EXPECT_TRUE(is_served(&owner, -1));
	EXPECT_FALSE(is_served(&owner, 0));
	EXPECT_FALSE(is_served(&owner, PP_TRACE_KEY_SIZE - 2));
}

TEST_HARNESS_MAIN
