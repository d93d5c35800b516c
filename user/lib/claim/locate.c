// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "locate.h"
#include "peer/search.h"

/* Content that repeats this quickly is a fill, and may well be somewhere else too. */
#define LONGEST_PERIOD 16
#define ANCHOR_SIZE 256
#define FILL_ANCHOR_SIZE MIB
/* Beyond this many near misses, the content is too common to be worth the time. */
#define MAX_CANDIDATES 256

struct locator {
	struct peerprobe_import *import;
	const struct pp_content *content;
	uint8_t *chunk;
	uint64_t chunk_position; /* UINT64_MAX before the first */

	/* The piece of the content to search for. */
	uint8_t *anchor;
	size_t anchor_length;
	uint64_t anchor_position;
	bool is_fill;
};

/* Returns the length of the chunk at @position, or a negative errno. */
static long load_chunk(struct locator *locator, uint64_t position)
{
	size_t length = pp_min(locator->content->length - position, PP_CHUNK);
	int err = 0;

	if (position != locator->chunk_position)
		err = locator->content->read(locator->content->owner, position, locator->chunk,
					     length);
	locator->chunk_position = err ? UINT64_MAX : position;
	return err ?: (long)length;
}

static size_t common_prefix(const uint8_t *a, const uint8_t *b, size_t length)
{
	size_t at = 0;

	while (length - at >= PP_PAGE && !memcmp(a + at, b + at, PP_PAGE))
		at += PP_PAGE;
	while (at < length && a[at] == b[at])
		at++;
	return at;
}

/* How far the data goes on repeating itself with some short period. */
static size_t fill_length(const uint8_t *data, size_t length)
{
	size_t longest = pp_min(length, LONGEST_PERIOD);

	for (size_t period = 1; period <= LONGEST_PERIOD && longest < length; period++)
		longest = pp_max(longest,
				 period + common_prefix(data, data + period, length - period));
	return longest;
}

static void set_anchor(struct locator *locator, size_t start, size_t length)
{
	memcpy(locator->anchor, locator->chunk + start, length);
	locator->anchor_length = length;
	locator->anchor_position = locator->chunk_position + start;
}

/* The best anchor lies where the content first stops being a fill. */
static int choose_anchor(struct locator *locator)
{
	locator->is_fill = true;
	for (uint64_t at = 0; at < locator->content->length && locator->is_fill; at += PP_CHUNK) {
		long length = load_chunk(locator, at);
		size_t fill, start;

		if (length < 0)
			return (int)length;
		fill = fill_length(locator->chunk, length);
		locator->is_fill = fill == (size_t)length;
		start = fill - pp_min(fill, ANCHOR_SIZE / 2);
		if (!locator->is_fill)
			set_anchor(locator, start, pp_min(length - start, ANCHOR_SIZE));
		else if (!at)
			set_anchor(locator, 0, pp_min(length, FILL_ANCHOR_SIZE));
	}
	return 0;
}

/* How many bytes at @offset agree with the content, or a negative errno. */
static int64_t agreement(struct locator *locator, uint64_t offset)
{
	uint64_t size = locator->import->size, total = locator->content->length;

	if (total > size || offset > size - total)
		return 0;
	for (uint64_t at = 0; at < total; at += PP_CHUNK) {
		long length = load_chunk(locator, at);
		size_t same;
		int err;

		if (length < 0)
			return length;
		err = pp_import_read_current(locator->import, offset + at, length);
		if (err)
			return err;
		same = common_prefix(locator->chunk, pp_import_window(locator->import, offset + at),
				     length);
		if (same < (size_t)length)
			return (int64_t)(at + same);
	}
	return (int64_t)total;
}

static int search(struct locator *locator, uint64_t *offset)
{
	uint64_t total = locator->content->length, size = locator->import->size;
	uint64_t hit = locator->anchor_position;
	int sighting = PP_NOWHERE;

	if (total > size)
		return PP_NOWHERE;
	for (int candidates = 0; candidates < MAX_CANDIDATES; candidates++) {
		int found = pp_search(locator->import, locator->anchor, locator->anchor_length,
				      &hit, size - total + locator->anchor_position);
		int64_t same;

		if (found <= 0)
			return found ?: sighting;
		same = agreement(locator, hit - locator->anchor_position);
		if (same < 0)
			return (int)same;

		if ((uint64_t)same == total) {
			if (sighting == PP_ONCE)
				return PP_AMBIGUOUS;
			sighting = PP_ONCE;
			*offset = hit - locator->anchor_position;
		} else if (locator->is_fill && total <= PP_CHUNK && same > 2 * LONGEST_PERIOD) {
			/* No match can start inside a stretch of the fill that is too short. */
			hit += same - 2 * LONGEST_PERIOD;
		}
		hit++;
	}
	return PP_AMBIGUOUS;
}

static int locate(struct locator *locator, struct pp_guesses *guesses, uint64_t *offset)
{
	int64_t total = (int64_t)locator->content->length, at_claimed, at_derived = 0;
	bool agree = (uint64_t)guesses->derived.value == guesses->claimed;

	at_claimed = choose_anchor(locator) ?: agreement(locator, guesses->claimed);
	if (at_claimed >= 0 && guesses->derived.known)
		at_derived = agree ? at_claimed : agreement(locator, guesses->derived.value);
	if (at_claimed < 0 || at_derived < 0)
		return (int)(at_claimed < 0 ? at_claimed : at_derived);

	guesses->claimed_matches = at_claimed == total;
	if (at_derived < total)
		return search(locator, offset);
	*offset = guesses->derived.value;
	if (guesses->claimed_matches && !agree)
		return PP_AMBIGUOUS;
	return locator->is_fill ? search(locator, offset) : PP_ONCE;
}

int pp_locate(struct peerprobe_import *import, const struct pp_content *content,
	      struct pp_guesses *guesses, uint64_t *offset)
{
	struct locator locator = {
		.import = import,
		.content = content,
		.chunk = malloc(pp_min(content->length, PP_CHUNK)),
		.chunk_position = UINT64_MAX,
		.anchor = malloc(pp_min(content->length, FILL_ANCHOR_SIZE)),
	};
	int result;

	if (locator.chunk && locator.anchor)
		result = locate(&locator, guesses, offset);
	else
		result = pp_no_memory();
	free(locator.chunk);
	free(locator.anchor);
	return result;
}
