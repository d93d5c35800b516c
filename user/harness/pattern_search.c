// SPDX-License-Identifier: MIT
#include "pattern_search.h"
#include "peer/search.h"

#define SAMPLE_SIZE 64
#define SAMPLES 256

struct wanted {
	struct peerprobe_import *import;
	struct pp_pattern pattern;
	uint64_t size;
};

static int starts_at(const struct wanted *wanted, uint64_t offset)
{
	size_t length = pp_min(wanted->size, SAMPLE_SIZE);
	uint8_t sample[SAMPLE_SIZE];

	if (offset > wanted->import->size - wanted->size)
		return 0;
	return peerprobe_read(wanted->import, offset, sample, length) ?:
		       pp_pattern_check(wanted->pattern, 0, sample, length) == length;
}

static int follow_sample(const struct wanted *wanted, const struct peerprobe_piece *sample,
			 uint64_t *offset)
{
	struct pp_pattern found;
	uint64_t position;

	if (!pp_pattern_decode(sample->data, sample->length, &found, &position) ||
	    found.buffer != wanted->pattern.buffer ||
	    found.generation != wanted->pattern.generation)
		return 0;
	*offset = sample->offset - position;
	return starts_at(wanted, *offset);
}

static int search_by_samples(const struct wanted *wanted, uint64_t *offset)
{
	uint64_t at = 0, last = wanted->import->size - SAMPLE_SIZE;
	struct peerprobe_piece samples[SAMPLES];
	uint8_t bytes[SAMPLES][SAMPLE_SIZE];
	int found = 0;

	while (!found && at <= last) {
		size_t count = 0;

		for (; count < SAMPLES && at <= last; count++, at += wanted->size - SAMPLE_SIZE)
			samples[count] = (struct peerprobe_piece){ at, bytes[count], SAMPLE_SIZE };
		found = peerprobe_read_pieces(wanted->import, samples, count);
		for (size_t i = 0; !found && i < count; i++)
			found = follow_sample(wanted, &samples[i], offset);
	}
	return found;
}

int pp_search_pattern(struct peerprobe_import *import, struct pp_pattern pattern, uint64_t size,
		      struct pp_optional hint, uint64_t *offset)
{
	struct wanted wanted = { import, pattern, size };
	size_t length = pp_min(size, SAMPLE_SIZE);
	uint8_t start[SAMPLE_SIZE];
	int found;

	if (size > import->size)
		return 0;
	*offset = hint.value;
	found = hint.known ? starts_at(&wanted, *offset) : 0;
	if (found)
		return found;
	if (size >= PP_PAGE)
		return search_by_samples(&wanted, offset);
	*offset = 0;
	pp_pattern_fill(pattern, 0, start, length);
	return pp_search(import, start, length, offset, import->size - size);
}
