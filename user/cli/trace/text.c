// SPDX-License-Identifier: MIT
#include "base/wording.h"
#include "report.h"
#include "report/text.h"

#define RANKS_SHOWN 16

/* The ranks in a merged trace of which @key is 0, or is not; neighbours as in "0-3". */
static void print_ranks(struct pp_page *page, json_object *ranks, const char *label,
			const char *key, bool set)
{
	size_t count = 0, shown = 0;

	for (size_t i = 0; i < pp_length(ranks); i++)
		count += !!pp_get_number(pp_item(ranks, i), key) == set;
	if (!count)
		return;

	pp_print(page, "%s: %zu of %s", label, count,
		 pp_counted(pp_length(ranks), "trace", "traces").text);
	for (size_t i = 0; i < pp_length(ranks); i++) {
		uint64_t first = pp_get_number(pp_item(ranks, i), "rank"), last = first;

		if (!!pp_get_number(pp_item(ranks, i), key) != set ||
		    !pp_get(pp_item(ranks, i), "rank"))
			continue;
		if (shown == RANKS_SHOWN && !page->style.verbose) {
			pp_print(page, " and more");
			break;
		}
		while (i + 1 < pp_length(ranks) &&
		       !!pp_get_number(pp_item(ranks, i + 1), key) == set &&
		       pp_get_number(pp_item(ranks, i + 1), "rank") - last <= 1)
			last = pp_get_number(pp_item(ranks, ++i), "rank");
		pp_print(page, "%s%" PRIu64, shown++ ? ", " : ", rank ", first);
		if (last > first)
			pp_print(page, "-%" PRIu64, last);
	}
	pp_print(page, "\n");
}

static struct pp_phrase counted(json_object *summary, const char *key, const char *one,
				const char *many)
{
	return pp_counted(pp_get_number(summary, key), one, many);
}

static void print_blind_spots(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *unseen = pp_get(report, "blind_spots");

	pp_print_in(page, PP_YELLOW, "No registration was judged, so this is no pass.\n");
	pp_print(page, "It saw %s and %s in %s Level Zero. It cannot see:\n",
		 counted(summary, "allocations", "allocation", "allocations").text,
		 counted(summary, "exports", "export", "exports").text,
		 counted(summary, "processes", "process that uses", "processes that use").text);
	for (size_t i = 0; i < pp_length(unseen); i++)
		pp_print(page, "  - %s\n", pp_as_text(pp_item(unseen, i)));
}

void pp_trace_summary(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *ranks = pp_get(report, "ranks");
	int64_t findings = pp_get_number(summary, "findings");
	int64_t judged = pp_get_number(summary, "judged");

	if (!judged)
		print_blind_spots(page, report);
	if (pp_get_number(summary, "unseen"))
		pp_print_in(page, PP_YELLOW, "%s went unseen, so this is no pass.\n",
			    counted(summary, "unseen", "process", "processes").text);
	if (pp_get_number(summary, "confirmed") > pp_get_number(summary, "peer_to_peer"))
		pp_print(page, "note  only %s confirmed by DMA in VRAM; %s\n",
			 counted(summary, "peer_to_peer", "registration was", "registrations were")
				 .text,
			 "any other was read by the CPU, or lay in system memory");
	if (pp_get_number(report, "program_status"))
		pp_print(page, "The program ended with status %" PRId64 ".\n",
			 pp_get_number(report, "program_status"));
	print_ranks(page, ranks, "With findings", "findings", true);
	print_ranks(page, ranks, "Without findings", "findings", false);
	print_ranks(page, ranks, "Nothing judged", "judged", false);
	print_ranks(page, ranks, "With unseen processes", "unseen", true);
	print_ranks(page, ranks, "The program failed", "program_status", true);
	print_ranks(page, ranks, "Stopped", "complete", false);
	pp_print_in(page, findings ? PP_RED : PP_BOLD,
		    "registrations: %" PRId64 " judged (%" PRId64 " by content), %" PRId64
		    " undecided; findings: %" PRId64 "\n",
		    judged, pp_get_number(summary, "confirmed"),
		    pp_get_number(summary, "undecided"), findings);
}

void pp_trace_text(struct pp_page *page, json_object *report)
{
	pp_text_failures(page, pp_get(report, "findings"));
	pp_text_notes(page, "", report);
	pp_trace_summary(page, report);
}
