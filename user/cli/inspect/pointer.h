/* SPDX-License-Identifier: MIT */
/* Where a pointer of a traced process lies. Only the tracer's ledger can tell that from outside. */
#ifndef PP_CLI_INSPECT_POINTER_H
#define PP_CLI_INSPECT_POINTER_H

#include "base/util.h"

/* Returns the process's fd of the dma-buf that holds @pointer at @offset, or a negative errno. */
int pp_process_locate(int pid, uint64_t pointer, uint64_t *offset);

#endif
