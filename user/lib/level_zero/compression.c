// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "base/linux_version.h"
#include "compression.h"

static long debug_key(const char *name, long unset)
{
	const char *value = getenv(name);

	return value ? strtol(value, NULL, 0) : unset;
}

bool pp_ze_compression_is_off(void)
{
	return debug_key("NEOReadDebugKeys", 0) && !debug_key("RenderCompressedBuffersEnabled", -1);
}

enum pp_compression pp_ze_compression_here(unsigned int device_id, const char *version)
{
	if (pp_ze_compression_is_off())
		return PP_NOT_COMPRESSED;
	return pp_ze_compression(device_id, version, pp_linux_version());
}
