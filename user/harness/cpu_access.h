/* SPDX-License-Identifier: MIT */
/* The CPU's side of a dma-buf, whose exporter may be wrong. */
#ifndef PP_CPU_ACCESS_H
#define PP_CPU_ACCESS_H

#include "base/util.h"

/*
 * Copy from or to a mapping of a dma-buf. Unless @sync_fd is -1, its exporter is told of the
 * access. Fails with -EIO, also where the exporter answers with SIGBUS.
 */
int pp_cpu_read(int sync_fd, void *to, const void *mapped, size_t length);
int pp_cpu_write(int sync_fd, void *mapped, const void *from, size_t length);

#endif
