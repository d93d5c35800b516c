// SPDX-License-Identifier: MIT
#include <string.h>

#include "source.h"
#include "worker.h"

#define SOURCE(memory, style, ops, type, when, flags) \
	{ memory, style, &pp_##ops##_ops, PEERPROBE_MEMORY_##type, PP_WHEN_##when, flags },

const struct pp_source pp_sources[] = {
#include "sources.def"
	{}
};

const struct pp_source *pp_source_named(const char *name)
{
	for (const struct pp_source *source = pp_sources; source->memory; source++) {
		size_t length = strlen(source->memory);

		if (!strncmp(name, source->memory, length) && name[length] == '/' &&
		    !strcmp(name + length + 1, source->style))
			return source;
	}
	return NULL;
}
