// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "cases.h"

json_object *pp_add_case(json_object *cases, const char *name, const char *verdict,
			 const char *format, ...)
{
	json_object *item = pp_push_object(cases);
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	pp_put_text(item, "name", name);
	pp_put_text(item, "verdict", verdict);
	pp_put_text(item, "reason", reason);
	return item;
}

/* Pointers, pids and ranks vary between runs, so a finding is named by its kind and call. */
void pp_add_finding_cases(json_object *cases, json_object *findings)
{
	json_object *counts = pp_new_object();

	for (size_t i = 0; i < pp_length(findings); i++) {
		json_object *finding = pp_item(findings, i), *item = pp_push_object(cases);
		char name[160];
		int64_t count;

		snprintf(name, sizeof(name), "%.60s%s%.60s", pp_get_text(finding, "kind"),
			 pp_get(finding, "call") ? "/" : "", pp_get_text(finding, "call"));
		count = pp_get_number(counts, name) + 1;
		pp_put_number(counts, name, pp_known(count));
		if (count > 1)
			pp_append(name, sizeof(name), "/%" PRId64, count);

		pp_for_each_key(entry, finding)
			pp_put_shared(item, pp_key(entry), pp_value(entry));
		pp_put_text(item, "name", name);
		pp_put_flag(item, "repeat", count > 1);
	}
	json_object_put(counts);
}

json_object *pp_report_cases(const struct pp_report_ops *ops, json_object *report)
{
	json_object *cases = pp_new_array();

	pp_push_all(cases, pp_get(report, "results"));
	if (ops->cases)
		ops->cases(cases, report);
	return cases;
}
