// SPDX-License-Identifier: MIT
#include <string.h>

#include "source.h"
#include "worker.h"

#define SOURCE(memory, style, ops, type, when, flags) \
	{ memory, style, &pp_##ops##_ops, PEERPROBE_MEMORY_##type, PP_WHEN_##when, flags },

struct pp_source pp_sources[PP_MAX_SOURCES + 1] = {
#include "sources.def"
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

int pp_source_add(struct pp_source source)
{
	for (int i = 0; i < PP_MAX_SOURCES; i++) {
		if (!pp_sources[i].memory) {
			source.style = strdup(source.style);
			if (!source.style)
				return pp_no_memory();
			pp_sources[i] = source;
			pp_sources[i].is_added = true;
		}
		if (!strcmp(pp_sources[i].memory, source.memory) &&
		    !strcmp(pp_sources[i].style, source.style))
			return i;
	}
	return pp_fail(-E2BIG, "too many kinds of memory; split the run");
}
