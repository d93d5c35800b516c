// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "bytes.h"

#define SHOWN 16

static void log_bytes(const char *title, const uint8_t *bytes, size_t length)
{
	fprintf(stderr, "#   %-8s", title);
	for (size_t i = 0; i < length && i < SHOWN; i++)
		fprintf(stderr, " %02x", bytes[i]);
	fputc('\n', stderr);
}

static void log_difference(const uint8_t *expected, const uint8_t *seen, size_t length)
{
	size_t first = 0, last = 0, count = 0;

	for (size_t at = 0; at < length; at++) {
		if (expected[at] == seen[at])
			continue;
		if (!count++)
			first = at;
		last = at;
	}
	if (!count) {
		fputs("# The bytes differed, and then became equal: a write came late.\n", stderr);
		return;
	}
	fprintf(stderr, "# Bytes differ at offset 0x%zx (%zu of %zu, the last at 0x%zx):\n", first,
		count, length, last);
	log_bytes("expected", expected + first, length - first);
	log_bytes("seen", seen + first, length - first);
}

bool same_bytes(const void *expected, const void *seen, size_t length)
{
	if (!memcmp(expected, seen, length))
		return true;
	flockfile(stderr);
	log_difference(expected, seen, length);
	funlockfile(stderr);
	return false;
}
