/* SPDX-License-Identifier: MIT */
/*
 * A report is its JSON document. Every other format is drawn from that alone, so
 * a saved run can show all that a live one does. Documentation/reports.rst has the keys.
 */
#ifndef PP_REPORT_H
#define PP_REPORT_H

#include "json.h"
#include "page.h"

#define PP_REPORT_FORMAT 1
/* As the name in a schema. */
#define PP_EVERY_KEY "*"

/* A key on which a verdict or a picture rests. A value of a wrong type would read as 0 or "". */
struct pp_schema {
	const char *name; /* NULL ends a list of these */
	json_type type;
	bool required;
	bool unique_names; /* each object in the list has a "name" of its own */
	const struct pp_schema *keys; /* of the object, or of each object in the list */
};

/**
 * struct pp_report_ops - what sets one command's reports apart from the others
 * @schema: The keys that a saved report is checked for, beyond those that every report has.
 * @cases: Optional. Add the verdicts that are not in "results" to the array; see cases.h.
 * @text: Print the whole report for a person.
 * @html: Optional. The page has the text format in it, unless there is a @html.summary.
 * @html.summary: Print the lines that head the page, as plain text.
 * @html.pictures: Print tables or drawings, as markup.
 * @html.findings: The page ends with each failure and skip in full.
 */
struct pp_report_ops {
	const struct pp_schema *schema;
	void (*cases)(json_object *cases, json_object *report);
	void (*text)(struct pp_page *page, json_object *report);
	struct {
		void (*summary)(struct pp_page *page, json_object *report);
		void (*pictures)(struct pp_page *page, json_object *report);
		bool findings;
	} html;
};

/* The keys that every result and finding has. */
void pp_report_put_finding(json_object *item, const struct pp_finding *finding);

/* A verdict, and whether a failure was "expected". */
enum pp_outcome {
	PP_PASSED,
	PP_FAILED,
	PP_SKIPPED,
	PP_XFAILED,
	PP_XPASSED,
};

enum pp_outcome pp_outcome_of(json_object *result);

struct pp_totals {
	size_t passed;
	size_t failed;
	size_t skipped;
	size_t xfailed;
	size_t xpassed; /* these are among the passed too */
};

static inline size_t pp_totals_count(struct pp_totals totals)
{
	return totals.passed + totals.failed + totals.skipped + totals.xfailed;
}

void pp_totals_add(struct pp_totals *totals, json_object *result);
struct pp_totals pp_totals_of(json_object *results);

#endif
