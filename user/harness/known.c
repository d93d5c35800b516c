// SPDX-License-Identifier: MIT
/* Faults that were seen in a release of Intel's runtime, and traced to its source. */
#include <string.h>

#include "known.h"

#define FETCHED_FD_LEAKS "Intel's runtime 26.27 leaks an fd whenever it opens an opaque IPC handle"
#define FETCHED_FD_IS_STALE \
	"Intel's runtime 26.27 caches an opaque IPC handle's fd beyond the memory's life"
#define CARRY_THE_FD "carry the fd yourself, by SCM_RIGHTS or peerprobe_ipc_take_fd()"

static const struct {
	const char *build; /* as the version string has it */
	const char *memory;
	const char *style;
	enum pp_kind kind;
	const char *fault;
	const char *remedy;
} known_faults[] = {
	{ ".39122", "ipc", "opaque-driver", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD },
	{ ".39122", "ipc", "driver-realloc", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD },
	{ ".39122", "ipc", "driver-realloc", PP_STALE_HANDLE, FETCHED_FD_IS_STALE, CARRY_THE_FD },
};

void pp_mark_known_fault(struct pp_result *result, const char *runtime_version)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_faults); i++) {
		if (result->finding.verdict != PP_FAIL ||
		    result->finding.kind != known_faults[i].kind ||
		    !strstr(runtime_version, known_faults[i].build) ||
		    strcmp(result->memory, known_faults[i].memory) != 0 ||
		    strcmp(result->style, known_faults[i].style) != 0)
			continue;
		result->known_fault = known_faults[i].fault;
		result->finding.remedy = known_faults[i].remedy;
		pp_add_detail(&result->finding, "known fault: %s", result->known_fault);
	}
}
