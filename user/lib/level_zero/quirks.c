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
	V26_09 = 37435,
	V26_27 = 39122,
	V26_31 = 39395,
	LATEST = INT_MAX,
};

/* Of 26.09, this hotfix is the first that decompresses. It needs xe's VM_BIND_FLAG_DECOMPRESS. */
#define V26_09_DECOMPRESSES 10
#define XE_DECOMPRESSES PP_LINUX(7, 1)

#define FETCHED_FD_LEAKS \
	"Intel's runtimes 26.09 to 26.31 leak an fd whenever they open an opaque IPC handle"
#define FETCHED_FD_IS_STALE \
	"Intel's runtimes 26.09 to 26.31 cache an opaque IPC handle's fd beyond the memory's life"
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

	{ V26_09, V26_31,
	  .fault = { "ipc", "opaque-driver", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD } },
	{ V26_09, V26_31,
	  .fault = { "ipc", "driver-realloc", PP_FD_LEAK, FETCHED_FD_LEAKS, CARRY_THE_FD } },
	{ V26_09, V26_31,
	  .fault = { "ipc", "driver-realloc", PP_STALE_HANDLE, FETCHED_FD_IS_STALE,
		     CARRY_THE_FD } },
};

/* The GPUs whose plain device memory the runtime compresses. */
static const struct {
	unsigned int first_id, last_id;
	bool can_decompress;
} compressing[] = {
	{ 0xe200, 0xe2ff, true }, /* Battlemage */
	{ 0xb080, 0xb0bf, false }, /* Panther Lake */
	{ 0xfd80, 0xfd8f, false }, /* Wildcat Lake */
	{ 0xd740, 0xd75f, false }, /* Nova Lake */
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

static bool runtime_decompresses(const char *version)
{
	const char *hotfix = version ? strchr(version, '+') : NULL;

	if (build_of(version) != V26_09)
		return build_of(version) > V26_09;
	return hotfix && strtol(hotfix + 1, NULL, 10) >= V26_09_DECOMPRESSES;
}

enum pp_compression pp_ze_compression(unsigned int device_id, const char *version,
				      unsigned int linux_version)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressing); i++) {
		if (device_id < compressing[i].first_id || device_id > compressing[i].last_id)
			continue;
		if (compressing[i].can_decompress && runtime_decompresses(version) &&
		    linux_version >= XE_DECOMPRESSES)
			return PP_COMPRESSED_UNTIL_SHARED;
		return PP_STAYS_COMPRESSED;
	}
	return PP_NOT_COMPRESSED;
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
