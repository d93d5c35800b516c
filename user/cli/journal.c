// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/wording.h"
#include "destination.h"
#include "exit.h"
#include "journal.h"
#include "report/replay.h"

static void close_file(struct journal *journal)
{
	if (journal->is_open)
		close(journal->fd);
	journal->is_open = false;
}

/* What it has would name the wrong case. Empty, it still says that an older report is stale. */
static void give_up(struct journal *journal, int err)
{
	complain("the run goes on without %s, which cannot be written: %s", journal->path,
		 pp_strerror(err));
	close_file(journal);
	unlink(journal->path);
	mknod(journal->path, S_IFREG | 0644, 0);
}

/* NULL if out of memory. */
static char *line_of(const char *start, const char *key, json_object *value)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
	char *line;

	return text && asprintf(&line, "{%s\"%s\":%s}\n", start, key, text) >= 0 ? line : NULL;
}

static void sync_directory(const char *path)
{
	char copy[PATH_MAX];
	int fd;

	snprintf(copy, sizeof(copy), "%s", path);
	fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

static void write_whole(struct journal *journal, json_object *report)
{
	char *line = line_of("\"" PP_JOURNAL_KEY "\":1,", "report", report);
	int err = line ? destination_write(journal->path, line, false) : -ENOMEM;

	free(line);
	close_file(journal);
	if (!err) {
		sync_directory(journal->path);
		journal->fd = open(journal->path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
		err = journal->fd < 0 ? -errno : 0;
	}
	journal->is_open = !err;
	if (err)
		give_up(journal, err);
}

static const char *file_of(const struct output *output)
{
	const struct output_target *found = NULL;

	for (const struct output_target *target = output->targets;
	     target < output->targets + output->count; target++)
		if (destination_is_file(target->path) &&
		    (!found ||
		     (target->format == PP_FORMAT_JSON && found->format != PP_FORMAT_JSON)))
			found = target;
	return found ? found->path : NULL;
}

void journal_start(struct journal *journal, const struct output *output, json_object *report)
{
	char older[sizeof(journal->path) + sizeof(JOURNAL_OLD)];
	const char *file = file_of(output);
	struct stat status;
	mode_t mask;

	if (!file)
		return;
	signal(SIGXFSZ, SIG_IGN);
	snprintf(journal->path, sizeof(journal->path), "%s" JOURNAL_SUFFIX, file);
	snprintf(older, sizeof(older), "%s" JOURNAL_OLD, journal->path);
	if (!rename(journal->path, older)) {
		journal->displaced_one = true;
		complain("an earlier run never ended; its journal is kept as %s", older);
	} else if (errno != ENOENT) {
		complain("the run goes on without %s: %s", journal->path, pp_strerror(-errno));
		*journal->path = '\0';
		return;
	}

	/* It is as private as the report. */
	mask = umask(0);
	umask(mask | (stat(file, &status) ? 0 : ~status.st_mode & 0077));
	write_whole(journal, report);
	umask(mask);
}

void journal_restart(struct journal *journal, json_object *report)
{
	if (journal->is_open)
		write_whole(journal, report);
}

void journal_add(struct journal *journal, const char *key, json_object *value)
{
	char *line;
	int err;

	if (!journal->is_open)
		return;
	line = line_of("", key, value);
	err = line ? destination_write_fd(journal->fd, line) : -ENOMEM;
	free(line);
	if (err)
		give_up(journal, err);
}

void journal_sync(struct journal *journal)
{
	if (journal->is_open && fdatasync(journal->fd) && errno != EINVAL)
		give_up(journal, -errno);
}

void journal_remove(struct journal *journal)
{
	close_file(journal);
	if (*journal->path)
		unlink(journal->path);
	*journal->path = '\0';
}

void journal_withdraw(struct journal *journal)
{
	char older[sizeof(journal->path) + sizeof(JOURNAL_OLD)];

	snprintf(older, sizeof(older), "%s" JOURNAL_OLD, journal->path);
	if (journal->displaced_one && !rename(older, journal->path))
		*journal->path = '\0';
	journal_remove(journal);
}
