// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/wording.h"
#include "report.h"

/* It holds for one merge, and the next may fill the gap. */
#define GAP_NOTE "ranks without a trace: "

static int compare_numbers(json_object *a, json_object *b, const char *key)
{
	return (pp_get_number(a, key) > pp_get_number(b, key)) -
	       (pp_get_number(a, key) < pp_get_number(b, key));
}

static const char *host_of(json_object *item)
{
	return pp_get_text(pp_get(item, "machine") ?: item, "host");
}

/* Of traces, or of the items of "ranks". */
static int compare_origins(const void *first, const void *second)
{
	json_object *a = *(json_object *const *)first, *b = *(json_object *const *)second;
	int order = compare_numbers(a, b, "rank") ?: strcmp(host_of(a), host_of(b));

	order = order ?: strcmp(pp_get_text(a, "date"), pp_get_text(b, "date"));
	return order ?: compare_numbers(a, b, "pid");
}

static void add_ranks(json_object *ranks, json_object *trace)
{
	static const char *const keys[] = { "rank", "pid", "date", "complete", "program_status" };
	static const char *const counts[] = { "judged", "imports", "mappings", "findings",
					      "unseen" };
	json_object *rank;

	if (pp_get(trace, "ranks")) {
		pp_push_all(ranks, pp_get(trace, "ranks"));
		return;
	}
	rank = pp_push_object(ranks);
	pp_put_text(rank, "host", host_of(trace));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pp_put_shared(rank, keys[i], pp_get(trace, keys[i]));
	pp_put_shared(rank, "kernel", pp_get(pp_get(trace, "machine"), "kernel"));
	pp_put_shared(rank, "runtime", pp_get(pp_get(trace, "machine"), "runtime"));
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		pp_put_shared(rank, counts[i], pp_get(pp_get(trace, "summary"), counts[i]));
}

static void add_counts(json_object *sums, json_object *summary)
{
	pp_for_each_key(entry, summary) {
		uint64_t sum = pp_get_number(sums, pp_key(entry));

		pp_put_number(sums, pp_key(entry),
			      pp_known(sum + pp_get_number(summary, pp_key(entry))));
	}
}

/* Ranks run one program, so most of them say the same. @seen counts the traces of each note. */
static void count_notes(json_object *seen, json_object *notes)
{
	for (size_t i = 0; i < pp_length(notes); i++) {
		const char *note = pp_as_text(pp_item(notes, i));

		if (strncmp(note, GAP_NOTE, strlen(GAP_NOTE)) != 0)
			pp_put_number(seen, note, pp_known(pp_get_number(seen, note) + 1));
	}
}

static void add_trace(json_object *merged, json_object *trace)
{
	json_object *machine = pp_get(merged, "machine"), *passed = pp_get(merged, "passed");

	add_ranks(pp_get(merged, "ranks"), trace);
	add_counts(pp_get(merged, "summary"), pp_get(trace, "summary"));
	pp_push_all(pp_get(merged, "findings"), pp_get(trace, "findings"));
	for (size_t i = 0; i < pp_length(pp_get(trace, "passed")); i++)
		if (pp_length(passed) < PP_TRACE_PASSES)
			pp_push_shared(passed, pp_item(pp_get(trace, "passed"), i));
	if (!pp_get_flag(trace, "complete"))
		pp_put_flag(merged, "complete", false);
	if (pp_get_flag(pp_get(trace, "machine"), "simulated"))
		pp_put_flag(machine, "simulated", true);
	if (!pp_get_number(merged, "program_status"))
		pp_put_shared(merged, "program_status", pp_get(trace, "program_status"));
}

static int check_ranks(json_object *merged)
{
	json_object *ranks = pp_get(merged, "ranks"), *notes = pp_get(merged, "notes");
	uint64_t next = 0, missing = 0, first_missing = 0;

	json_object_array_sort(ranks, compare_origins);
	for (size_t i = 0; i < pp_length(ranks); i++) {
		json_object *rank = pp_item(ranks, i), *after = pp_item(ranks, i + 1);
		uint64_t number = pp_get_number(rank, "rank");

		if (after && pp_get(rank, "pid") && !compare_origins(&rank, &after))
			return pp_fail(-EEXIST,
				       "the trace of rank %" PRIu64 " on %s is given twice; %s",
				       number, host_of(rank),
				       "leave out copies, and reports that were merged before");
		if (!pp_get(rank, "rank") || number < next)
			continue;
		first_missing = missing ? first_missing : next;
		missing += number - next;
		next = number + 1;
	}
	if (missing)
		pp_push_text(notes, GAP_NOTE "%" PRIu64 ", the first is rank %" PRIu64, missing,
			     first_missing);
	return 0;
}

/* The first trace stands for all in what is not added up. */
static json_object *start_from(json_object *first)
{
	json_object *merged = pp_new_object(), *machine;

	pp_for_each_key(entry, first)
		pp_put_shared(merged, pp_key(entry), pp_value(entry));
	machine = pp_put_object(merged, "machine");
	pp_for_each_key(entry, pp_get(first, "machine"))
		pp_put_shared(machine, pp_key(entry), pp_value(entry));
	pp_put_shared(merged, "rank", NULL);
	pp_put_shared(merged, "pid", NULL);
	pp_put_object(merged, "summary");
	pp_put_array(merged, "findings");
	pp_put_array(merged, "passed");
	pp_put_array(merged, "notes");
	return merged;
}

int pp_trace_merge(json_object *traces, json_object **merged)
{
	json_object *report, *notes;
	int err;

	json_object_array_sort(traces, compare_origins);
	report = start_from(pp_item(traces, 0));
	if (!pp_put_array(report, "ranks")) {
		json_object_put(report);
		return pp_no_memory();
	}

	notes = pp_new_object();
	for (size_t i = 0; i < pp_length(traces); i++) {
		add_trace(report, pp_item(traces, i));
		count_notes(notes, pp_get(pp_item(traces, i), "notes"));
	}
	pp_for_each_key(entry, notes)
		pp_push_text(pp_get(report, "notes"), "%s (in %s of %s)", pp_key(entry),
			     json_object_get_string(pp_value(entry)),
			     pp_counted(pp_length(traces), "trace", "traces").text);
	json_object_put(notes);

	err = check_ranks(report);
	if (err)
		json_object_put(report);
	else
		*merged = report;
	return err;
}
