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

int pp_export_map(struct pp_export *exported, int fd, uint64_t offset)
{
	int err;

	exported->bytes = mmap(NULL, exported->length, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			       (off_t)offset);
	if (exported->bytes != MAP_FAILED)
		return 0;
	err = pp_export_refused("a CPU mapping of the buffer");
	close(exported->dmabuf);
	return err;
}

void pp_export_destroy(struct pp_export *exported)
{
	munmap(exported->bytes, exported->length);
	close(exported->dmabuf);
}
