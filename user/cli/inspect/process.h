/* SPDX-License-Identifier: MIT */
/* Another process's dma-bufs. Nothing here attaches to one. */
#ifndef PP_PROCESS_H
#define PP_PROCESS_H

#include "base/util.h"

struct pp_held_dmabuf {
	int fd;
	uint64_t inode;
	uint64_t size;
	char exporter[64];
};

/* Fail with a message that says why the errno @cause kept us out of the process. */
int pp_process_explain(int pid, int cause);

/* By fd. Returns how many; the caller frees @list. */
int pp_process_dmabufs(int pid, struct pp_held_dmabuf **list);

/* A close-on-exec duplicate of the process's @fd. */
int pp_process_take_fd(int pid, int fd);

#endif
