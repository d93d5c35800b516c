// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exit.h"
#include "output.h"

static const struct {
	const char *extension;
	enum pp_format format;
} extensions[] = {
	{ ".json", PP_FORMAT_JSON }, { ".ktap", PP_FORMAT_KTAP }, { ".tap", PP_FORMAT_KTAP },
	{ ".xml", PP_FORMAT_JUNIT }, { ".html", PP_FORMAT_HTML }, { ".htm", PP_FORMAT_HTML },
};

static enum pp_format format_by_name(const char *path)
{
	const char *extension = strrchr(path, '.') ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (!strcasecmp(extension, extensions[i].extension))
			return extensions[i].format;
	return PP_FORMAT_TEXT;
}

/* A device or a pipe is written to. A file is replaced, at the end of any links. */
static bool is_replaced(const char *path, char target[PATH_MAX])
{
	struct stat status;

	if (!realpath(path, target))
		snprintf(target, PATH_MAX, "%s", path);
	return stat(path, &status) || S_ISREG(status.st_mode);
}

void output_prepare(struct output *output)
{
	char target[PATH_MAX];
	struct stat status;

	if (output->path && !strcmp(output->path, "-"))
		output->path = NULL;
	if (output->format == FORMAT_NOT_GIVEN)
		output->format = format_by_name(output->path ?: "");
	if (!output->path)
		return;

	if (!*output->path || (!stat(output->path, &status) && S_ISDIR(status.st_mode)))
		die("cannot write '%s': -o needs the name of a file", output->path);
	if (access(is_replaced(output->path, target) ? dirname(target) : output->path, W_OK))
		die("cannot write %s: %s; choose another place", output->path, strerror(errno));
}

static bool write_and_close(FILE *stream, const char *text, bool durable)
{
	bool written = stream && fputs(text, stream) >= 0 && !fflush(stream) &&
		       (!durable || !fsync(fileno(stream)));

	return stream && !fclose(stream) && written;
}

/* That of the file which is replaced, or of a new one. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

/* So that a reader, or a crash, meets the old report or the new one and never half of one. */
static bool replace_file(const char *target, const char *text)
{
	const char *slash = strrchr(target, '/');
	char temporary[PATH_MAX + 32];
	int fd, cause;

	/* Not by pid, which ranks on other hosts may share along with the directory. */
	snprintf(temporary, sizeof(temporary), "%.*s.peerprobe.XXXXXX",
		 slash ? (int)(slash + 1 - target) : 0, target);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return false;
	/* Some file systems have no modes. */
	fchmod(fd, mode_for(target));
	if (write_and_close(fdopen(fd, "w"), text, true) && !rename(temporary, target))
		return true;
	cause = errno;
	unlink(temporary);
	errno = cause;
	return false;
}

static bool write_file(const char *path, const char *text)
{
	char target[PATH_MAX];
	sigset_t all, mask;
	bool written;

	if (!is_replaced(path, target))
		return write_and_close(fopen(path, "we"), text, false);

	/* A signal would leave the temporary file behind. A size limit is an error like others. */
	signal(SIGXFSZ, SIG_IGN);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	written = replace_file(target, text);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return written;
}

static char *render(const struct output *output, const struct pp_report_ops *ops,
		    json_object *report, enum pp_format format, bool to_terminal)
{
	struct pp_style style = {
		.colour = to_terminal && !*(getenv("NO_COLOR") ?: "") &&
			  strcmp(getenv("TERM") ?: "", "dumb") != 0,
		.verbose = output->verbose,
	};
	char *text = report ? pp_render(ops, report, format, style) : NULL;

	if (!text)
		die("out of memory while writing the report");
	return text;
}

static FILE *stream_for(const struct output *output, enum pp_format format)
{
	return output->text_to_stderr && format == PP_FORMAT_TEXT ? stderr : stdout;
}

static void show(const struct output *output, const struct pp_report_ops *ops, json_object *report,
		 enum pp_format format)
{
	FILE *stream = stream_for(output, format);
	char *text = render(output, ops, report, format, isatty(fileno(stream)));

	if (fputs(text, stream) < 0 || fflush(stream))
		die("cannot write the report: %s", strerror(errno));
	free(text);
}

void output_write(const struct output *output, const struct pp_report_ops *ops, json_object *report)
{
	char *text;

	if (!output->path) {
		show(output, ops, report, output->format);
		return;
	}

	text = render(output, ops, report, output->format, false);
	if (!write_file(output->path, text)) {
		int cause = errno;

		show(output, ops, report, output->format);
		die("cannot write %s: %s; the report is shown above instead", output->path,
		    strerror(cause));
	}
	free(text);
	/* Someone is watching, and would otherwise see nothing. */
	if (isatty(fileno(stream_for(output, PP_FORMAT_TEXT))))
		show(output, ops, report, PP_FORMAT_TEXT);
}
