// SPDX-License-Identifier: MIT
/* Stands in for virtual.c in a build without Level Zero, where no GPU ever opens. */
#include "source.h"

const struct pp_source_ops pp_virtual_ops = { .needs_gpu = true };
