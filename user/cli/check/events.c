// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/wording.h"
#include "events.h"
#include "judge/kernel_event.h"
#include "result_json.h"

/* Of ours, and as many of other devices, so that a noisy one crowds nothing out. */
#define MAX_LISTED 32
#define MAX_ATTACHED 8

static bool is_in(json_object *devices, const struct pp_kernel_event *event)
{
	for (size_t i = 0; i < pp_length(devices); i++)
		if (pp_kernel_event_is_of(event, pp_get_text(pp_item(devices, i), "address")))
			return true;
	return false;
}

static bool is_ours(json_object *report, const struct pp_kernel_event *event)
{
	json_object *machine = pp_get(report, "machine");

	return is_in(pp_get(machine, "devices"), event) || is_in(pp_get(machine, "peers"), event) ||
	       is_in(pp_get(report, "load_peers"), event) ||
	       (event->kind == PP_PCIE_ERROR && is_in(pp_get(report, "links"), event));
}

static bool add_if_room(json_object *events, json_object *event, size_t most)
{
	size_t alike = 0;

	for (size_t i = 0; i < pp_length(events); i++)
		alike += pp_same_value(pp_item(events, i), event, "ours") &&
			 pp_same_value(pp_item(events, i), event, "kind");
	if (alike < most)
		pp_push_shared(events, event);
	return alike < most;
}

json_object *events_take(json_object *report, json_object *waiting, const char *line,
			 uint64_t time_ns)
{
	json_object *log = pp_get(report, "kernel_log"), *running = pp_get(report, "running"),
		    *item;
	struct pp_kernel_event event;
	bool listed;

	if (!pp_kernel_event_parse(line, &event))
		return NULL;
	item = pp_new_object();
	pp_put_text(item, "kind", pp_kinds[event.kind].name);
	pp_put_text(item, "address", event.address.text);
	pp_put_flag(item, "ours", is_ours(report, &event));
	pp_put_text(item, "line", line);
	pp_put_number(item, "uptime_ns", pp_known(time_ns));
	pp_put_shared(item, "case", pp_get(running, "name"));
	pp_put_shared(item, "round", pp_get(running, "round"));

	pp_add_to(log, pp_get_flag(item, "ours") ? "ours" : "others", 1);
	add_if_room(waiting, item, MAX_LISTED);
	listed = add_if_room(pp_get(log, "events"), item, MAX_LISTED);
	json_object_put(item);
	return listed ? item : NULL;
}

static void blame(json_object *result, json_object *event)
{
	static const char *const deeds[PP_KIND_COUNT] = {
		[PP_IOMMU_FAULT] = "the IOMMU blocked an access by",
		[PP_PCIE_ERROR] = "PCIe reported an error on",
		[PP_GPU_RESET] = "the kernel reset the GPU at",
	};
	enum pp_kind kind = PP_IOMMU_FAULT;
	struct pp_finding finding;

	while (kind < PP_GPU_RESET && !pp_text_is(event, "kind", pp_kinds[kind].name))
		kind++;
	pp_found_fault(&finding, kind, "%s %s", deeds[kind], pp_get_text(event, "address"));
	if (pp_get_number(result, "size"))
		pp_add_detail(&finding, "the case saw: %s", pp_get_text(result, "reason"));
	pp_report_put_finding(result, &finding);
	pp_put_flag(result, "peer_to_peer", false);
}

static void attach(json_object *result, json_object *event)
{
	if (!add_if_room(pp_get(result, "events") ?: pp_put_array(result, "events"), event,
			 MAX_ATTACHED) ||
	    !pp_get_flag(event, "ours"))
		return;
	if (!pp_text_is(result, "verdict", "fail"))
		blame(result, event);
	pp_push_text(pp_get(result, "details"), "the kernel logged: %s",
		     pp_get_text(event, "line"));
}

void events_attach(json_object *waiting, json_object *result)
{
	for (size_t i = 0; i < pp_length(waiting);) {
		json_object *event = pp_item(waiting, i);

		if (pp_text_is(event, "case", pp_get_text(result, "name"))) {
			attach(result, event);
			json_object_array_del_idx(waiting, i, 1);
		} else {
			i++;
		}
	}
}

json_object *events_of_no_result(json_object *waiting)
{
	struct pp_result blank = pp_result_of_run("kernel-log");
	json_object *result = NULL;

	blank.unlisted = true;
	for (json_object *event; (event = pp_item(waiting, 0));
	     json_object_array_del_idx(waiting, 0, 1)) {
		bool is_first = !result;

		if (!pp_get_flag(event, "ours"))
			continue;
		result = result ?: pp_check_report_result(&blank);
		attach(result, event);
		if (is_first)
			pp_push_text(pp_get(result, "details"), "that came %s%s",
				     pp_get(event, "case") ? "during or after " :
							     "before the first case",
				     pp_get_text(event, "case"));
	}
	return result;
}

bool events_have_pcie_error(json_object *report, const char *address)
{
	json_object *events = pp_get(pp_get(report, "kernel_log"), "events");

	for (size_t i = 0; i < pp_length(events); i++)
		if (pp_text_is(pp_item(events, i), "kind", pp_kinds[PP_PCIE_ERROR].name) &&
		    pp_text_is(pp_item(events, i), "address", address))
			return true;
	return false;
}

void events_note_others(json_object *report)
{
	json_object *log = pp_get(report, "kernel_log"), *events = pp_get(log, "events");

	for (size_t i = 0; i < pp_length(events); i++) {
		if (pp_get_flag(pp_item(events, i), "ours"))
			continue;
		pp_push_text(pp_get(report, "notes"),
			     "the kernel logged %s of other devices, starting with: %s",
			     pp_counted(pp_max(pp_get_number(log, "others"), 1), "error", "errors")
				     .text,
			     pp_get_text(pp_item(events, i), "line"));
		return;
	}
}
