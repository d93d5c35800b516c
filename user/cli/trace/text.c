// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/wording.h"
#include "report.h"
#include "report/text.h"

#define RANKS_SHOWN 16

static bool is_set(json_object *rank, const char *key)
{
	return strcmp(key, "judged") ? pp_get_number(rank, key) : pp_trace_judged_any(rank);
}

/* The ranks in a merged trace of which @key is 0, or is not; neighbours as in "0-3". */
static void print_ranks(struct pp_page *page, json_object *ranks, const char *label,
			const char *key, bool set)
{
	size_t count = 0, shown = 0;

	for (size_t i = 0; i < pp_length(ranks); i++)
		count += is_set(pp_item(ranks, i), key) == set;
	if (!count)
		return;

	pp_print(page, "%s: %zu of %s", label, count,
		 pp_counted(pp_length(ranks), "trace", "traces").text);
	for (size_t i = 0; i < pp_length(ranks); i++) {
		uint64_t first = pp_get_number(pp_item(ranks, i), "rank"), last = first;

		if (is_set(pp_item(ranks, i), key) != set || !pp_get(pp_item(ranks, i), "rank"))
			continue;
		if (shown == RANKS_SHOWN && !page->style.verbose) {
			pp_print(page, " and more");
			break;
		}
		while (i + 1 < pp_length(ranks) && is_set(pp_item(ranks, i + 1), key) == set &&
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

/* Returns whether that explains why nothing was registered. */
static bool print_unable_nics(struct pp_page *page, json_object *report)
{
	json_object *nics = pp_get(pp_get(report, "machine"), "peers");
	size_t unable = 0;

	for (size_t i = 0; i < pp_length(nics); i++) {
		json_object *nic = pp_item(nics, i);

		if (!pp_get(nic, "takes_dmabufs") || pp_get_flag(nic, "takes_dmabufs"))
			continue;
		pp_print(page, "The program asked whether %s takes dma-bufs: %s\n",
			 pp_get_text(nic, "name"), "that NIC lacks dma-buf support.");
		unable++;
	}
	if (unable)
		pp_print(page, "remedy: use a NIC whose driver has it; %s\n",
			 "'peerprobe doctor' says which do");
	return unable && unable == pp_length(nics);
}

static void print_blind_spots(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *unseen = pp_get(report, "blind_spots");

	pp_print(page, "It saw %s and %s in %s Level Zero. It cannot see:\n",
		 counted(summary, "allocations", "allocation", "allocations").text,
		 counted(summary, "exports", "export", "exports").text,
		 counted(summary, "processes", "process that uses", "processes that use").text);
	for (size_t i = 0; i < pp_length(unseen); i++)
		pp_print(page, "  - %s\n", pp_as_text(pp_item(unseen, i)));
}

static void print_other_counts(struct pp_page *page, json_object *summary)
{
	static const struct {
		const char *key, *one, *many;
	} counts[] = {
		{ "transfers", "work request", "work requests" },
		{ "imports", "import", "imports" },
		{ "mappings", "CPU mapping", "CPU mappings" },
	};
	size_t shown = 0;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (pp_get_number(summary, counts[i].key))
			pp_print(page, "%s%s", shown++ ? ", " : "Judged ",
				 counted(summary, counts[i].key, counts[i].one, counts[i].many)
					 .text);
	if (shown)
		pp_print(page, ".\n");
	if (pp_get_number(summary, "refused"))
		pp_print(page, "NICs refused %s.\n",
			 counted(summary, "refused", "registration", "registrations").text);
}

void pp_trace_summary(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *ranks = pp_get(report, "ranks");
	int64_t findings = pp_get_number(summary, "findings");
	bool is_blank = !pp_trace_judged_any(summary) && !findings;

	if (is_blank)
		pp_print_in(page, PP_YELLOW, "No registration was judged, so this is no pass.\n");
	if (is_blank ? !print_unable_nics(page, report) : page->style.verbose)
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
	print_other_counts(page, summary);
	pp_print_in(page, findings ? PP_RED : PP_BOLD,
		    "registrations: %" PRId64 " judged (%" PRId64 " by content), %" PRId64
		    " undecided; findings: %" PRId64 "\n",
		    pp_get_number(summary, "judged"), pp_get_number(summary, "confirmed"),
		    pp_get_number(summary, "undecided"), findings);
}

static void print_passes(struct pp_page *page, json_object *report)
{
	uint64_t unlisted = pp_get_number(pp_get(report, "summary"), "passed");
	json_object *passes = pp_get(report, "passed");

	for (size_t i = 0; i < pp_length(passes); i++) {
		json_object *pass = pp_item(passes, i);
		uint64_t times = pp_get_number(pass, "times");

		pp_print_in(page, PP_GREEN, "pass");
		pp_print(page, "  %s from %s, pid %" PRId64 ": offset 0x%" PRIx64,
			 pp_get_text(pass, "call"), pp_get_text(pass, "library"),
			 pp_get_number(pass, "pid"), pp_get_number(pass, "claimed_offset"));
		pp_text_allocation(page, ", ", pass);
		if (times > 1)
			pp_print(page, ", %" PRIu64 " times", times);
		pp_print(page, "\n");
		unlisted -= pp_min(unlisted, times);
	}
	if (unlisted)
		pp_print(page, "      and %" PRIu64 " more; at most %d different ones are listed\n",
			 unlisted, PP_TRACE_PASSES);
}

void pp_trace_text(struct pp_page *page, json_object *report)
{
	/* A finding is to be pasted into a bug report, with the machine. */
	if (pp_length(pp_get(report, "findings")) || page->style.verbose) {
		pp_text_machine(page, "", report);
		pp_print(page, "\n");
	}
	if (page->style.verbose)
		print_passes(page, report);
	pp_text_failures(page, pp_get(report, "findings"));
	pp_text_notes(page, "", report);
	pp_trace_summary(page, report);
}
