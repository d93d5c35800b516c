// SPDX-License-Identifier: MIT
/* A dma-buf that someone else has made. */
#include <fcntl.h>
#include <string.h>

#include "base/dmabuf.h"
#include "exporter.h"

int pp_export_adopt(struct pp_export *exported, int fd)
{
	int err = pp_dmabuf_size(fd, &exported->length);

	if (err)
		return err;
	if ((fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR)
		return pp_fail(-EOPNOTSUPP, "the dma-buf was not exported with O_RDWR");
	exported->dmabuf = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (exported->dmabuf < 0)
		return pp_no_fds();
	exported->needs_sync = pp_exporter_needs_sync(pp_dmabuf_exporter(fd).text);
	return pp_export_map_dmabuf(exported);
}
