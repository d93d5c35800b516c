// SPDX-License-Identifier: MIT
#include "base/util.h"
#include "stop.h"

/* timeout(1) and job launchers send one signal both to a process and to its group. */
#define SAME_SIGNAL_NS (PP_NS_PER_SECOND / 2)

volatile sig_atomic_t stopped_by;

/* The first signal ends the run after the case at hand. A second ends it at once. */
static void note_signal(int number)
{
	static uint64_t first;
	uint64_t now = pp_now_ns();

	if (!stopped_by) {
		stopped_by = number;
		first = now;
	} else if (now - first > SAME_SIGNAL_NS) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static bool under_nohup;

/* Before trace, which comes to ignore SIGHUP for a reason of its own. */
__attribute__((constructor)) static void note_nohup(void)
{
	struct sigaction hangup;

	under_nohup = !sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN;
}

static void catch_with(int flags)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = flags };

	sigfillset(&action.sa_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!under_nohup)
		sigaction(SIGHUP, &action, NULL);
}

void catch_stop_signals(void)
{
	catch_with(SA_RESTART);
}

void let_stop_signals_interrupt(void)
{
	catch_with(0);
}
