// SPDX-License-Identifier: MIT
#include <string.h>

#include "search.h"

int pp_search(struct peerprobe_import *import, const void *needle, size_t length, uint64_t *offset,
	      uint64_t last)
{
	/* Chunks overlap, so that a match across two of them is seen. */
	for (uint64_t at = *offset; at <= last; at += PP_CHUNK - length + 1) {
		size_t part = pp_min(last + length - at, PP_CHUNK);
		const uint8_t *window = pp_import_window(import, at), *match;
		int err = pp_import_read_current(import, at, part);

		if (err)
			return err;
		match = memmem(window, part, needle, length);
		if (match) {
			*offset = at + (match - window);
			return 1;
		}
	}
	return 0;
}
