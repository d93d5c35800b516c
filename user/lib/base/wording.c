// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "wording.h"

struct pp_phrase pp_counted(uint64_t count, const char *one, const char *many)
{
	struct pp_phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " %s", count,
		 count == 1 ? one : many);
	return phrase;
}

static const char *exhaustion(int err)
{
	switch (-err) {
	case ENOMEM:
		return "out of memory; free some, or raise 'ulimit -v'";
	case EMFILE:
		return "out of file descriptors; raise 'ulimit -n'";
	case ENFILE:
		return "the system is out of file descriptors; raise the sysctl fs.file-max";
	default:
		return NULL;
	}
}

bool pp_is_exhaustion(int err)
{
	return exhaustion(err);
}

const char *pp_strerror(int err)
{
	return exhaustion(err) ?: strerror(-err);
}
