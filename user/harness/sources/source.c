// SPDX-License-Identifier: MIT
#include "source.h"
#include "worker.h"

#define SOURCE(memory, style, ops, type, when, flags) \
	{ memory, style, &pp_##ops##_ops, PEERPROBE_MEMORY_##type, PP_WHEN_##when, flags },

const struct pp_source pp_sources[] = {
#include "sources.def"
	{}
};
