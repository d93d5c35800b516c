// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since a blind spot is a whole sentence. */
/* Turn a trace's log into its report. */
#include <string.h>
#include <unistd.h>

#include "base/rank.h"
#include "base/wording.h"
#include "cli/machine.h"
#include "report.h"
#include "report/cases.h"
#include "report/schema.h"
#include "unseen.h"

static const char *const counter_names[PP_COUNTERS] = {
	[PP_COUNT_PROCESSES] = "processes", [PP_COUNT_ALLOCATIONS] = "allocations",
	[PP_COUNT_EXPORTS] = "exports",	    [PP_COUNT_JUDGED] = "judged",
	[PP_COUNT_CONFIRMED] = "confirmed", [PP_COUNT_PEER_TO_PEER] = "peer_to_peer",
	[PP_COUNT_UNDECIDED] = "undecided", [PP_COUNT_FINDINGS] = "findings",
	[PP_COUNT_NOTES] = "notes",
};

static const char *const memory_names[] = {
	[PEERPROBE_MEMORY_UNKNOWN] = "unknown",
	[PEERPROBE_MEMORY_HOST] = "host",
	[PEERPROBE_MEMORY_DEVICE] = "device",
	[PEERPROBE_MEMORY_SHARED] = "shared",
};

static const char *const blind_spots[] = {
	"verbs called through dlsym() on libibverbs itself, or linked statically",
	"mlx5dv_devx_umem_reg_ex(), and NICs that are not driven by libibverbs, such as Slingshot",
	"registrations whose iova is not the pointer, as with zero-based addressing",
	"memory from OpenCL or another API than Level Zero",
	("without --confirm, exports other than zeMemGetAllocProperties() and zeMemGetIpcHandle(), "
	 "such as zeIntelMemGetHandleForAddressRange()"),
	"programs that another host or a daemon starts, or that begin after this one has ended",
};

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

/* The traced program could write anywhere in the log, so trust none of it. */
static bool take_record(const struct pp_trace_record *slot, struct pp_trace_record *record)
{
	struct pp_finding *finding = &record->finding;

	if (!__atomic_load_n(&slot->whole, __ATOMIC_ACQUIRE))
		return false;
	*record = *slot;
	TERMINATE(record->remedy);
	TERMINATE(record->call);
	TERMINATE(record->library);
	TERMINATE(finding->reason);
	for (size_t i = 0; i < PP_MAX_DETAILS; i++)
		TERMINATE(finding->details[i]);
	finding->remedy = *record->remedy ? record->remedy : NULL;
	return finding->kind < PP_KIND_COUNT && finding->verdict <= PP_SKIP &&
	       finding->detail_count <= PP_MAX_DETAILS &&
	       record->memory < ARRAY_SIZE(memory_names) && record->placement <= PP_PLACEMENT_MIXED;
}

static void add_finding(json_object *report, const struct pp_trace_record *record,
			struct pp_trace_tally tally)
{
	json_object *item = pp_push_object(pp_get(report, "findings"));
	const char *evidence = record->proved ? "content" : "derived";

	pp_report_put_finding(item, &record->finding);
	if (tally.repeats)
		pp_push_text(pp_get(item, "details"), "this happened %" PRIu64 " times",
			     tally.repeats + 1);
	if (tally.unlisted)
		pp_push_text(pp_get(item, "details"), "%s of this kind and call %s",
			     pp_counted(tally.unlisted, "more finding", "more findings").text,
			     "found no room in the log");
	pp_put_number(item, "times", pp_known(tally.repeats + 1));
	pp_put_number(item, "unlisted", pp_known(tally.unlisted));
	pp_put_number(item, "claimed_offset", record->claimed_offset);
	pp_put_number(item, "true_offset", record->true_offset);
	pp_put_text(item, "offset_evidence", record->true_offset.known ? evidence : NULL);
	pp_put_text(item, "engine", pp_engine_names[record->engine]);
	pp_put_text(item, "placement", pp_placement_names[record->placement]);
	pp_put_text(item, "placement_evidence",
		    record->placement ? (record->by_table ? "table" : "accounting") : NULL);
	pp_put_number(item, "length", record->length);
	pp_put_number(item, "dmabuf_size", record->dmabuf_size);
	pp_put_text(item, "memory", memory_names[record->memory]);
	pp_put_number(item, "size", pp_known(record->size));
	pp_put_address(item, "pointer", record->pointer);
	pp_put_text(item, "call", record->call);
	pp_put_text(item, "library", record->library);
	pp_put_text(item, "host", pp_get_text(pp_get(report, "machine"), "host"));
	pp_put_number(item, "pid", pp_known(record->pid));
	pp_put_number(item, "rank", record->rank);
}

static void add_note(json_object *report, const struct pp_trace_record *note,
		     struct pp_trace_tally tally)
{
	const struct pp_finding *finding = &note->finding;
	char text[1024] = "";

	pp_append(text, sizeof(text), "%s%s%s at %#" PRIx64, note->call,
		  *note->library ? " from " : "", note->library, note->pointer);
	if (tally.repeats)
		pp_append(text, sizeof(text), " and %" PRIu64 " more", tally.repeats);
	if (finding->kind == PP_KIND_NONE)
		pp_append(text, sizeof(text), ": %s", finding->reason);
	else
		pp_append(text, sizeof(text), ": %s: %s; %s", pp_kinds[finding->kind].name,
			  finding->reason, finding->remedy ?: pp_kinds[finding->kind].remedy);
	pp_push_text(pp_get(report, "notes"), "%s", text);
}

/* @add each record of @list. Returns how many of the @total these do not stand for. */
static uint64_t add_records(json_object *report, const struct pp_trace_list *list, uint64_t total,
			    void (*add)(json_object *report, const struct pp_trace_record *record,
					struct pp_trace_tally tally))
{
	struct pp_trace_record record;

	for (size_t i = 0; i < PP_TRACE_RECORDS && list->tallies[i].key; i++) {
		struct pp_trace_tally tally = list->tallies[i];

		if (take_record(&list->records[i], &record)) {
			add(report, &record, tally);
			total -= pp_min(total, tally.repeats + 1);
		}
	}
	return total;
}

static void note_unlisted(json_object *report, uint64_t count, const char *one, const char *many)
{
	if (count)
		pp_push_text(pp_get(report, "notes"), "%s counted, but not listed",
			     pp_counted(count, one, many).text);
}

json_object *pp_trace_report(const struct pp_trace_owner *owner, char *const *program, int status)
{
	json_object *report = pp_report_create("trace"), *list = pp_put_array(report, "program");
	json_object *summary = pp_put_object(report, "summary");
	const struct pp_trace_log *log = owner->log;

	for (; *program; program++)
		pp_push_text(list, "%s", *program);
	pp_put_number(report, "program_status", pp_known(status));
	pp_put_number(report, "pid", pp_known(getpid()));
	pp_put_number(report, "rank", pp_rank());
	pp_put_number(summary, "unseen", pp_known(unseen_count(owner, pp_get(report, "notes"))));
	for (size_t i = 0; i < PP_COUNTERS; i++)
		pp_put_number(summary, counter_names[i], pp_known(log->counters[i]));

	pp_put_array(report, "findings");
	note_unlisted(report,
		      add_records(report, &log->findings, pp_get_number(summary, "findings"),
				  add_finding),
		      "finding is", "findings are");
	note_unlisted(report,
		      add_records(report, &log->notes, pp_get_number(summary, "notes"), add_note),
		      "note is", "notes are");

	list = pp_put_array(report, "blind_spots");
	for (size_t i = 0; i < ARRAY_SIZE(blind_spots); i++)
		pp_push_text(list, "%s", blind_spots[i]);
	return report;
}

static const struct pp_schema summary_keys[] = {
	{ "judged", json_type_int, true },
	{ "findings", json_type_int, true },
	{ "unseen", json_type_int },
	{ "processes", json_type_int },
	{ "allocations", json_type_int },
	{ "exports", json_type_int },
	{ "confirmed", json_type_int },
	{ "peer_to_peer", json_type_int },
	{ "undecided", json_type_int },
	{ "notes", json_type_int },
	{},
};

static const struct pp_schema rank_keys[] = {
	{ "rank", json_type_int },	   { "pid", json_type_int },
	{ "judged", json_type_int },	   { "findings", json_type_int },
	{ "unseen", json_type_int },	   { "program_status", json_type_int },
	{ "complete", json_type_boolean }, {},
};

const struct pp_schema pp_trace_schema[] = {
	{ "findings", json_type_array, true, .keys = pp_result_schema },
	{ "summary", json_type_object, true, .keys = summary_keys },
	{ "ranks", json_type_array, .keys = rank_keys },
	{ "program_status", json_type_int },
	{ "rank", json_type_int },
	{ "pid", json_type_int },
	{},
};

bool pp_trace_is_conclusive(json_object *summary)
{
	return pp_get_number(summary, "judged") && !pp_get_number(summary, "unseen");
}

void pp_trace_cases(json_object *cases, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *findings = pp_get(report, "findings");
	int64_t status = pp_get_number(report, "program_status");
	const char *verdict = pp_trace_is_conclusive(summary) ? "pass" : "skip";
	char unseen[64] = "";

	if (pp_get_number(summary, "unseen"))
		pp_append(unseen, sizeof(unseen), ", but %s went unseen",
			  pp_counted(pp_get_number(summary, "unseen"), "process", "processes")
				  .text);
	pp_add_case(cases, "judged", verdict, "registrations judged: %" PRId64 "%s",
		    pp_get_number(summary, "judged"), unseen);
	pp_add_finding_cases(cases, findings);
	/* A process can die between counting a finding and writing it. */
	if (pp_get_number(summary, "findings") && !pp_length(findings))
		pp_add_case(
			cases, "findings", "fail",
			"findings were counted, but none was recorded; a process may have died first");
	if (status)
		pp_add_case(cases, "program", "fail", "the program ended with status %" PRId64,
			    status);
}
