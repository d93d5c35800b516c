// SPDX-License-Identifier: MIT
/* Runs a command with a new dma-buf of the example exporter as its fd 3. */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "exporter.h"

#define INHERITED 3

int main(int argc, char **argv)
{
	int device, dmabuf;

	if (argc < 2)
		errx(2, "say what to run, such as: peerprobe check --fd %d", INHERITED);

	/* For another driver, change these lines. */
	device = open("/dev/exporter", O_RDWR | O_CLOEXEC);
	if (device < 0)
		err(2, "cannot open /dev/exporter, which needs peerprobe-lab --module");
	dmabuf = ioctl(device, EXPORTER_CREATE);
	if (dmabuf < 0)
		err(2, "cannot create a dma-buf");

	if (dup2(dmabuf, INHERITED) < 0 || fcntl(INHERITED, F_SETFD, 0))
		err(2, "cannot pass the dma-buf on");
	execvp(argv[1], argv + 1);
	err(2, "cannot run %s", argv[1]);
}
