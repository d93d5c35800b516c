// SPDX-License-Identifier: MIT
#include <signal.h>
#include <unistd.h>

#include "progress.h"

#define CLEAR_LINE "\r\033[K"
#define LINE_INTERVAL_NS (UINT64_C(5) * PP_NS_PER_SECOND)

struct progress progress_start(const struct output *output)
{
	struct progress progress = { isatty(STDERR_FILENO), output_is_elsewhere(output) };

	/* A log whose reader has gone must not end the run. */
	if (progress.in_log)
		signal(SIGPIPE, SIG_IGN);
	return progress;
}

void progress_step(struct progress *progress, const char *name)
{
	progress->steps++;
	if (progress->on_terminal) {
		fprintf(stderr, CLEAR_LINE "%zu %.70s", progress->steps, name);
	} else if (progress->in_log && pp_now_ns() >= progress->next_line_ns) {
		fprintf(stderr, "peerprobe: at step %zu, %s\n", progress->steps, name);
		progress->next_line_ns = pp_now_ns() + LINE_INTERVAL_NS;
	}
}

void progress_end(const struct progress *progress)
{
	if (progress->on_terminal)
		fputs(CLEAR_LINE, stderr);
}
