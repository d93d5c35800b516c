// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "destination.h"
#include "live.h"
#include "report/ktap.h"
#include "report/text.h"

/* Some lines on their way to every target. */
struct lines {
	struct pp_page page;
	char *text;
	size_t length;
};

static void drop(struct live *live, size_t index)
{
	if (!live->targets[index].is_borrowed)
		close(live->targets[index].fd);
	live->targets[index] = live->targets[--live->count];
}

/* A target that is dropped gets the whole report at the end, or else the reason why not. */
static bool start_lines(struct live *live, struct lines *lines)
{
	*lines = (struct lines){};
	lines->page.stream = live->count ? open_memstream(&lines->text, &lines->length) : NULL;
	while (live->count && !lines->page.stream)
		drop(live, 0);
	errno = 0;
	return live->count;
}

static void send_lines(struct live *live, struct lines *lines)
{
	bool whole = errno != ENOMEM;

	whole &= !fclose(lines->page.stream);
	for (size_t i = live->count; i--;)
		if (!whole || destination_write_fd(live->targets[i].fd, lines->text))
			drop(live, i);
	free(lines->text);
}

/* A FIFO that has no reader yet is left for the end. */
static void add_target(struct live *live, struct output_target *target)
{
	int fd = *target->path ? destination_fd(target->path) : STDOUT_FILENO;
	bool is_borrowed = fd >= 0;

	if (destination_is_file(target->path) && destination_write(target->path, "", false))
		return;
	if (!is_borrowed)
		fd = open(target->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd >= 0)
		live->targets[live->count++] = (struct live_target){ target, fd, is_borrowed };
}

void live_start(struct live *live, struct output *output, json_object *report,
		struct pp_optional planned, bool verdicts_wait)
{
	struct lines lines;

	*live = (struct live){ .planned = planned,
			       .verdicts_wait = verdicts_wait,
			       .shown = pp_new_object() };
	output_ignore_write_signals(output);
	for (size_t i = 0; i < output->count; i++)
		if (output->targets[i].format == PP_FORMAT_KTAP)
			add_target(live, &output->targets[i]);
	if (!start_lines(live, &lines))
		return;
	pp_ktap_start(&lines.page, report, verdicts_wait ? (struct pp_optional){} : planned);
	send_lines(live, &lines);
}

static void show(struct live *live, struct pp_page *page, json_object *result)
{
	if (pp_get(live->shown, pp_get_text(result, "name")))
		return;
	pp_put_flag(live->shown, pp_get_text(result, "name"), true);
	pp_totals_add(&live->totals, result);
	pp_ktap_result(page, result, pp_totals_count(live->totals));
}

/* It has no place in a plan, and the run may yet withdraw it. */
static bool is_aside(json_object *result)
{
	return pp_get_flag(result, "unlisted") && pp_outcome_of(result) != PP_FAILED;
}

void live_result(struct live *live, json_object *result)
{
	/* A parser stops after the planned lines, so the last is kept for any late failure. */
	bool is_last = live->planned.known &&
		       (int64_t)pp_totals_count(live->totals) + 1 >= live->planned.value;
	struct lines lines;

	if (!start_lines(live, &lines))
		return;
	if (live->verdicts_wait) {
		if (pp_text_is(result, "verdict", "fail"))
			pp_ktap_remark_on(&lines.page, result);
	} else if (is_aside(result) && live->planned.known) {
		pp_put_flag(live->shown, pp_get_text(result, "name"), true);
		pp_ktap_remark_on(&lines.page, result);
	} else if (!is_last && !is_aside(result)) {
		show(live, &lines.page, result);
	}
	send_lines(live, &lines);
}

void live_remark(struct live *live, const char *format, ...)
{
	struct lines lines;
	char text[256];
	va_list args;

	if (!start_lines(live, &lines))
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pp_print(&lines.page, "# %s\n", text);
	send_lines(live, &lines);
}

static void show_rest(struct live *live, struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "results");
	size_t unfinished = !pp_get_flag(report, "complete");
	bool plan_is_last = !live->verdicts_wait && !live->planned.known;

	if (live->verdicts_wait)
		pp_ktap_plan(page, pp_length(results) + unfinished);
	for (size_t i = 0; !live->verdicts_wait && i < pp_length(results); i++)
		if (pp_outcome_of(pp_item(results, i)) == PP_FAILED)
			show(live, page, pp_item(results, i));
	for (size_t i = 0; i < pp_length(results); i++)
		show(live, page, pp_item(results, i));
	pp_ktap_end(page, report, live->totals, plan_is_last);
}

void live_finish(struct live *live, json_object *report)
{
	struct lines lines;

	if (start_lines(live, &lines)) {
		show_rest(live, &lines.page, report);
		send_lines(live, &lines);
	}
	while (live->count) {
		struct output_target *target = live->targets->target;

		target->is_written = !destination_is_file(target->path);
		drop(live, 0);
	}
	json_object_put(live->shown);
	live->shown = NULL;
}
