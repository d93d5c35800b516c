/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef EXPORTER_H
#define EXPORTER_H

#include <linux/ioctl.h>

/* On /dev/exporter. Returns the fd of a new dma-buf of 1 MiB. */
#define EXPORTER_CREATE _IO('x', 0xe0)

#endif
