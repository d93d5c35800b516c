// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "base/wording.h"
#include "peer/import.h"
#include "rig.h"
#include "runtime_fds.h"

#define BATCHES 4
#define CYCLES_IN_BATCH 4
/* No pool takes this, and a larger size would only be slower. */
#define LARGEST_CYCLED (3 * MIB)
#define TO_THE_RUNTIME "report it to the GPU runtime"

/* What goes wrong here has gone wrong in the allocation's own cases, which say so. */
static void cycle(const struct pp_matrix *matrix, const struct pp_source *source, uint64_t size)
{
	const struct pp_route *route = matrix->route;
	struct peerprobe_import import = {};
	struct pp_finding ignored;
	struct pp_rig rig;

	if (pp_rig_init_bare(&rig, matrix->workspace, source, pp_min(size, LARGEST_CYCLED), 0,
			     &ignored) &&
	    pp_rig_next_part(&rig, &ignored) && route->peer->mover->engine == PP_ENGINE_GPU)
		pp_import_init(&import, route->peer, rig.location.fd, route->gpu->address.text,
			       PEERPROBE_ATTACH_DYNAMIC, PEERPROBE_IMPORT_MAY_MOVE);
	pp_import_fini(&import);
	pp_rig_fini(&rig);
}

/* A new pool or a cache keeps an fd too, but only a leak goes on doing so. */
static bool leaks(const struct pp_matrix *matrix, const struct pp_source *source,
		  struct pp_result *result)
{
	struct pp_runtime_fds first, last;

	cycle(matrix, source, result->size);
	first = pp_fd_watch_count();
	last = first;
	for (int batch = 0; batch < BATCHES; batch++) {
		unsigned int count = last.count;

		for (int i = 0; i < CYCLES_IN_BATCH; i++)
			cycle(matrix, source, result->size);
		last = pp_fd_watch_count();
		if (last.count <= count)
			return false;
	}
	pp_found_fault(
		&result->finding, PP_FD_LEAK,
		"the runtime's fds went from %u to %u while memory was made, exported and freed %d times",
		first.count, last.count, BATCHES * CYCLES_IN_BATCH);
	pp_add_detail(&result->finding, "%s opened the most of them", last.opener);
	result->finding.remedy = TO_THE_RUNTIME;
	return true;
}

void pp_check_runtime_fds(const struct pp_matrix *matrix, const struct pp_source *source,
			  struct pp_runtime_fds before, struct pp_result *result)
{
	struct pp_runtime_fds after = pp_fd_watch_count();
	struct pp_finding *finding = &result->finding;

	if ((after.count > before.count && leaks(matrix, source, result)) ||
	    finding->verdict != PP_PASS)
		return;
	if (pp_fd_watch_count().is_full) {
		pp_found_skip(finding, PP_RESOURCE_EXHAUSTED,
			      "run fewer cases, with fewer inherited fds",
			      "every fd number that is watched is in use");
		return;
	}
	snprintf(finding->reason, sizeof(finding->reason),
		 "in %s, the runtime closed only its own fds, and kept %s",
		 pp_counted(after.calls - before.calls, "call", "calls").text,
		 after.count > before.count ? "some, but no more when that was repeated" : "none");
}

bool pp_blame_wrong_close(struct pp_result *result)
{
	struct pp_finding symptom = result->finding;

	if (!pp_fd_watch_check())
		return false;
	pp_found_fault(&result->finding, PP_FD_WRONG_CLOSE, "%s", peerprobe_error());
	if (symptom.verdict != PP_PASS)
		pp_add_detail(&result->finding, "the case saw: %s", symptom.reason);
	result->finding.remedy = TO_THE_RUNTIME;
	result->ends_run = true;
	return true;
}
