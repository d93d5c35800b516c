// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/dmabuf.h"
#include "exporters/exporter.h"
#include "trial.h"

enum pp_trial pp_try_route(struct peerprobe_peer *peer, const char *gpu)
{
	struct pp_export vram = { 64 * KIB, PP_XE_VRAM, gpu };
	struct peerprobe_import import = { .peer = peer };
	int err;

	if (!*gpu || pp_export_xe(&vram))
		return PP_NOT_TRIED;
	import.size = vram.length;
	import.binding = (struct pp_binding){ vram.dmabuf, pp_import_whole(&import), .gpu = gpu };
	err = peer->mover->bind(&import, &import.binding);
	peer->mover->unbind(&import);
	pp_export_destroy(&vram);
	if (!err)
		return PP_TRIAL_ACCEPTED;
	return err == -EOPNOTSUPP || err == -EINVAL ? PP_TRIAL_REFUSED : PP_NOT_TRIED;
}

bool pp_binding_could_move(const struct peerprobe_import *import)
{
	const struct pp_witness *witness = import->peer->witness;
	struct pp_optional mode = import->peer->limits.own_attach;
	bool is_i915 = !strcmp(import->exporter, "i915");

	/* Only a GPU's driver has another place for a buffer. */
	if (!pp_exporter_is_gpu(import->exporter) && *import->exporter)
		return false;
	if (witness && witness->placement(import, 0, import->size) == PP_PLACEMENT_SYSTEM)
		return false;
	/* The module has just attached for the same function, and saw no danger in that. */
	if (pp_import_has_table(import) &&
	    (is_i915 || (mode.known && mode.value == PEERPROBE_ATTACH_DYNAMIC)))
		return false;
	return pp_try_route(import->peer, import->gpu.text) != PP_TRIAL_ACCEPTED;
}
