/* SPDX-License-Identifier: MIT */
/*
 * A journal is a series of JSON objects, one to a line. The first has this key, and a "report".
 * Each of the others has one of these:
 *
 *   "running"  the case that has begun
 *   "result"   a result, which replaces any of that name
 *   "event"    something that the kernel logged
 */
#ifndef PP_REPLAY_H
#define PP_REPLAY_H

#include "json.h"

#define PP_JOURNAL_KEY "journal"

/* Apply one of the later objects to the first one's report. */
void pp_replay(json_object *report, json_object *record);

#endif
