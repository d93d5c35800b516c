// SPDX-License-Identifier: MIT
/* The pages of a memfd, small or huge. The CPU reaches them through the memfd. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "exporter.h"

static int no_huge_pages(void)
{
	return pp_fail(-EOPNOTSUPP, "too few huge pages are free; raise vm.nr_hugepages");
}

static int check_limit(uint64_t size)
{
	char line[32];

	if (pp_read_line(line, sizeof(line), "/sys/module/udmabuf/parameters/size_limit_mb") &&
	    size > strtoull(line, NULL, 10) * MIB)
		return pp_fail(-ENOMEM, "udmabuf.size_limit_mb allows only %s MiB", line);
	return 0;
}

static int wrap(struct pp_export *exported, int device, int memory)
{
	struct udmabuf_create create = { .memfd = memory, .flags = UDMABUF_FLAGS_CLOEXEC };
	struct stat status;
	int err;

	if (fstat(memory, &status))
		return pp_export_refused("a memfd");
	/* The block size is that of the file's pages. */
	exported->length = pp_round_up(exported->size, status.st_blksize);
	create.size = exported->length;
	err = check_limit(exported->length);
	if (err)
		return err;
	if (fallocate(memory, 0, 0, (off_t)exported->length))
		return exported->variant ? no_huge_pages() : pp_export_refused("a memfd");
	if (fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK))
		return pp_export_refused("a sealed memfd");

	exported->dmabuf = ioctl(device, UDMABUF_CREATE, &create);
	if (exported->dmabuf < 0)
		return pp_export_refused("a udmabuf");
	return pp_export_map(exported, memory, 0);
}

int pp_export_udmabuf(struct pp_export *exported)
{
	int device = open("/dev/udmabuf", O_RDWR | O_CLOEXEC), memory, err;

	if (device < 0)
		return pp_fail(-EOPNOTSUPP, "/dev/udmabuf: %s; it needs CONFIG_UDMABUF and root",
			       strerror(errno));
	memory = memfd_create("peerprobe", MFD_CLOEXEC | MFD_ALLOW_SEALING | exported->variant);
	if (memory < 0) {
		err = exported->variant ? no_huge_pages() : pp_export_refused("a memfd");
	} else {
		err = wrap(exported, device, memory);
		close(memory);
	}
	close(device);
	return err;
}
