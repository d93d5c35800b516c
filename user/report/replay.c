// SPDX-License-Identifier: MIT
#include "replay.h"

static void put_result(json_object *report, json_object *result)
{
	json_object *results = pp_get(report, "results"), *running = pp_get(report, "running");
	size_t place = pp_length(results);

	/* Only a soak has a second result for a name. */
	if (pp_get(result, "round") || !pp_get_number(result, "size"))
		for (place = 0; place < pp_length(results); place++)
			if (pp_same_value(pp_item(results, place), result, "name"))
				break;
	pp_set_item(results, place, result);
	if (pp_same_value(running, result, "name"))
		pp_put_flag(running, "ended", true);
}

void pp_replay(json_object *report, json_object *record)
{
	json_object *events = pp_get(pp_get(report, "kernel_log"), "events");

	if (json_object_is_type(pp_get(record, "running"), json_type_object))
		pp_put_shared(report, "running", pp_get(record, "running"));
	if (pp_get(record, "result"))
		put_result(report, pp_get(record, "result"));
	if (pp_get(record, "event"))
		pp_push_shared(events, pp_get(record, "event"));
}
