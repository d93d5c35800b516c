// SPDX-License-Identifier: MIT
#include <signal.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/wording.h"
#include "progress.h"

#define CLEAR_LINE "\r\033[K"
#define LINE_INTERVAL_NS (UINT64_C(5) * PP_NS_PER_SECOND)

struct progress progress_start(const struct output *output)
{
	struct progress progress = { isatty(STDERR_FILENO), output_is_elsewhere(output),
				     .start_ns = pp_now_ns() };

	/* A log whose reader has gone must not end the run. */
	if (progress.in_log)
		signal(SIGPIPE, SIG_IGN);
	return progress;
}

void progress_measure(struct progress *progress, double share, uint64_t bytes)
{
	progress->share = share < 1 ? share : 1;
	progress->bytes = bytes;
}

static struct pp_phrase estimate(const struct progress *progress)
{
	double elapsed_ns = (double)pp_max(pp_now_ns() - progress->start_ns, 1);
	struct pp_phrase phrase = {};

	if (progress->share > 0)
		snprintf(phrase.text, sizeof(phrase.text), ": %.0f%%, %.2f GB/s, %s left",
			 100 * progress->share, (double)progress->bytes / elapsed_ns,
			 pp_clock_text((uint64_t)(elapsed_ns * (1 / progress->share - 1))).text);
	return phrase;
}

void progress_show(struct progress *progress, const char *name)
{
	if (progress->on_terminal) {
		fprintf(stderr, CLEAR_LINE "%zu %.*s%s", progress->steps,
			progress->share > 0 ? 36 : 70, name, estimate(progress).text);
	} else if (progress->in_log && (progress->steps || progress->share > 0) &&
		   pp_now_ns() >= progress->next_line_ns) {
		fprintf(stderr, "peerprobe: at step %zu, %s%s\n", progress->steps, name,
			estimate(progress).text);
		progress->next_line_ns = pp_now_ns() + LINE_INTERVAL_NS;
	}
}

void progress_step(struct progress *progress, const char *name)
{
	progress->steps++;
	progress_show(progress, name);
}

void progress_end(const struct progress *progress)
{
	if (progress->on_terminal)
		fputs(CLEAR_LINE, stderr);
}
