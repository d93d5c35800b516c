// SPDX-License-Identifier: MIT
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "dmabuf.h"

int pp_dmabuf_size(int fd, uint64_t *size)
{
	struct statfs file_system;
	struct stat status;

	if (fstatfs(fd, &file_system) || fstat(fd, &status))
		return pp_fail(-EBADF, "fd %d is not open; pass the fd of a dma-buf", fd);
	if (file_system.f_type != DMA_BUF_MAGIC)
		return pp_fail(-EMEDIUMTYPE,
			       "fd %d is not a dma-buf; pass the fd that an export gave", fd);
	*size = status.st_size;
	return 0;
}
