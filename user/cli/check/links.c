// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "base/pci.h"
#include "base/wording.h"
#include "events.h"
#include "links.h"
#include "result_json.h"

static void put_state(const char *root, json_object *link, const char *key)
{
	struct pp_pci_link now = pp_pci_link(root, pp_get_text(link, "address"));
	json_object *state = pp_put_object(link, key);

	pp_put_text(state, "speed", now.speed.text);
	pp_put_number(state, "width", now.width);
	for (int i = 0; i < PP_AER_SEVERITIES; i++)
		pp_put_number(state, pp_aer_severities[i], now.errors[i]);
}

static bool has_link(json_object *links, const char *address)
{
	for (size_t i = 0; i < pp_length(links); i++)
		if (pp_text_is(pp_item(links, i), "address", address))
			return true;
	return false;
}

static void add_links(const char *root, json_object *links, json_object *devices)
{
	for (size_t i = 0; i < pp_length(devices); i++) {
		struct pp_text at;

		snprintf(at.text, sizeof(at.text), "%s",
			 pp_get_text(pp_item(devices, i), "address"));
		for (; *at.text && !has_link(links, at.text);
		     at = pp_pci_bridge_above(root, at.text)) {
			json_object *link = pp_push_object(links);

			pp_put_text(link, "address", at.text);
			put_state(root, link, "before");
		}
	}
}

void links_read_before(const char *root, json_object *report)
{
	json_object *links = pp_put_array(report, "links"), *machine = pp_get(report, "machine");

	add_links(root, links, pp_get(machine, "devices"));
	add_links(root, links, pp_get(machine, "peers"));
	add_links(root, links, pp_get(report, "load_peers"));
}

void links_read_after(const char *root, json_object *report)
{
	json_object *links = pp_get(report, "links");

	for (size_t i = 0; i < pp_length(links); i++)
		put_state(root, pp_item(links, i), "after");
}

static struct pp_phrase describe(json_object *state)
{
	struct pp_phrase phrase = { "unknown" };

	if (pp_get(state, "speed"))
		snprintf(phrase.text, sizeof(phrase.text), "%s x%" PRId64,
			 pp_get_text(state, "speed"), pp_get_number(state, "width"));
	return phrase;
}

static void judge_counters(json_object *link, struct pp_finding *finding)
{
	json_object *before = pp_get(link, "before"), *after = pp_get(link, "after");

	for (int i = 0; i < PP_AER_SEVERITIES; i++) {
		const char *severity = pp_aer_severities[i];

		if (!pp_get(before, severity) ||
		    pp_get_number(after, severity) <= pp_get_number(before, severity))
			continue;
		if (finding->verdict == PP_PASS)
			pp_found_fault(finding, PP_PCIE_ERROR,
				       "PCIe counted errors on the route during the run");
		pp_add_detail(finding, "the %s errors of %s went from %" PRId64 " to %" PRId64,
			      severity, pp_get_text(link, "address"),
			      pp_get_number(before, severity), pp_get_number(after, severity));
	}
}

json_object *links_judge(json_object *report)
{
	static const char *const keys[] = { "speed", "width", NULL };
	struct pp_result result = pp_result_of_run("links");
	json_object *links = pp_get(report, "links");

	for (size_t i = 0; i < pp_length(links); i++) {
		json_object *link = pp_item(links, i);
		json_object *before = pp_get(link, "before"), *after = pp_get(link, "after");

		/* No fault, since an idle link slows down to save power. */
		if (!pp_same_values(before, after, keys))
			pp_push_text(pp_get(report, "notes"), "the link of %s went from %s to %s",
				     pp_get_text(link, "address"), describe(before).text,
				     describe(after).text);
		if (!events_have_pcie_error(report, pp_get_text(link, "address")))
			judge_counters(link, &result.finding);
	}
	result.unlisted = true;
	return result.finding.verdict == PP_FAIL ? pp_check_report_result(&result) : NULL;
}

static void print_state(struct pp_page *page, json_object *state, int width)
{
	char text[256] = "";

	pp_append(text, sizeof(text), "%s", describe(state).text);
	for (int i = 0; i < PP_AER_SEVERITIES && pp_get(state, pp_aer_severities[i]); i++)
		pp_append(text, sizeof(text), "%s%" PRId64, i ? "/" : ", ",
			  pp_get_number(state, pp_aer_severities[i]));
	pp_print(page, "  %-*s", width, text);
}

void links_print(struct pp_page *page, json_object *report)
{
	json_object *links = pp_get(report, "links");

	if (!pp_length(links))
		return;
	pp_print(page, "Links, and their counts of correctable, non-fatal and fatal errors\n");
	pp_print_in(page, PP_BOLD, "%-12s  %-28s  %s\n", "function", "before", "after");
	for (size_t i = 0; i < pp_length(links); i++) {
		pp_print(page, "%-12s", pp_get_text(pp_item(links, i), "address"));
		print_state(page, pp_get(pp_item(links, i), "before"), 28);
		print_state(page, pp_get(pp_item(links, i), "after"), 0);
		pp_print(page, "\n");
	}
	pp_print(page, "\n");
}
