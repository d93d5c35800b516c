/* SPDX-License-Identifier: MIT */
/* A dma-buf names its exporter, and no device. These say which devices it could belong to. */
#ifndef PP_EXPORTING_DEVICE_H
#define PP_EXPORTING_DEVICE_H

#include "parse.h"

/* The @index-th device with a memory BAR that could be @exporter's; past the last, false and "". */
bool pp_find_exporting_device(const char *exporter, size_t index, struct pp_text *address);

#endif
