// SPDX-License-Identifier: MIT
#include "evidence.h"

const char *const pp_engine_names[PP_ENGINE_COUNT + 1] = {
	[PP_ENGINE_DMA] = "dma",
	[PP_ENGINE_RDMA] = "rdma",
	[PP_ENGINE_GPU] = "gpu",
	[PP_ENGINE_CPU] = "cpu",
};

const char *const pp_placement_names[] = {
	[PP_PLACEMENT_VRAM] = "vram",
	[PP_PLACEMENT_SYSTEM] = "system",
	[PP_PLACEMENT_MIXED] = "mixed",
};
