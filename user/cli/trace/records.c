// SPDX-License-Identifier: MIT
/* The log's records, as items of a report. */
#include <stdio.h>
#include <string.h>

#include "base/wording.h"
#include "devices.h"
#include "records.h"
#include "report/report.h"
#include "symbols.h"

struct writer {
	json_object *report;
	const struct pp_trace_log *log;
	struct symbols symbols;
};

static const char *const memory_names[] = {
	[PEERPROBE_MEMORY_UNKNOWN] = "unknown",
	[PEERPROBE_MEMORY_HOST] = "host",
	[PEERPROBE_MEMORY_DEVICE] = "device",
	[PEERPROBE_MEMORY_SHARED] = "shared",
};

static const char *const step_names[PP_STEPS] = {
	[PP_STEP_ALLOCATED] = "allocated",   [PP_STEP_EXPORTED] = "exported",
	[PP_STEP_IMPORTED] = "imported",     [PP_STEP_MAPPED] = "mapped",
	[PP_STEP_REGISTERED] = "registered", [PP_STEP_WRITTEN] = "written",
	[PP_STEP_FREED] = "freed",
};

/* The traced program could write anywhere in the log, so trust none of it. */
static bool take_record(const struct pp_trace_record *slot, struct pp_trace_record *record)
{
	struct pp_finding *finding = &record->finding;

	if (!__atomic_load_n(&slot->whole, __ATOMIC_ACQUIRE))
		return false;
	*record = *slot;
	pp_trace_terminate_texts(record);
	finding->remedy = *record->remedy ? record->remedy : NULL;
	return finding->kind < PP_KIND_COUNT && finding->verdict <= PP_SKIP &&
	       finding->detail_count <= PP_MAX_DETAILS &&
	       record->memory < ARRAY_SIZE(memory_names) &&
	       record->placement <= PP_PLACEMENT_MIXED && record->engine < PP_ENGINE_COUNT;
}

/* What findings and passes have in common. */
static void put_use(const struct writer *writer, json_object *item,
		    const struct pp_trace_record *record, struct pp_trace_tally tally)
{
	const char *evidence = record->proved ? "content" : "derived";
	char iova[24] = "";

	pp_put_number(item, "times", pp_known(tally.repeats + 1));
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
	pp_put_text(item, "host", pp_get_text(pp_get(writer->report, "machine"), "host"));
	pp_put_number(item, "pid", pp_known(record->pid));
	pp_put_number(item, "rank", record->rank);
	pp_put_number(item, "fd", record->fd);
	if (record->iova.known)
		snprintf(iova, sizeof(iova), "0x%" PRIx64, record->iova.value);
	pp_put_text(item, "iova", iova);
	devices_put_names(item, writer->log, record);
}

static void put_site(struct writer *writer, json_object *item, uint32_t stack)
{
	static const char *const keys[] = { "library_path", "build_id", "backtrace" };
	json_object *site = symbols_describe(&writer->symbols, stack);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pp_put_shared(item, keys[i], pp_get(site, keys[i]));
}

static void put_history(struct writer *writer, json_object *steps, const struct pp_history *history)
{
	for (size_t i = 0; i < PP_STEPS; i++) {
		const struct pp_site *site = &history->steps[i];
		json_object *step;

		if (!site->pid)
			continue;
		step = pp_push_object(steps);
		pp_put_text(step, "step", step_names[i]);
		pp_put_shared(step, "call",
			      pp_get(symbols_describe(&writer->symbols, site->stack), "call"));
		pp_put_number(step, "pid", pp_known(site->pid));
		put_site(writer, step, site->stack);
	}
}

static void add_finding(struct writer *writer, const struct pp_trace_record *record,
			struct pp_trace_tally tally)
{
	json_object *item = pp_push_object(pp_get(writer->report, "findings"));

	pp_report_put_finding(item, &record->finding);
	if (tally.repeats)
		pp_push_text(pp_get(item, "details"), "this happened %" PRIu64 " times",
			     tally.repeats + 1);
	if (tally.unlisted)
		pp_push_text(pp_get(item, "details"), "%s of this kind and call %s",
			     pp_counted(tally.unlisted, "more finding", "more findings").text,
			     "found no room in the log");
	pp_put_number(item, "unlisted", pp_known(tally.unlisted));
	put_use(writer, item, record, tally);
	pp_put_number(item, "errno", (struct pp_optional){ record->error, record->error });
	pp_put_text(item, "error", record->error ? strerror(record->error) : NULL);
	put_site(writer, item, record->stack);
	put_history(writer, pp_put_array(item, "history"), &record->history);
}

static void add_pass(struct writer *writer, const struct pp_trace_record *record,
		     struct pp_trace_tally tally)
{
	put_use(writer, pp_push_object(pp_get(writer->report, "passed")), record, tally);
}

static void add_note(struct writer *writer, const struct pp_trace_record *note,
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
	pp_push_text(pp_get(writer->report, "notes"), "%s", text);
}

/* @add each record of @list. Returns how many of the summary's @key these do not stand for. */
static uint64_t add_records(struct writer *writer, const struct pp_trace_list *list,
			    const char *key,
			    void (*add)(struct writer *writer, const struct pp_trace_record *record,
					struct pp_trace_tally tally))
{
	uint64_t total = pp_get_number(pp_get(writer->report, "summary"), key);
	struct pp_trace_record record;

	for (size_t i = 0; i < PP_TRACE_RECORDS && list->tallies[i].key; i++) {
		struct pp_trace_tally tally = list->tallies[i];

		if (take_record(&list->records[i], &record)) {
			add(writer, &record, tally);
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

void records_put(json_object *report, const struct pp_trace_log *log)
{
	struct writer writer = { report, log };

	symbols_init(&writer.symbols, &log->sites);
	pp_put_array(report, "findings");
	pp_put_array(report, "passed");
	note_unlisted(report, add_records(&writer, &log->findings, "findings", add_finding),
		      "finding is", "findings are");
	note_unlisted(report, add_records(&writer, &log->notes, "notes", add_note), "note is",
		      "notes are");
	add_records(&writer, &log->passes, "passed", add_pass);
	symbols_fini(&writer.symbols);
}
