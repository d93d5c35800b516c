// SPDX-License-Identifier: MIT
#include <string.h>

#include "cli/exit.h"
#include "harness/exchange.h"
#include "peer/choose.h"
#include "stand.h"

int pp_stand_import(struct pp_stand *stand, const struct pp_rig *rig, enum peerprobe_attach attach,
		    struct peerprobe_import *import)
{
	const struct pp_route *route = stand->check.routes;

	return pp_import_init(import, route->peer, rig->location.fd,
			      *rig->location.gpu ? rig->location.gpu : route->gpu->address.text,
			      attach, PEERPROBE_IMPORT_MAY_MOVE);
}

static void drop_buffer(struct pp_stand *stand)
{
	pp_import_fini(&stand->import);
	if (stand->proof.memory)
		pp_rig_fini(&stand->rig);
	stand->proof.memory = NULL;
}

static void try_source(struct pp_stand *stand, const struct pp_source *source, uint64_t size)
{
	const struct pp_route *route = stand->check.routes;
	struct pp_result *proof = &stand->proof;
	struct pp_rig *rig = &stand->rig;
	int err;

	drop_buffer(stand);
	*proof = (struct pp_result){ .memory = source->memory, .style = source->style };
	if (!pp_rig_init(rig, stand->check.workspaces, source, size, 0, &proof->finding))
		return;
	err = pp_stand_import(stand, rig, proof->way.attach, &stand->import);
	if (err) {
		pp_route_judge_refusal(route, pp_rig_is_vram(rig, route),
				       pp_likely_attach(
					       pp_peer_attach_mode(route->peer, proof->way.attach)),
				       stand->import.failed_stage, err, &proof->finding);
		return;
	}
	proof->length = rig->part_end;
	stand->stream = (struct pp_stream){ &stand->import, rig->location.offset, 0,
					    rig->part_end };
	pp_exchange(rig, &stand->import, route, proof, NULL, NULL);
}

int pp_stand_open(struct pp_stand *stand, const struct pp_check_options *options)
{
	const struct pp_plan *plan = &stand->check.plan;
	const struct pp_finding *finding = &stand->proof.finding;
	int err;

	memset(stand, 0, sizeof(*stand));
	err = pp_check_init(&stand->check, options);
	if (err)
		return err;
	if (*stand->check.given.notice)
		complain("%s", stand->check.given.notice);
	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct pp_source *source = &pp_sources[plan->sources.items[i]];

		/* Importing a pool costs the same whatever the allocation's size. */
		if (i + 1 < plan->sources.count && !strcmp(source->style, "pooled"))
			continue;
		try_source(stand, source, plan->sizes.items[0]);
		if (finding->verdict == PP_PASS)
			return 0;
		if (finding->verdict == PP_FAIL)
			return pp_fail(-EBADMSG, "%s: %s; run 'peerprobe check'",
				       pp_kinds[finding->kind].name, finding->reason);
	}
	return pp_fail(-ENODEV, "%s; choose another --memory or --peer", finding->reason);
}

void pp_stand_close(struct pp_stand *stand)
{
	drop_buffer(stand);
	pp_check_fini(&stand->check);
}

int pp_stand_run_dmatest(struct pp_stand *stand, struct pp_dmatest *dmatest)
{
	struct peerprobe_peer **peer = &stand->check.peers[0], before = **peer;
	int result, err;

	pp_import_fini(&stand->import);
	peerprobe_peer_close(*peer);
	*peer = NULL;
	result = pp_dmatest_run(before.id.name, dmatest);

	err = pp_peer_open_candidate(&before.id, before.mover->engine, peer);
	stand->check.routes->peer = *peer;
	if (err)
		return err;
	stand->check.routes->peer_name = (*peer)->id.name;
	(*peer)->lanes = before.lanes;
	(*peer)->chosen_because = before.chosen_because;
	err = pp_stand_import(stand, &stand->rig, stand->proof.way.attach, &stand->import);
	return err ?: result;
}
