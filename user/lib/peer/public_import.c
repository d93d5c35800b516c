// SPDX-License-Identifier: MIT
/* Imports as the C API has them. pieces.c moves their bytes. */
#include <stdlib.h>

#include "base/dmabuf.h"
#include "import.h"

int peerprobe_import(struct peerprobe_peer *peer, int fd, const char *gpu,
		     enum peerprobe_attach attach, unsigned int flags,
		     struct peerprobe_import **created)
{
	struct peerprobe_import *import = malloc(sizeof(*import));
	int err = import ? pp_import_init(import, peer, fd, gpu, attach, flags) : pp_no_memory();

	if (err)
		free(import);
	else
		*created = import;
	return err;
}

static int check_registration(const struct peerprobe_registration *wanted)
{
	uint64_t size;
	int err = pp_dmabuf_size(wanted->fd, &size);

	if (err)
		return err;
	if (wanted->flags & ~(PEERPROBE_REGISTER_MAY_MOVE | PEERPROBE_REGISTER_LOCAL_KEY))
		return pp_fail(-EINVAL, "unknown flags; this library is older than its header");
	if (!wanted->length)
		return pp_fail(-EINVAL, "a registration needs a length of at least one byte");
	if (wanted->length > size || wanted->offset > size - wanted->length)
		return pp_fail(-ERANGE,
			       "%s at offset %#" PRIx64 " pass the end of the %s dma-buf; %s",
			       pp_size_text(wanted->length).text, wanted->offset,
			       pp_size_text(size).text, "lower the offset or the length");
	return 0;
}

int peerprobe_register(struct peerprobe_peer *peer, const struct peerprobe_registration *wanted,
		       struct peerprobe_import **created)
{
	struct pp_region region = { wanted->offset, wanted->length, wanted->iova,
				    wanted->flags & PEERPROBE_REGISTER_LOCAL_KEY };
	bool may_move = wanted->flags & PEERPROBE_REGISTER_MAY_MOVE;
	struct peerprobe_import *import;
	int err = check_registration(wanted);

	if (err)
		return err;
	import = malloc(sizeof(*import));
	if (!import)
		return pp_no_memory();
	err = pp_import_attach(import, peer, wanted->fd, wanted->gpu, PEERPROBE_ATTACH_DYNAMIC,
			       may_move ? PEERPROBE_IMPORT_MAY_MOVE : 0);
	err = err ?: pp_import_bind(import, wanted->fd, region);
	if (err)
		peerprobe_release(import);
	else
		*created = import;
	return err;
}

void peerprobe_release(struct peerprobe_import *import)
{
	if (import)
		pp_import_fini(import);
	free(import);
}

int peerprobe_import_runs(struct peerprobe_import *import, const struct peerprobe_run **runs,
			  size_t *count)
{
	int err = pp_import_refresh(import);

	*runs = import->table.runs;
	*count = import->table.run_count;
	if (!err && !pp_import_has_table(import))
		return pp_fail(-EOPNOTSUPP,
			       "only the module sees a mapping; load it, and use sudo");
	return err;
}

int peerprobe_import_placement(struct peerprobe_import *import, const char **placement,
			       const char **evidence)
{
	int err = pp_import_refresh(import);
	struct pp_region region = import->binding.region;
	enum pp_placement seen = err ? PP_PLACEMENT_UNKNOWN :
				       pp_import_placement(import, region.offset, region.length);

	*placement = pp_placement_names[seen];
	*evidence = pp_placement_evidence(import->peer, seen);
	return err;
}
