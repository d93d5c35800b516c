// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/wording.h"
#include "destination.h"
#include "exit.h"
#include "output.h"
#include "report/load.h"
#include "stop.h"

/* Set aside at the start, so that a run that uses up all memory can still write its report. */
#define RESERVE_SIZE MIB
static void *reserve;

/* One report on its way to all targets. */
struct delivery {
	const struct output *output;
	const struct pp_report_ops *ops;
	json_object *report;
	bool failed;
	/* Of the targets that could not be written, the one whose format says most. */
	const struct output_target *unwritten;
};

int output_add(struct output *output, const char *name)
{
	if (output->count == MAX_OUTPUTS)
		return pp_fail(-E2BIG, "more than %d files; 'peerprobe report' can make the others",
			       MAX_OUTPUTS);
	output->targets[output->count++].name = name;
	return 0;
}

/* -1 if the target is none of our open fds. */
static int fd_of(const struct output *output, const struct output_target *target)
{
	if (*target->path)
		return destination_fd(target->path);
	return output->text_to_stderr && target->format == PP_FORMAT_TEXT ? STDERR_FILENO :
									    STDOUT_FILENO;
}

static bool writes_to(const struct output *output, int fd)
{
	for (size_t i = 0; i < output->count; i++)
		if (fd_of(output, &output->targets[i]) == fd)
			return true;
	return false;
}

bool output_is_elsewhere(const struct output *output)
{
	return !writes_to(output, STDOUT_FILENO) && !writes_to(output, STDERR_FILENO);
}

static const char *label_of(const struct output_target *target)
{
	return *target->path ? target->path : "the report";
}

static const char *cause_of(int err)
{
	switch (-err) {
	case EBADF:
		return "its fd is not open for writing";
	case EINTR:
		return "a signal came while nothing was reading it";
	default:
		return pp_strerror(err);
	}
}

/* --format overrules the name of a lone target. Among several, it is for names that say nothing. */
static void settle_formats(struct output *output)
{
	bool given = output->format != FORMAT_NOT_GIVEN, used = false;

	for (size_t i = 0; i < output->count; i++) {
		struct output_target *target = &output->targets[i];

		target->format = output_name_format(target->name);
		if (target->format == FORMAT_NOT_GIVEN || (given && output->count == 1))
			target->format = given ? output->format : PP_FORMAT_TEXT;
		used |= target->format == output->format;
	}
	if (given && !used)
		die("--format %s is of no use, since each name after -o gives another format; %s",
		    pp_format_names[output->format], "leave it out, or add '-o -'");
}

static void check_target(const struct output *output, const struct output_target *target)
{
	int err = *target->path ? destination_check(target->path) :
				  destination_check_fd(fd_of(output, target));

	if (err == -EISDIR)
		die("cannot write '%s': -o needs the name of a file", target->path);
	if (err)
		die("cannot write %s: %s%s", label_of(target), cause_of(err),
		    pp_is_exhaustion(err) ? "" : "; choose another place");
	for (const struct output_target *other = output->targets; other < target; other++)
		if (other->format != target->format && destination_is_file(target->path) &&
		    destination_same(other->path, target->path))
			die("-o %s and -o %s are one file, which cannot hold two formats; %s",
			    other->path, target->path, "choose another name");
}

void output_prepare(struct output *output)
{
	reserve = reserve ?: malloc(RESERVE_SIZE);
	if (!output->count)
		output_add(output, "-");
	settle_formats(output);
	for (size_t i = 0; i < output->count; i++) {
		struct output_target *target = &output->targets[i];

		if (strcmp(target->name, "-") != 0)
			output_name_expand(target->name, target->path);
		check_target(output, target);
	}
}

/* @fd is where it will go, or -1. NULL if out of memory. */
static char *render(const struct delivery *delivery, enum pp_format format, int fd)
{
	struct pp_style style = {
		.colour = isatty(fd) && !*(getenv("NO_COLOR") ?: "") &&
			  strcmp(getenv("TERM") ?: "", "dumb") != 0,
		.verbose = delivery->output->verbose,
	};

	return delivery->report ? pp_render(delivery->ops, delivery->report, format, style) : NULL;
}

static int show(const struct delivery *delivery, enum pp_format format, int fd)
{
	char *text = render(delivery, format, fd);
	int err = text ? destination_write_fd(fd, text) : -ENOMEM;

	free(text);
	return err;
}

/* JSON that could not be opened again is written only if it is all that there is of a run. */
static bool is_worth_writing(const struct output *output, const struct output_target *target,
			     const char *text)
{
	if (target->format != PP_FORMAT_JSON || !pp_report_check_limits(text))
		return true;
	if (output->from_saved)
		complain("%s is not written, since it could not be read again: %s; %s",
			 label_of(target), peerprobe_error(),
			 "give fewer reports at a time, or choose another format");
	else
		complain("peerprobe will not be able to read %s again: %s; split the run",
			 label_of(target), peerprobe_error());
	return !output->from_saved;
}

static void deliver(struct delivery *delivery, const struct output_target *target)
{
	const struct output *output = delivery->output;
	int fd = fd_of(output, target), err = 0;
	char *text = render(delivery, target->format, fd);

	if (!text)
		err = -ENOMEM;
	else if (!is_worth_writing(output, target, text))
		delivery->failed = true;
	else if (fd >= 0)
		err = destination_write_fd(fd, text);
	else
		err = destination_write(target->path, text, !output->stopped);
	free(text);
	if (!err)
		return;

	complain("cannot write %s: %s", label_of(target), cause_of(err));
	delivery->failed = true;
	if (!delivery->unwritten || target->format == PP_FORMAT_JSON)
		delivery->unwritten = target;
}

/* On a stream that no target has used, so that it can be cut out and saved. */
static bool show_instead(const struct delivery *delivery)
{
	enum pp_format format = delivery->unwritten->format;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (writes_to(delivery->output, fd) || show(delivery, format, fd))
			continue;
		complain("the report is shown on standard %s instead",
			 fd == STDOUT_FILENO ? "output" : "error");
		return true;
	}
	return false;
}

/* Standard output stays empty for scripts. */
static void show_summary(const struct delivery *delivery)
{
	bool watched = isatty(STDOUT_FILENO) && !delivery->output->text_to_stderr;

	if (show(delivery, PP_FORMAT_TEXT, watched ? STDOUT_FILENO : STDERR_FILENO) == -ENOMEM)
		complain("cannot show the summary: %s", pp_strerror(-ENOMEM));
}

/* What is left of a run is still evidence, but it must not pass for all of it. */
static void admit_losses(struct delivery *delivery)
{
	if (delivery->output->from_saved)
		die("%s", pp_strerror(-ENOMEM));
	complain("parts of the report are missing: %s", pp_strerror(-ENOMEM));
	json_object_set_boolean(pp_get(delivery->report, "complete"), false);
	delivery->failed = true;
}

void output_ignore_write_signals(const struct output *output)
{
	signal(SIGXFSZ, SIG_IGN);
	/* But for the usual end of 'peerprobe ... | head'. */
	if (output->count > 1 || *output->targets->path)
		signal(SIGPIPE, SIG_IGN);
}

void output_write(const struct output *output, const struct pp_report_ops *ops, json_object *report)
{
	const struct output_target *first = output->targets, *end = first + output->count;
	struct delivery delivery = { output, ops, report };
	bool written[MAX_OUTPUTS] = {};

	output_ignore_write_signals(output);
	let_stop_signals_interrupt();
	free(reserve);
	reserve = NULL;
	if (pp_json_losses())
		admit_losses(&delivery);

	/* Files come first, since the others may wait for a reader. */
	for (const struct output_target *target = first; target < end; target++) {
		written[target - first] = destination_is_file(target->path);
		if (written[target - first])
			deliver(&delivery, target);
	}
	for (const struct output_target *target = first; target < end; target++)
		if (!written[target - first] && !target->is_written)
			deliver(&delivery, target);

	if (!(delivery.unwritten && show_instead(&delivery)) && output_is_elsewhere(output))
		show_summary(&delivery);
	if (delivery.failed)
		exit(stopped_by ? 128 + stopped_by : PP_EXIT_SETUP);
}
