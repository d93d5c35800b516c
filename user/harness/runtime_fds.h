/* SPDX-License-Identifier: MIT */
/* Did the runtime keep fds of memory that has been freed, or close some that were not its own? */
#ifndef PP_RUNTIME_FDS_H
#define PP_RUNTIME_FDS_H

#include "agenda.h"
#include "level_zero/fd_watch.h"

/* For an allocation that has been freed. @before is from when it was yet to be made. */
void pp_check_runtime_fds(const struct pp_matrix *matrix, const struct pp_source *source,
			  struct pp_runtime_fds before, struct pp_result *result);

/* After a wrong close no fd can be trusted, so @result becomes that fault, and ends the run. */
bool pp_blame_wrong_close(struct pp_result *result);

#endif
