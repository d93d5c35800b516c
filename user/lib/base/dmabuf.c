// SPDX-License-Identifier: MIT
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "dmabuf.h"

static int stat_dmabuf(int fd, struct stat *status)
{
	/* All dma-bufs are on one file system, and the tracer asks at every export. */
	static atomic_ullong known_device;
	struct statfs file_system;

	if (fstat(fd, status))
		return -EBADF;
	if (status->st_dev && status->st_dev == known_device)
		return 0;
	if (fstatfs(fd, &file_system))
		return -EBADF;
	if (file_system.f_type != DMA_BUF_MAGIC)
		return -EMEDIUMTYPE;
	known_device = status->st_dev;
	return 0;
}

int pp_dmabuf_size(int fd, uint64_t *size)
{
	struct stat status;
	int err = stat_dmabuf(fd, &status);

	if (err)
		return pp_fail(err, "fd %d is not %s; pass the fd that an export gave", fd,
			       err == -EBADF ? "open" : "a dma-buf");
	*size = status.st_size;
	return 0;
}

uint64_t pp_dmabuf_identify(int fd, uint64_t *size)
{
	struct stat status;

	if (stat_dmabuf(fd, &status))
		return 0;
	*size = status.st_size;
	return status.st_ino;
}

uint64_t pp_dmabuf_inode(int fd)
{
	uint64_t size;

	return pp_dmabuf_identify(fd, &size);
}

struct pp_text pp_dmabuf_exporter(int fd)
{
	struct pp_text name = {};
	char path[64], line[128];
	FILE *info;

	snprintf(path, sizeof(path), "/proc/thread-self/fdinfo/%d", fd);
	info = fopen(path, "re");
	if (!info)
		return name;
	while (fgets(line, sizeof(line), info) && sscanf(line, "exp_name: %31s", name.text) != 1)
		;
	fclose(info);
	return name;
}
