// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/parse.h"
#include "destination.h"
#include "stop.h"

/* As many as the kernel follows. */
#define MAX_LINKS 40
#define RETRY_MS 50

/* Where a path leads. */
struct place {
	enum {
		NEW_FILE,
		OLD_FILE,
		OWN_FD,
		STREAM,
	} kind;
	int fd; /* of OWN_FD */
	struct stat status; /* all 0 if nothing is there */
	char directory[PATH_MAX];
	char path[PATH_MAX]; /* in @directory, at the end of any symbolic links */
};

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_mode && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int join(char path[PATH_MAX], const char *directory, const char *name)
{
	return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int enter_directory(struct place *place, const char *path)
{
	const char *name = basename(path);
	char directory[PATH_MAX];

	if (!*name)
		return -EISDIR;
	snprintf(directory, sizeof(directory), "%.*s.", (int)(name - path), path);
	if (!realpath(directory, place->directory))
		return -errno;
	return join(place->path, place->directory, name);
}

static bool is_in_proc(const char *directory)
{
	struct statfs system;

	return !statfs(directory, &system) && system.f_type == PROC_SUPER_MAGIC;
}

/* A link in /proc stands for an open file, which the user did not name, so it is not followed. */
static int follow_links(struct place *place, const char *path)
{
	int err = enter_directory(place, path);

	for (int links = 0; !err && !is_in_proc(place->directory); links++) {
		char link[PATH_MAX] = "", next[PATH_MAX];

		if (readlink(place->path, link, sizeof(link) - 1) < 0)
			break;
		if (links == MAX_LINKS)
			return -ELOOP;
		err = join(next, *link == '/' ? "" : place->directory, link);
		err = err ?: enter_directory(place, next);
	}
	return err;
}

/* Standard output or error may have been sent to the very file that is named. */
static int own_fd(const struct place *place)
{
	char fds[PATH_MAX];
	struct stat status;

	if (realpath("/proc/self/fd", fds) && !strcmp(fds, place->directory))
		return pp_parse_number(basename(place->path), 0, INT_MAX);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (S_ISREG(place->status.st_mode) && !fstat(fd, &status) &&
		    same_inode(&status, &place->status))
			return fd;
	return -1;
}

static int find(struct place *place, const char *path)
{
	int err;

	*place = (struct place){};
	/* By the whole path, so that the kernel's rules on following links apply. */
	if (stat(path, &place->status) && errno != ENOENT)
		return -errno;
	err = S_ISDIR(place->status.st_mode) ? -EISDIR : follow_links(place, path);
	if (err)
		return err;

	place->fd = own_fd(place);
	if (place->fd >= 0)
		place->kind = OWN_FD;
	else if (!place->status.st_mode)
		place->kind = NEW_FILE;
	else if (S_ISREG(place->status.st_mode) && !is_in_proc(place->directory))
		place->kind = OLD_FILE;
	else
		place->kind = STREAM;
	return 0;
}

/* Not named by pid, which ranks on other hosts may share along with the directory. */
static int create_temporary(const struct place *place, char path[PATH_MAX])
{
	int fd, err = join(path, place->directory, ".peerprobe.XXXXXX");

	if (err)
		return err;
	fd = mkostemp(path, O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* Files are tried, since access() tells root that it may write in /proc and /sys. */
int destination_check(const char *path)
{
	char temporary[PATH_MAX];
	struct place place;
	int fd, err = find(&place, path);

	if (err)
		return err;
	switch (place.kind) {
	case OWN_FD:
		return destination_check_fd(place.fd);
	case STREAM:
		if (S_ISSOCK(place.status.st_mode))
			return -ENXIO;
		/* Opening and closing a FIFO would send its reader away. */
		return eaccess(place.path, W_OK) ? -errno : 0;
	case OLD_FILE:
		fd = open(place.path, O_WRONLY | O_CLOEXEC);
		return fd < 0 || close(fd) ? -errno : 0;
	default:
		fd = create_temporary(&place, temporary);
		if (fd < 0)
			return fd;
		close(fd);
		unlink(temporary);
		return 0;
	}
}

int destination_check_fd(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? -EBADF : 0;
}

int destination_fd(const char *path)
{
	struct place place;

	return !find(&place, path) && place.kind == OWN_FD ? place.fd : -1;
}

bool destination_is_file(const char *path)
{
	struct place place;

	return !find(&place, path) && (place.kind == NEW_FILE || place.kind == OLD_FILE);
}

bool destination_same(const char *a, const char *b)
{
	struct place first, second;

	return !find(&first, a) && !find(&second, b) &&
	       (same_inode(&first.status, &second.status) || !strcmp(first.path, second.path));
}

int destination_write_fd(int fd, const char *text)
{
	bool stopped_before = stopped_by;

	for (size_t left = strlen(text); left;) {
		ssize_t written = write(fd, text, left);

		if (written < 0 && errno != EAGAIN && errno != EINTR)
			return -errno;
		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ fd, POLLOUT }, 1, RETRY_MS);
		if (written > 0) {
			text += written;
			left -= written;
		}
		if (left && stopped_by && !stopped_before)
			return -EINTR;
	}
	return 0;
}

static int close_after(int fd, int err)
{
	return close(fd) && !err ? -errno : err;
}

static int write_stream(const struct place *place, const char *text, bool patient)
{
	int fd;

	/* A blocking open() would miss a signal that came just before it. */
	while ((fd = open(place->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) <
	       0) {
		if (errno != ENXIO || !S_ISFIFO(place->status.st_mode))
			return -errno;
		if (stopped_by || !patient)
			return -EINTR;
		poll(NULL, 0, RETRY_MS);
	}
	return close_after(fd, destination_write_fd(fd, text));
}

static int write_durably(int fd, const char *text)
{
	int err = destination_write_fd(fd, text);

	if (!err && (ftruncate(fd, (off_t)strlen(text)) || (fsync(fd) && errno != EINVAL)))
		return -errno;
	return err;
}

/* The room is taken first, so that a full disk leaves the old content. */
static int overwrite(const struct place *place, const char *text)
{
	int fd = open(place->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC), err = 0;

	if (fd < 0)
		return -errno;
	if (*text && fallocate(fd, 0, 0, (off_t)strlen(text)) &&
	    (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
		err = -errno;
	return close_after(fd, err ?: write_durably(fd, text));
}

static int take_attributes(int fd, const struct place *place)
{
	const struct stat *old = &place->status;
	mode_t mask = umask(0);

	umask(mask);
	if (place->kind == OLD_FILE)
		return fchown(fd, old->st_uid, old->st_gid) || fchmod(fd, old->st_mode & 0777) ?
			       -EPERM :
			       0;
	/* Some file systems have no modes. */
	fchmod(fd, 0666 & ~mask);
	return 0;
}

/* So that a reader, or a crash, meets the old content or the new and never half of one. */
static int replace(const struct place *place, const char *text)
{
	char temporary[PATH_MAX];
	int err, fd = create_temporary(place, temporary);

	if (fd < 0)
		return fd;
	err = close_after(fd, take_attributes(fd, place) ?: write_durably(fd, text));
	if (!err && rename(temporary, place->path))
		err = -errno;
	if (err)
		unlink(temporary);
	return err;
}

static int write_file(const struct place *place, const char *text)
{
	int err;

	if (place->kind == NEW_FILE)
		return replace(place, text);
	/* A new inode would have neither the other names nor the access list. */
	if (place->status.st_nlink > 1 ||
	    getxattr(place->path, "system.posix_acl_access", NULL, 0) > 0)
		return overwrite(place, text);
	err = replace(place, text);
	/* The file or its directory is someone else's, or the file is mounted by itself. */
	if (err == -EPERM || err == -EACCES || err == -EROFS || err == -EBUSY)
		return overwrite(place, text);
	return err;
}

int destination_write(const char *path, const char *text, bool patient)
{
	struct place place;
	sigset_t all, mask;
	int err = find(&place, path);

	if (err)
		return err;
	if (place.kind == OWN_FD)
		return destination_write_fd(place.fd, text);
	if (place.kind == STREAM)
		return write_stream(&place, text, patient);

	/* A signal would leave a temporary file behind, or half a report. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	err = write_file(&place, text);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return err;
}
