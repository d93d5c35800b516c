// SPDX-License-Identifier: MIT
/*
 * The GPU's driver says how much of each DRM file's objects lies in which memory. So a new file,
 * which is given nothing but this dma-buf, says where that lies. On the exporter's own device the
 * file only takes a reference. On another it would attach, and count even VRAM as system memory.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <drm.h>

#include "base/dmabuf.h"
#include "base/drm_usage.h"
#include "base/render_node.h"
#include "import.h"

struct account {
	int node;
	struct pp_drm_usage empty; /* i915 gives even a new file page tables */
	enum pp_placement placement;
};

/* Where it cannot keep an account, the placement stays unknown, and that is no error. */
static int attach(struct peerprobe_import *import, const struct pp_binding *binding)
{
	struct drm_prime_handle prime = { .fd = binding->fd };
	struct account *account;

	if (!pp_exporter_is_gpu(import->exporter))
		return 0;
	account = calloc(1, sizeof(*account));
	if (!account)
		return -ENOMEM;
	import->witness_state = account;
	account->node = pp_render_node_open(binding->gpu);
	account->empty = pp_drm_usage_of(account->node);
	pp_drm_call(account->node, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime);
	return 0;
}

static int look(struct peerprobe_import *import)
{
	struct account *account = import->witness_state;
	enum pp_placement now;

	if (!account)
		return 0;
	now = pp_drm_usage_placement(account->empty, pp_drm_usage_of(account->node), import->size);
	import->generation += now != account->placement;
	account->placement = now;
	return 0;
}

static enum pp_placement placement(const struct peerprobe_import *import, uint64_t offset,
				   uint64_t length)
{
	const struct account *account = import->witness_state;

	return account && offset < import->size ? account->placement : PP_PLACEMENT_UNKNOWN;
}

static void detach(struct peerprobe_import *import, struct pp_unmap_audit *audit)
{
	struct account *account = import->witness_state;

	if (account && account->node >= 0)
		close(account->node);
	free(account);
	import->witness_state = NULL;
}

const struct pp_witness pp_accounting_witness = {
	.name = "accounting",
	.attach = attach,
	.look = look,
	.placement = placement,
	.detach = detach,
};
