// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "base/wording.h"
#include "coverage.h"
#include "events.h"
#include "expect.h"
#include "judge/audit.h"
#include "pairs.h"
#include "rerun.h"
#include "result_json.h"
#include "soak.h"
#include "summary.h"

#define MAX_NUMA_NODES 1024

static void note_long_segments(json_object *report, json_object *peer)
{
	json_object *results = pp_get(report, "results");
	const char *name = pp_get_text(peer, "name");
	uint64_t longest = 0;

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_text_is(pp_item(results, i), "peer", name))
			longest = pp_max(longest,
					 pp_get_number(pp_item(results, i), "longest_segment"));

	if (pp_get_number(peer, "max_segment") == PP_DEFAULT_MAX_SEGMENT &&
	    longest > PP_DEFAULT_MAX_SEGMENT)
		pp_push_text(
			pp_get(report, "notes"),
			"segments of up to %s exceed PCI's default limit of 64 KiB; this is no fault, because the driver of %s sets no limit of its own",
			pp_size_text(longest).text, name);
}

static void note_numa_nodes(json_object *report)
{
	json_object *results = pp_get(report, "results");
	bool seen[MAX_NUMA_NODES] = {};
	char nodes[128] = "";

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_get(pp_item(results, i), "numa_node"))
			seen[pp_get_number(pp_item(results, i), "numa_node") % MAX_NUMA_NODES] =
				true;
	for (int node = 0; node < MAX_NUMA_NODES; node++)
		if (seen[node])
			pp_append(nodes, sizeof(nodes), "%s%d", *nodes ? ", " : "", node);
	if (*nodes)
		pp_push_text(pp_get(report, "notes"), "system memory lay on NUMA node %s", nodes);
}

static void note_missing_placement(json_object *report)
{
	json_object *results = pp_get(report, "results"), *summary = pp_get(report, "summary");

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *result = pp_item(results, i);

		if (!pp_text_is(result, "verdict", "pass") || !pp_get(result, "direction") ||
		    !pp_text_is(result, "memory", "device") || pp_get(result, "placement"))
			continue;
		pp_push_text(pp_get(report, "notes"), "%s, so %s; the module can see it",
			     "the GPU's driver does not say where its memory lies",
			     "no pass there counts as peer-to-peer");
		pp_put_text(summary, "cause",
			    "the bytes were right, but nothing saw where they lay");
		return;
	}
}

/* Only one thing is ever noted so. */
static void repeat_first_note(json_object *report)
{
	json_object *results = pp_get(report, "results"), *note = NULL;

	for (size_t i = 0; !note && i < pp_length(results); i++)
		note = pp_get(pp_item(results, i), "note");
	if (note)
		pp_push_shared(pp_get(report, "notes"), note);
}

static size_t count_with(json_object *results, const char *key)
{
	size_t count = 0;

	for (size_t i = 0; i < pp_length(results); i++)
		count += pp_get_flag(pp_item(results, i), key);
	return count;
}

static void add_gate(json_object *report)
{
	size_t count = count_with(pp_get(report, "results"), "peer_to_peer");
	struct pp_result gate = pp_result_of_run("require/p2p");
	json_object *item;

	if (count)
		snprintf(gate.finding.reason, sizeof(gate.finding.reason),
			 "a device moved the right bytes in VRAM, in %s",
			 pp_counted(count, "case", "cases").text);
	else
		gate.finding = (struct pp_finding){ PP_FAIL, PP_NO_PEER_TO_PEER };
	item = pp_check_report_result(&gate);
	if (!count) {
		pp_put_shared(item, "reason", pp_get(pp_get(report, "summary"), "cause"));
		rerun_put(report, item, NULL, 0);
	}
	expect_apply(pp_get(report, "expectations"), item);
	pp_push_shared(pp_get(report, "results"), item);
	json_object_put(item);
}

static void summarise(json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *results = pp_get(report, "results");
	struct pp_totals totals = pp_totals_of(results);
	size_t peer_to_peer = count_with(results, "peer_to_peer"), known = 0;

	for (size_t i = 0; i < pp_length(results); i++)
		known += pp_get(pp_item(results, i), "known_fault") &&
			 pp_outcome_of(pp_item(results, i)) == PP_FAILED;
	pp_put_number(summary, "passed", pp_known(totals.passed));
	pp_put_number(summary, "failed", pp_known(totals.failed));
	pp_put_number(summary, "known_faults", pp_known(known));
	pp_put_number(summary, "expected_failures", pp_known(totals.xfailed));
	pp_put_number(summary, "unexpected_passes", pp_known(totals.xpassed));
	pp_put_number(summary, "skipped", pp_known(totals.skipped));
	pp_put_number(summary, "peer_to_peer", pp_known(peer_to_peer));
	if (peer_to_peer)
		json_object_object_del(summary, "cause");
}

void pp_check_report_finish(json_object *report)
{
	json_object *peers = pp_get(pp_get(report, "machine"), "peers");

	for (size_t i = 0; i < pp_length(peers); i++)
		note_long_segments(report, pp_item(peers, i));
	note_numa_nodes(report);
	note_missing_placement(report);
	repeat_first_note(report);
	events_note_others(report);
	soak_note_skips(report);
	pp_pairs_finish(report);
	coverage_finish(report);
	if (pp_get(report, "required"))
		add_gate(report);
	if (pp_get_flag(report, "complete"))
		expect_note_unused(pp_get(report, "expectations"), pp_get(report, "notes"));
	summarise(report);
}

json_object *pp_check_report_bad_end(json_object *report, const struct pp_finding *finding)
{
	json_object *running = pp_get(report, "running"), *item;
	const char *name = pp_get_text(running, "name");
	struct pp_result end = pp_result_of_run("run");

	end.finding = *finding;
	item = pp_check_report_result(&end);
	if (!running)
		return item;
	pp_put_text(item, "case", name);
	pp_push_text(pp_get(item, "details"), "the %s %s, which began at %s",
		     pp_get_flag(running, "ended") ? "last case to end was" : "case at hand was",
		     name, pp_get_text(running, "start"));
	if (pp_get(running, "round"))
		pp_push_text(pp_get(item, "details"), "that was in round %" PRId64,
			     pp_get_number(running, "round"));
	rerun_put(report, item, name, pp_get_number(running, "seed"));
	return item;
}

void pp_check_report_recover(json_object *report)
{
	json_object *events = pp_get(pp_get(report, "kernel_log"), "events");
	json_object *running = pp_get(report, "running"), *end;
	struct pp_finding finding;

	pp_found_fault(&finding, PP_UNFINISHED, "the run never ended; its journal stops %s%s",
		       !running			     ? "before the first case" :
		       pp_get_flag(running, "ended") ? "after " :
						       "in ",
		       pp_get_text(running, "name"));
	end = pp_check_report_bad_end(report, &finding);
	for (size_t i = 0; i < pp_length(events); i++) {
		json_object *event = pp_item(events, i);

		if (pp_get_flag(event, "ours") && pp_same_value(event, end, "case"))
			pp_push_text(pp_get(end, "details"), "the kernel logged: %s",
				     pp_get_text(event, "line"));
	}
	if (!pp_has_item_named(pp_get(report, "results"), "run"))
		pp_push_shared(pp_get(report, "results"), end);
	json_object_put(end);
	pp_check_report_finish(report);
}
