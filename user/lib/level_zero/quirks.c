// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "quirks.h"

/* The runtime reports its build number, and not its release. */
enum build {
	UNKNOWN = 0,
	V25_27 = 34303,
	V25_40 = 35563,
	V26_27 = 39122,
	V26_31 = 39395,
	LATEST = INT_MAX,
};

#define FETCHED_FD_LEAKS "Intel's runtime 26.27 leaks an fd whenever it opens an opaque IPC handle"
#define FETCHED_FD_IS_STALE \
	"Intel's runtime 26.27 caches an opaque IPC handle's fd beyond the memory's life"
#define CARRY_THE_FD "carry the fd yourself, by SCM_RIGHTS or peerprobe_ipc_take_fd()"

/* Each row holds from its first build to its last, both included. */
static const struct quirk {
	long first, last;
	struct pp_pools pools;
	struct pp_known_fault fault;
} quirks[] = {
	{ V25_27, LATEST, .pools = { 2 * MIB, MIB } },
	{ V25_40, V26_27 - 1, .pools = { 16 * MIB, 2 * MIB } },
	{ V26_27, V26_31 - 1, .pools = { 2 * MIB, 2 * MIB } },
	{ V26_31, LATEST, .pools = { 16 * MIB, 2 * MIB } },

	{ V26_27, V26_27,
	  .fault = { "ipc", "opaque-driver", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD } },
	{ V26_27, V26_27,
	  .fault = { "ipc", "driver-realloc", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD } },
	{ V26_27, V26_27,
	  .fault = { "ipc", "driver-realloc", PP_STALE_HANDLE, FETCHED_FD_IS_STALE,
		     CARRY_THE_FD } },
};

/* The last number of "1.15.39122", which a hotfix follows with "+14". */
static long build_of(const char *version)
{
	const char *dot = version ? strrchr(version, '.') : NULL;

	return dot ? strtol(dot + 1, NULL, 10) : UNKNOWN;
}

static bool holds(const struct quirk *quirk, long build)
{
	return quirk->first <= build && build <= quirk->last;
}

struct pp_pools pp_ze_pools(const char *version)
{
	long build = build_of(version);
	struct pp_pools pools = {};

	for (const struct quirk *quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++) {
		if (build != UNKNOWN && !holds(quirk, build))
			continue;
		pools.sizes |= quirk->pools.sizes;
		pools.largest_allocation = pp_max(pools.largest_allocation,
						  quirk->pools.largest_allocation);
	}
	return pools;
}

const struct pp_known_fault *pp_ze_known_fault(const char *version, const char *memory,
					       const char *style, enum pp_kind kind)
{
	for (const struct quirk *quirk = quirks; quirk < quirks + ARRAY_SIZE(quirks); quirk++) {
		const struct pp_known_fault *fault = &quirk->fault;

		if (fault->text && fault->kind == kind && holds(quirk, build_of(version)) &&
		    !strcmp(fault->memory, memory) && !strcmp(fault->style, style))
			return fault;
	}
	return NULL;
}
