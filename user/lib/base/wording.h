/* SPDX-License-Identifier: MIT */
/* Pieces of messages. */
#ifndef PP_WORDING_H
#define PP_WORDING_H

#include "util.h"

/* Returned by value, so that several can stand in one printf(). */
struct pp_phrase {
	char text[96];
};

/* "1 process" or "2 processes". The words may go on, as in "case is" and "cases are". */
struct pp_phrase pp_counted(uint64_t count, const char *one, const char *many);

/* Whether @err, a negative errno, says that memory or file descriptors ran out. */
bool pp_is_exhaustion(int err);

/* As strerror(), of a negative errno. What ran out is named together with its limit. */
const char *pp_strerror(int err);

#endif
