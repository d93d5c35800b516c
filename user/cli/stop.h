/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_STOP_H
#define PP_CLI_STOP_H

#include <signal.h>

/* From now on, Ctrl-C and its like only ask for a stop, so that a report can still be written. */
void catch_stop_signals(void);
/* The same, but a system call that is waiting then fails with EINTR. */
void let_stop_signals_interrupt(void);
/* The signal that asked for it, or 0. */
extern volatile sig_atomic_t stopped_by;

#endif
