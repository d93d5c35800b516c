// SPDX-License-Identifier: MIT
#include "base/parse.h"
#include "base/wording.h"
#include "evidence.h"
#include "text.h"

#define INDENT "      "
/* One broken table fails hundreds of cases in the same way. */
#define FAILURES_SHOWN_PER_KIND 3

static void print_gpu(struct pp_page *page, const char *prefix, json_object *gpu)
{
	pp_print(page, "%s%-8s%s  ", prefix, pp_get_flag(gpu, "foreign") ? "Device" : "GPU",
		 pp_get_text(gpu, "name"));
	if (!pp_text_is(gpu, "address", pp_get_text(gpu, "name")))
		pp_print(page, "%s  ", pp_get_text(gpu, "address"));
	pp_print(page, "%s, driver %s\n", pp_get_text(gpu, "model"), pp_get_text(gpu, "driver"));
}

static void print_nic(struct pp_page *page, const char *prefix, json_object *nic)
{
	pp_print(page, "%sNIC     %s", prefix, pp_get_text(nic, "name"));
	if (pp_get(nic, "address"))
		pp_print(page, "  %s, driver %s", pp_get_text(nic, "address"),
			 pp_get_text(nic, "driver"));
	if (pp_get(nic, "firmware"))
		pp_print(page, ", firmware %s", pp_get_text(nic, "firmware"));
	pp_print(page, "\n");
}

/* Only the module can ask the kernel for a route, and only to a device. */
static void print_peer(struct pp_page *page, const char *prefix, json_object *peer, bool has_goal)
{
	pp_print(page, "%sPeer    %s  ", prefix, pp_get_text(peer, "name"));
	if (!pp_text_is(peer, "address", pp_get_text(peer, "name")))
		pp_print(page, "%s  ", pp_get_text(peer, "address"));
	pp_print(page, "%s", pp_get_text(peer, "driver"));
	if (pp_get(peer, "distance"))
		pp_print(page, ", distance %" PRId64, pp_get_number(peer, "distance"));
	else if (has_goal && !pp_text_is(peer, "witness", "accounting"))
		pp_print(page, ", no route");
	pp_print(page, " (%s)\n", pp_get_text(peer, "chosen_because"));
}

void pp_text_machine(struct pp_page *page, const char *prefix, json_object *report)
{
	json_object *machine = pp_get(report, "machine");
	json_object *gpus = pp_get(machine, "devices"), *peers = pp_get(machine, "peers");
	bool is_trace = pp_text_is(report, "command", "trace");

	pp_print(page, "%sSystem  Linux%s%s", prefix, pp_get(machine, "kernel") ? " " : "",
		 pp_get_text(machine, "kernel"));
	if (pp_get(machine, "runtime"))
		pp_print(page, ", Level Zero %s", pp_get_text(machine, "runtime"));
	if (pp_get(machine, "loader") && is_trace)
		pp_print(page, ", loader %s", pp_get_text(machine, "loader"));
	if (pp_get(machine, "iommu"))
		pp_print(page, ", IOMMU %s", pp_get_text(machine, "iommu"));
	if (pp_get_flag(machine, "simulated"))
		pp_print_in(page, PP_YELLOW, " (simulated)");
	pp_print(page, "\n");

	for (size_t i = 0; i < pp_length(gpus); i++)
		print_gpu(page, prefix, pp_item(gpus, i));
	for (size_t i = 0; i < pp_length(peers); i++) {
		if (is_trace)
			print_nic(page, prefix, pp_item(peers, i));
		else
			print_peer(page, prefix, pp_item(peers, i),
				   pp_length(gpus) || !pp_text_is(report, "command", "check"));
	}
	if (pp_get(report, "seed"))
		pp_print(page, "%sSeed    %" PRId64 "\n", prefix, pp_get_number(report, "seed"));
}

void pp_text_notes(struct pp_page *page, const char *prefix, json_object *report)
{
	json_object *notes = pp_get(report, "notes");

	for (size_t i = 0; i < pp_length(notes); i++)
		pp_print(page, "%snote  %s\n", prefix, pp_as_text(pp_item(notes, i)));
	if (!pp_get_flag(report, "complete"))
		pp_print_in(page, PP_YELLOW, "%snote  the run was stopped, and is incomplete\n",
			    prefix);
}

static void print_rounds(struct pp_page *page, const char *prefix, json_object *item)
{
	json_object *rounds = pp_get(item, "rounds");
	uint64_t failed = pp_get_number(rounds, "failed");

	if (failed)
		pp_print(page,
			 "%sit failed in %" PRIu64 " of %" PRIu64
			 " rounds, and this was round %" PRId64 "\n",
			 prefix, failed,
			 failed + pp_get_number(rounds, "passed") +
				 pp_get_number(rounds, "skipped"),
			 pp_get_number(item, "round"));
}

void pp_text_explanation(struct pp_page *page, const char *prefix, json_object *item)
{
	json_object *details = pp_get(item, "details");

	pp_print(page, "%s%s\n", prefix, pp_get_text(item, "reason"));
	for (size_t i = 0; i < pp_length(details); i++)
		pp_print(page, "%s%s\n", prefix, pp_as_text(pp_item(details, i)));
	print_rounds(page, prefix, item);
	if (pp_get(item, "remedy"))
		pp_print(page, "%sremedy: %s\n", prefix, pp_get_text(item, "remedy"));
	if (pp_get(item, "rerun"))
		pp_print(page, "%srepeat: %s\n", prefix, pp_get_text(item, "rerun"));
	pp_text_evidence(page, prefix, item);
}

void pp_text_origin(struct pp_page *page, const char *prefix, json_object *finding)
{
	if (!pp_get(finding, "call"))
		return;
	pp_print(page, "%sin %s", prefix, pp_get_text(finding, "call"));
	if (pp_get(finding, "library"))
		pp_print(page, " from %s", pp_get_text(finding, "library"));
	pp_print(page, ", on %s", pp_get_text(finding, "host"));
	if (pp_get(finding, "rank"))
		pp_print(page, ", rank %" PRId64, pp_get_number(finding, "rank"));
	pp_print(page, ", pid %" PRId64 "\n", pp_get_number(finding, "pid"));
}

void pp_text_allocation(struct pp_page *page, const char *prefix, json_object *item)
{
	if (pp_get_number(item, "size"))
		pp_print(page, "%s%s memory, %s", prefix, pp_get_text(item, "memory"),
			 pp_size_text(pp_get_number(item, "size")).text);
	if (pp_get(item, "pointer"))
		pp_print(page, " at %s", pp_get_text(item, "pointer"));
}

static void print_failure(struct pp_page *page, json_object *item)
{
	pp_print_in(page, PP_RED, "FAIL  %s", pp_get_text(item, "kind"));
	pp_text_allocation(page, "   ", item);
	pp_print(page, "\n");
	if (pp_get(item, "name"))
		pp_print(page, INDENT "case %s\n", pp_get_text(item, "name"));
	pp_text_origin(page, INDENT, item);
	pp_text_explanation(page, INDENT, item);
	pp_print(page, "\n");
}

/* The same kind from another call or library is another bug, so the first of each is shown. */
static void print_kind(struct pp_page *page, json_object *group)
{
	size_t count = pp_length(group), shown = 0;
	json_object *origins = pp_new_object();

	for (size_t i = 0; i < count; i++) {
		json_object *item = pp_item(group, i);
		char origin[256];

		snprintf(origin, sizeof(origin), "%s %s", pp_get_text(item, "call"),
			 pp_get_text(item, "library"));
		if (!page->style.verbose && i >= FAILURES_SHOWN_PER_KIND && pp_get(origins, origin))
			continue;
		pp_put_flag(origins, origin, true);
		print_failure(page, item);
		shown++;
	}
	json_object_put(origins);
	if (shown < count)
		pp_print(page, INDENT "and %zu more of kind %s; --verbose shows all\n\n",
			 count - shown, pp_get_text(pp_item(group, 0), "kind"));
}

void pp_text_groups(struct pp_page *page, json_object *items, enum pp_outcome outcome,
		    const char *key, void (*print)(struct pp_page *page, json_object *group))
{
	json_object *groups = pp_new_object();

	for (size_t i = 0; i < pp_length(items); i++) {
		json_object *item = pp_item(items, i), *group;
		const char *value = pp_get_text(item, key);

		if (pp_outcome_of(item) != outcome)
			continue;
		group = pp_get(groups, value) ?: pp_put_array(groups, value);
		pp_push_shared(group, item);
	}
	pp_for_each_key(entry, groups)
		print(page, pp_value(entry));
	json_object_put(groups);
}

void pp_text_failures(struct pp_page *page, json_object *items)
{
	pp_text_groups(page, items, PP_FAILED, "kind", print_kind);
}

struct pp_totals_text pp_totals_text(struct pp_totals totals)
{
	struct pp_totals_text line = {};

	pp_append(line.text, sizeof(line.text), "%zu passed, %zu failed, %zu skipped",
		  totals.passed, totals.failed, totals.skipped);
	if (totals.xfailed)
		pp_append(line.text, sizeof(line.text), ", %zu failed as expected", totals.xfailed);
	if (totals.xpassed)
		pp_append(line.text, sizeof(line.text), "; %s expected to fail",
			  pp_counted(totals.xpassed, "pass was", "passes were").text);
	return line;
}
