/* SPDX-License-Identifier: MIT */
/* Whether the runtime compresses plain device memory here. It needs no Level Zero header. */
#ifndef PP_LEVEL_ZERO_COMPRESSION_H
#define PP_LEVEL_ZERO_COMPRESSION_H

#include "quirks.h"

/* Has this process's environment told the runtime not to compress? */
bool pp_ze_compression_is_off(void);

/* pp_ze_compression() in this process, on this kernel. @device_id is Level Zero's deviceId. */
enum pp_compression pp_ze_compression_here(unsigned int device_id, const char *version);

#endif
