// SPDX-License-Identifier: GPL-2.0
/*
 * with_dmabuf MEMORY SIZE COMMAND...: run COMMAND with a new dma-buf as fd 9. MEMORY is as for
 * peerprobe_dmabuf_create(), or one of the two forms below. Each 4 bytes hold their own offset.
 *
 *   read-only                the system heap, without O_RDWR; it holds zeros
 *   ADDRESS,RANGES           vfio-pci's export of that device's largest prefetchable BAR
 */
#include <err.h>
#include <fcntl.h>
#include <linux/dma-heap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "exporters/vfio.h"

#define INHERITED 9

static int export_read_only(struct pp_export *exported)
{
	struct dma_heap_allocation_data request = { .len = exported->size, .fd_flags = O_RDONLY };

	if (ioctl(open("/dev/dma_heap/system", O_RDONLY), DMA_HEAP_IOCTL_ALLOC, &request))
		err(3, "the system heap");
	exported->dmabuf = (int)request.fd;
	return 0;
}

/* Closing the device would revoke the dma-buf, so the command inherits that too. */
static int export_bar(struct pp_export *exported, char *memory)
{
	struct pp_vfio vfio;

	if (pp_vfio_open(&vfio, strsep(&memory, ",")) || !memory)
		return -1;
	exported->variant = strtoul(memory, NULL, 10);
	fcntl(vfio.device, F_DUPFD, INHERITED + 1);
	return pp_export_vfio(exported, &vfio, 0);
}

static int export(struct pp_export *exported, char *memory)
{
	if (!strcmp(memory, "read-only"))
		return export_read_only(exported);
	return strchr(memory, ':') ? export_bar(exported, memory) :
				     pp_export_create(memory, exported);
}

int main(int argc, char **argv)
{
	struct pp_export exported = {};

	if (argc < 4)
		errx(3, "usage: with_dmabuf MEMORY SIZE COMMAND...");
	if (pp_parse_size(argv[2], &exported.size) || export(&exported, argv[1]))
		errx(3, "%s", peerprobe_error());
	/* A single page may be registers. */
	for (uint64_t at = 0; exported.length > PP_PAGE && at < exported.length; at += 4)
		*(uint32_t *)(exported.bytes + at) = at;
	dup2(exported.dmabuf, INHERITED);
	fcntl(INHERITED, F_SETFD, 0);
	execvp(argv[3], argv + 3);
	err(3, "%s", argv[3]);
}
