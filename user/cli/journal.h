/* SPDX-License-Identifier: MIT */
/*
 * A file beside the report that has the run so far, for when the run never ends. Its format is in
 * report/replay.h. A journal that cannot be written is left empty, and the run goes on.
 */
#ifndef PP_CLI_JOURNAL_H
#define PP_CLI_JOURNAL_H

#include "output.h"

#define JOURNAL_SUFFIX ".journal"
/* Follows that, once a new run has begun. */
#define JOURNAL_OLD ".old"

/* All zeros is none. */
struct journal {
	char path[PATH_MAX + sizeof(JOURNAL_SUFFIX)];
	bool is_open;
	bool displaced_one;
	int fd;
};

/* Beside the first JSON file of @output, or else its first file. Without one, there is none. */
void journal_start(struct journal *journal, const struct output *output, json_object *report);

/* Start afresh from all of @report, so that a long run's journal stays small. */
void journal_restart(struct journal *journal, json_object *report);

void journal_add(struct journal *journal, const char *key, json_object *value);
/* Returns once all that was added would survive a loss of power. */
void journal_sync(struct journal *journal);

/* Once the report has been written. */
void journal_remove(struct journal *journal);
/* For a run that was refused: leave the directory as it was. */
void journal_withdraw(struct journal *journal);

#endif
