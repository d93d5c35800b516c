// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "ring.h"
#include "workspace.h"

static unsigned int lanes_for(uint64_t size)
{
	return pp_ring_lanes((size + PP_SCRATCH_SIZE - 1) / PP_SCRATCH_SIZE, 1);
}

int pp_workspace_open(struct pp_workspace *workspace, const char *name, uint64_t size)
{
	workspace->lanes = lanes_for(size);
	return peerprobe_gpu_open(name, &workspace->gpu) ?:
		       peerprobe_alloc(workspace->gpu, PEERPROBE_MEMORY_HOST, 0,
				       workspace->lanes * PP_SCRATCH_SIZE,
				       (void **)&workspace->scratch);
}

int pp_workspace_do_without_gpu(struct pp_workspace *workspace, uint64_t size)
{
	workspace->lanes = lanes_for(size);
	workspace->scratch = malloc(workspace->lanes * PP_SCRATCH_SIZE);
	return workspace->scratch ? 0 : pp_no_memory();
}

void pp_workspace_close(struct pp_workspace *workspace)
{
	for (const struct pp_source *source = pp_sources; source->memory; source++)
		if (source->ops->finish)
			source->ops->finish(workspace);
	if (workspace->gpu)
		peerprobe_free(workspace->gpu, workspace->scratch);
	else
		free(workspace->scratch);
	peerprobe_gpu_close(workspace->gpu);
	*workspace = (struct pp_workspace){};
}
