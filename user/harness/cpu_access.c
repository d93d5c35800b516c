// SPDX-License-Identifier: MIT
#include <linux/dma-buf.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#include "base/render_node.h"
#include "cpu_access.h"

static sigjmp_buf bus_error;

static void give_up(int signal)
{
	siglongjmp(bus_error, 1);
}

static int copy_or_fail(void *to, const void *from, size_t length)
{
	if (sigsetjmp(bus_error, true))
		return pp_fail(-EIO, "the CPU got SIGBUS from the dma-buf's mapping");
	memcpy(to, from, length);
	/* Writes to a BAR are combined and posted: the fence sends them, and a read lands them. */
	__sync_synchronize();
	(void)*(volatile const uint8_t *)to;
	return 0;
}

static int bracket(int fd, uint64_t flags)
{
	struct dma_buf_sync sync = { flags };

	if (fd >= 0 && pp_drm_call(fd, DMA_BUF_IOCTL_SYNC, &sync))
		return pp_fail(-EIO, "DMA_BUF_IOCTL_SYNC: %s", strerror(errno));
	return 0;
}

static int copy(int fd, uint64_t direction, void *to, const void *from, size_t length)
{
	struct sigaction catcher = { .sa_handler = give_up }, saved;
	int err = bracket(fd, DMA_BUF_SYNC_START | direction);

	if (err)
		return err;
	sigaction(SIGBUS, &catcher, &saved);
	err = copy_or_fail(to, from, length);
	sigaction(SIGBUS, &saved, NULL);
	return bracket(fd, DMA_BUF_SYNC_END | direction) ?: err;
}

int pp_cpu_read(int sync_fd, void *to, const void *mapped, size_t length)
{
	return copy(sync_fd, DMA_BUF_SYNC_READ, to, mapped, length);
}

/* The rest of the buffer must keep what a device wrote there, so this is not a write alone. */
int pp_cpu_write(int sync_fd, void *mapped, const void *from, size_t length)
{
	return copy(sync_fd, DMA_BUF_SYNC_RW, mapped, from, length);
}
