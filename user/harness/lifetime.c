// SPDX-License-Identifier: MIT
#include "base/wording.h"
#include "judge/audit.h"
#include "lifetime.h"

struct move {
	struct pp_rig *rig;
	struct peerprobe_import *import;
	const struct pp_route *route;
	struct pp_result *result;
};

static int attach(const struct move *move, enum peerprobe_attach mode,
		  struct peerprobe_import *fresh)
{
	return pp_import_attach(fresh, move->route->peer, move->rig->location.fd,
				move->route->gpu->address.text, mode, PEERPROBE_IMPORT_MAY_MOVE);
}

static bool reads_right(const struct move *move)
{
	return pp_exchange_reread(move->rig, move->import, move->route, move->result);
}

/*
 * The module's attachment has followed a move, which says nothing of a device's own. The old place
 * may still hold the old bytes, so the device has to find new ones.
 */
static bool device_follows(const struct move *move)
{
	struct pp_finding *finding = &move->result->finding;
	struct pp_optional attach = move->result->attach;
	bool dynamic = attach.known && attach.value == PEERPROBE_ATTACH_DYNAMIC;

	if (attach.known && !dynamic)
		return pp_found_fault(
			finding, PP_MOVED_WHILE_PINNED,
			"a second attachment moved the buffer, although %s had pinned it",
			move->result->peer);
	if (!pp_rig_rewrite(&move->rig->target, 0, finding))
		return false;
	if (reads_right(move) || finding->kind != PP_DATA_STALE)
		return finding->verdict == PP_PASS;
	return pp_found_fault(finding, dynamic ? PP_MOVE_NOT_NOTIFIED : PP_MOVED_WHILE_PINNED,
			      "the buffer moved, and %s still reads its old place",
			      move->result->peer);
}

/* A fresh attachment shows where the buffer really is. The import's table is still its old one. */
static bool follows(const struct move *move, const struct peerprobe_import *fresh)
{
	struct pp_finding *finding = &move->result->finding;
	struct peerprobe_import *import = move->import;
	uint64_t generation = import->generation;

	if (pp_table_same_memory(&import->table, &fresh->table))
		return reads_right(move);

	if (move->result->way.attach == PEERPROBE_ATTACH_PINNED)
		pp_found_fault(
			finding, PP_MOVED_WHILE_PINNED,
			"a second attachment moved the buffer, although the first had pinned it");
	else if (!pp_import_refresh(import) && import->generation == generation)
		pp_found_fault(finding, PP_MOVE_NOT_NOTIFIED,
			       "the buffer moved, and the dynamic attachment was not told");
	else
		return import->peer->mover->attaches_itself ? device_follows(move) :
							      reads_right(move);

	if (import->table.run_count && fresh->table.run_count)
		pp_add_detail(finding,
			      "it started at physical address %#llx, and now does at %#llx",
			      import->table.runs[0].physical, fresh->table.runs[0].physical);
	pp_table_mark(&import->table, 0, finding);
	return false;
}

/* An importer without peer access makes the exporter evict the buffer, on real GPUs too. */
static bool evict(const struct move *move)
{
	struct peerprobe_import evictor;
	int err = attach(move, PEERPROBE_ATTACH_STATIC, &evictor);
	bool right;

	/* With a pin in the way, it is right to refuse. */
	if (err == -EINVAL || err == -EOPNOTSUPP || err == -EBUSY)
		return reads_right(move);
	if (err)
		return pp_found_fault(&move->result->finding, PP_IMPORT_FAILED, "%s",
				      peerprobe_error());
	right = follows(move, &evictor);
	pp_import_fini(&evictor);
	return right;
}

/* Mapping for a peer lets the exporter bring it back, though it need not. */
static bool invite_back(const struct move *move)
{
	struct peerprobe_import peer;
	bool right;

	if (attach(move, PEERPROBE_ATTACH_DYNAMIC, &peer))
		return pp_found_fault(&move->result->finding, PP_IMPORT_FAILED, "%s",
				      peerprobe_error());
	right = follows(move, &peer);
	pp_import_fini(&peer);
	return right;
}

void pp_check_move(struct pp_rig *rig, struct peerprobe_import *import,
		   const struct pp_route *route, struct pp_result *result)
{
	struct move move = { rig, import, route, result };
	struct pp_finding *finding = &result->finding;
	uint64_t generation;

	if (!pp_import_has_table(import)) {
		pp_found_skip(finding, PP_KIND_NONE, "load the module, and run as root",
			      "a move can be judged only from the exporter's segment table");
		return;
	}
	pp_exchange(rig, import, route, result, NULL, NULL);
	if (finding->verdict == PP_FAIL)
		pp_found_skip(finding, PP_KIND_NONE, PP_FIX_THE_READ,
			      "the read failed, so a move could not be judged");
	if (finding->verdict != PP_PASS)
		return;

	generation = import->generation;
	if (!evict(&move) || !invite_back(&move))
		return;
	if (result->way.attach == PEERPROBE_ATTACH_DYNAMIC && import->generation == generation &&
	    pp_likely_attach(result->attach) == PEERPROBE_ATTACH_DYNAMIC)
		pp_found_skip(finding, PP_KIND_NONE, "see that nothing else pins the buffer",
			      "the exporter could not be made to move the buffer");
}

static const char *remedy_for_no_audit(const struct peerprobe_import *import)
{
	if (!pp_import_has_table(import))
		return "load the module, and run as root";
	if (import->peer->iommu == PEERPROBE_IOMMU_OFF)
		return "boot with the IOMMU on";
	if (import->peer->iommu == PEERPROBE_IOMMU_PASSTHROUGH)
		return "boot with iommu.passthrough=0, and without iommu=pt";
	return "choose a DMA channel with --peer";
}

void pp_check_unmap(struct peerprobe_import *import, struct pp_result *result)
{
	struct pp_finding *finding = &result->finding;
	struct pp_unmap_audit audit = {};

	pp_import_unbind(import, &audit);
	if (!audit.pages) {
		pp_found_skip(
			finding, PP_KIND_NONE, remedy_for_no_audit(import),
			"an unmap can be checked only for a DMA channel behind a translating IOMMU");
	} else if (audit.leaked_pages) {
		pp_found_fault(finding, PP_MAPPING_LEAK,
			       "after the unmap, the peer can still reach %" PRIu64 " of %s",
			       audit.leaked_pages, pp_counted(audit.pages, "page", "pages").text);
		pp_table_mark(&import->table, audit.leak_offset, finding);
	} else {
		pp_append(finding->reason, sizeof(finding->reason), "%s unmapped",
			  pp_counted(audit.pages, "page was", "pages were").text);
	}
}
