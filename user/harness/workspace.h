/* SPDX-License-Identifier: MIT */
#ifndef PP_WORKSPACE_H
#define PP_WORKSPACE_H

#include "harness/sources/source.h"

/*
 * Open the GPU of this @name, as peerprobe_gpu_open() does, for buffers of up to @size. Call
 * pp_workspace_close() either way.
 */
int pp_workspace_open(struct pp_workspace *workspace, const char *name, uint64_t size);
/* After that has found no GPU. */
int pp_workspace_do_without_gpu(struct pp_workspace *workspace, uint64_t size);
void pp_workspace_close(struct pp_workspace *workspace);

#endif
