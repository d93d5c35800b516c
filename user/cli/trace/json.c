// SPDX-License-Identifier: MIT
/* Turn a trace's log into its report. */
#include <string.h>
#include <unistd.h>

#include "cli/machine.h"
#include "report.h"
#include "report/cases.h"
#include "report/schema.h"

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
	"exports other than zeMemGetAllocProperties() and zeMemGetIpcHandle(), without --confirm",
	"setuid programs, other hosts, and children that clear LD_PRELOAD or outlive the program",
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

static void add_finding(json_object *report, const struct pp_trace_record *record)
{
	json_object *item = pp_push_object(pp_get(report, "findings"));
	const char *evidence = record->proved ? "content" : "derived";

	pp_report_put_finding(item, &record->finding);
	pp_put_number(item, "claimed_offset", record->claimed_offset);
	pp_put_number(item, "true_offset", record->true_offset);
	pp_put_text(item, "offset_evidence", record->true_offset.known ? evidence : NULL);
	pp_put_text(item, "engine", pp_engine_names[record->engine]);
	pp_put_text(item, "placement", pp_placement_names[record->placement]);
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

static bool same_note(const struct pp_trace_record *a, const struct pp_trace_record *b)
{
	return !strncmp(a->finding.reason, b->finding.reason, sizeof(a->finding.reason)) &&
	       !strncmp(a->call, b->call, sizeof(a->call)) &&
	       !strncmp(a->library, b->library, sizeof(a->library));
}

/* One line for all notes that say the same. */
static void add_notes(json_object *report, const struct pp_trace_log *log)
{
	size_t count = pp_min(log->counters[PP_COUNT_NOTES], PP_TRACE_RECORDS);
	bool counted[PP_TRACE_RECORDS] = {};
	struct pp_trace_record note;

	for (size_t i = 0; i < count; i++) {
		char where[256] = "";
		size_t times = 0;

		if (counted[i] || !take_record(&log->notes[i], &note))
			continue;
		for (size_t j = i; j < count; j++) {
			if (same_note(&note, &log->notes[j])) {
				counted[j] = true;
				times++;
			}
		}
		pp_append(where, sizeof(where), "%s%s%s at %#" PRIx64, note.call,
			  *note.library ? " from " : "", note.library, note.pointer);
		if (times > 1)
			pp_append(where, sizeof(where), " and %zu more", times - 1);
		pp_push_text(pp_get(report, "notes"), "%s: %s", where, note.finding.reason);
	}
}

json_object *pp_trace_report(const struct pp_trace_log *log, char *const *program, int status)
{
	json_object *report = pp_report_create("trace"), *list = pp_put_array(report, "program");
	json_object *summary = pp_put_object(report, "summary");
	struct pp_trace_record record;

	for (; *program; program++)
		pp_push_text(list, "%s", *program);
	pp_put_number(report, "program_status", pp_known(status));
	pp_put_number(report, "pid", pp_known(getpid()));
	pp_put_number(report, "rank", pp_trace_rank());
	for (size_t i = 0; i < PP_COUNTERS; i++)
		pp_put_number(summary, counter_names[i], pp_known(log->counters[i]));

	pp_put_array(report, "findings");
	for (size_t i = 0; i < pp_min(log->counters[PP_COUNT_FINDINGS], PP_TRACE_RECORDS); i++)
		if (take_record(&log->findings[i], &record))
			add_finding(report, &record);
	if (log->counters[PP_COUNT_FINDINGS] > PP_TRACE_RECORDS)
		pp_push_text(pp_get(report, "notes"), "only the first %d findings were kept",
			     PP_TRACE_RECORDS);
	add_notes(report, log);

	list = pp_put_array(report, "blind_spots");
	for (size_t i = 0; i < ARRAY_SIZE(blind_spots); i++)
		pp_push_text(list, "%s", blind_spots[i]);
	return report;
}

static const struct pp_schema summary_keys[] = {
	{ "judged", json_type_int, true },
	{ "findings", json_type_int, true },
	{},
};

const struct pp_schema pp_trace_schema[] = {
	{ "findings", json_type_array, true, .keys = pp_result_schema },
	{ "summary", json_type_object, true, .keys = summary_keys },
	{ "ranks", json_type_array },
	{},
};

void pp_trace_cases(json_object *cases, json_object *report)
{
	int64_t judged = pp_get_number(pp_get(report, "summary"), "judged");
	int64_t status = pp_get_number(report, "program_status");
	const char *verdict = judged ? "pass" : "skip";
	json_object *findings = pp_get(report, "findings");

	pp_add_case(cases, "judged", verdict, "registrations judged: %" PRId64, judged);
	pp_add_finding_cases(cases, findings);
	/* A process can die between counting a finding and writing it. */
	if (pp_get_number(pp_get(report, "summary"), "findings") && !pp_length(findings))
		pp_add_case(
			cases, "findings", "fail",
			"findings were counted, but none was recorded; a process may have died first");
	if (status)
		pp_add_case(cases, "program", "fail", "the program ended with status %" PRId64,
			    status);
}
