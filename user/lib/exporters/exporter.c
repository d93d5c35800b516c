// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exporter.h"

int pp_export_refused(const char *what)
{
	int error = errno;

	return pp_fail(error == ENOMEM || error == ENOSPC ? -ENOMEM : -EIO, "cannot make %s: %s",
		       what, strerror(error));
}

/* Leaves errno as mmap() set it. */
static bool map(struct pp_export *exported, int fd, uint64_t offset)
{
	int error;

	exported->bytes = mmap(NULL, exported->length, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			       (off_t)offset);
	if (exported->bytes != MAP_FAILED)
		return true;
	error = errno;
	close(exported->dmabuf);
	errno = error;
	return false;
}

int pp_export_map(struct pp_export *exported, int fd, uint64_t offset)
{
	return map(exported, fd, offset) ? 0 : pp_export_refused("a CPU mapping of the buffer");
}

int pp_export_map_dmabuf(struct pp_export *exported)
{
	if (map(exported, exported->dmabuf, 0))
		return 0;
	return pp_fail(errno == ENOMEM ? -ENOMEM : -EOPNOTSUPP,
		       "the CPU cannot map the dma-buf: %s", strerror(errno));
}

void pp_export_destroy(struct pp_export *exported)
{
	munmap(exported->bytes, exported->length);
	close(exported->dmabuf);
}
