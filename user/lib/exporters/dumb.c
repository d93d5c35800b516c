// SPDX-License-Identifier: MIT
/* A DRM dumb buffer, exported through PRIME. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "base/sysfs.h"
#include "exporter.h"

#define MAX_CARDS 64
#define BYTES_PER_PIXEL 4

/* Virtual cards only: whoever opens a real one first becomes master of its display. */
static int open_card(void)
{
	for (int i = 0; i < MAX_CARDS; i++) {
		char name[32], path[32];
		int fd;

		pp_read_link_name(name, sizeof(name), "/sys/class/drm/card%d/device", i);
		if (strcmp(name, "vgem") != 0 && strcmp(name, "vkms") != 0)
			continue;
		snprintf(path, sizeof(path), DRM_DEV_NAME, DRM_DIR_NAME, i);
		fd = open(path, O_RDWR | O_CLOEXEC);
		return fd >= 0 ? fd : pp_fail(-EOPNOTSUPP, "%s: %s", path, strerror(errno));
	}
	return pp_fail(-EOPNOTSUPP, "there is no virtual DRM card; run 'modprobe vgem'");
}

static int create(struct pp_export *exported, int card)
{
	struct drm_mode_create_dumb dumb = {
		.width = PP_PAGE / BYTES_PER_PIXEL,
		.height = pp_round_up(exported->size, PP_PAGE) / PP_PAGE,
		.bpp = 8 * BYTES_PER_PIXEL,
	};
	struct drm_mode_map_dumb map = {};

	if (exported->size > UINT32_MAX - PP_PAGE)
		return pp_fail(-ENOMEM, "a dumb buffer holds less than 4 GiB");
	if (drmIoctl(card, DRM_IOCTL_MODE_CREATE_DUMB, &dumb))
		return pp_export_refused("a dumb buffer");
	map.handle = dumb.handle;
	exported->length = dumb.size;
	if (drmIoctl(card, DRM_IOCTL_MODE_MAP_DUMB, &map) ||
	    drmPrimeHandleToFD(card, dumb.handle, DRM_CLOEXEC | DRM_RDWR, &exported->dmabuf))
		return pp_export_refused("a dumb buffer's dma-buf");
	return pp_export_map(exported, card, map.offset);
}

int pp_export_dumb(struct pp_export *exported)
{
	int card = open_card(), err;

	if (card < 0)
		return card;
	err = create(exported, card);
	close(card);
	return err;
}
