// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pidfd.h"
#include "base/wording.h"
#include "process.h"

int pp_process_explain(int pid, int cause)
{
	if (cause == ENOENT || cause == ESRCH)
		return pp_fail(-ESRCH, "there is no process %d; check --pid", pid);
	if (cause == EACCES || cause == EPERM)
		return pp_fail(-EPERM, "no permission to look into process %d; use sudo", pid);
	return pp_fail(-cause, "cannot look into process %d: %s", pid, pp_strerror(-cause));
}

static const char *value_of(const char *line, const char *key)
{
	return strncmp(line, key, strlen(key)) ? NULL : line + strlen(key);
}

static bool read_fdinfo(const char *directory, const char *name, struct pp_held_dmabuf *held)
{
	char path[PATH_MAX], line[256];
	FILE *info;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	info = fopen(path, "re");
	if (!info)
		return false;
	*held = (struct pp_held_dmabuf){ .fd = (int)strtol(name, NULL, 10) };
	while (fgets(line, sizeof(line), info)) {
		const char *inode = value_of(line, "ino:\t"), *size = value_of(line, "size:\t");
		const char *exporter = value_of(line, "exp_name:\t");

		*strchrnul(line, '\n') = '\0';
		if (inode)
			held->inode = strtoull(inode, NULL, 10);
		if (size)
			held->size = strtoull(size, NULL, 10);
		if (exporter)
			snprintf(held->exporter, sizeof(held->exporter), "%s", exporter);
	}
	fclose(info);
	return *held->exporter;
}

int pp_process_dmabufs(int pid, struct pp_held_dmabuf **list)
{
	struct dirent **entries;
	int total, count = 0;
	char directory[64];

	snprintf(directory, sizeof(directory), "/proc/%d/fdinfo", pid);
	total = scandir(directory, &entries, NULL, versionsort);
	if (total < 0)
		return pp_process_explain(pid, errno);

	*list = calloc(total + 1, sizeof(**list));
	for (int i = 0; i < total; i++) {
		count += *list && read_fdinfo(directory, entries[i]->d_name, *list + count);
		free(entries[i]);
	}
	free(entries);
	return *list ? count : pp_no_memory();
}

int pp_process_take_fd(int pid, int fd)
{
	int taken = pp_pidfd_take(pid, fd);

	if (taken == -EBADF)
		return pp_fail(-EBADF,
			       "process %d has no fd %d; leave out --fd to list its dma-bufs", pid,
			       fd);
	/* Root has no use for sudo, and needs to know what refused. */
	if (taken == -ESRCH || (taken == -EPERM && geteuid()))
		return pp_process_explain(pid, -taken);
	return taken;
}
