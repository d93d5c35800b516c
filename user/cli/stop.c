// SPDX-License-Identifier: MIT
#include <signal.h>
#include <time.h>

#include "cli.h"

/* timeout(1) and job launchers send one signal both to a process and to its group. */
#define SAME_SIGNAL_MS 500

volatile sig_atomic_t stopped_by;

/* The first signal ends the run after the case at hand. A second ends it at once. */
static void note_signal(int number)
{
	static int64_t first_ms;
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (!stopped_by) {
		stopped_by = number;
		first_ms = now_ms;
	} else if (now_ms - first_ms > SAME_SIGNAL_MS) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void catch_stop_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART }, hangup;

	sigfillset(&action.sa_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Under nohup, the run goes on. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}
