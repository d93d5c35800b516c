/* SPDX-License-Identifier: MIT */
/* How the program ends. */
#ifndef PP_CLI_EXIT_H
#define PP_CLI_EXIT_H

#include "base/util.h"

enum pp_exit_status {
	PP_EXIT_PASS = 0,
	PP_EXIT_FAIL = 1,
	PP_EXIT_SETUP = 2,
	PP_EXIT_SKIP = 4,
};

/* Print one line on standard error. */
PP_PRINTF(1, 2) void complain(const char *format, ...);
/* The same, and then exit with PP_EXIT_SETUP. */
PP_PRINTF(1, 2) __attribute__((noreturn)) void die(const char *format, ...);

#endif
