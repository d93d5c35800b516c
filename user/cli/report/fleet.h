/* SPDX-License-Identifier: MIT */
/* The checks of many machines as one report, with a result for each machine. */
#ifndef PP_REPORT_FLEET_H
#define PP_REPORT_FLEET_H

#include "report/report.h"

/* What may set a failing machine apart. The first few have a column in the table. */
struct pp_trait {
	const char *key;
	const char *title;
};

#define PP_TRAIT_COLUMNS 4
/* Ends with an entry that has no key. */
extern const struct pp_trait pp_traits[];

/* Free it with json_object_put(). */
json_object *pp_fleet_create(void);
/* Only a digest of @check is kept, so that hundreds need not be in memory at once. */
void pp_fleet_add(json_object *fleet, json_object *check, const char *file);
void pp_fleet_add_unreadable(json_object *fleet, const char *file, const char *why);
void pp_fleet_finish(json_object *fleet);

extern const struct pp_schema pp_fleet_schema[];
void pp_fleet_text(struct pp_page *page, json_object *fleet);
void pp_fleet_summary(struct pp_page *page, json_object *fleet);
void pp_fleet_pictures(struct pp_page *page, json_object *fleet);

#endif
