// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/parse.h"
#include "base/wording.h"
#include "mismatch.h"

#define BYTES_SHOWN 8
/* A finding gives offsets in the dma-buf too, so each number says where it counts from. */
#define BYTE "byte 0x%" PRIx64 " of the allocation"

/* Threads find them in any order, and the lowest are kept. */
static void add_patch(struct pp_patches *patches, struct pp_patch patch)
{
	struct pp_patch *items = patches->items;
	unsigned int first = 0, end, kept;

	while (first < patches->count && items[first].end + PP_PAGE <= patch.start)
		first++;
	for (end = first; end < patches->count && items[end].start < patch.end + PP_PAGE; end++)
		patch = (struct pp_patch){ pp_min(patch.start, items[end].start),
					   pp_max(patch.end, items[end].end) };
	patches->more |= first == end && patches->count == PP_MAX_PATCHES;
	if (first == PP_MAX_PATCHES)
		return;
	kept = pp_min(patches->count - end, PP_MAX_PATCHES - first - 1);
	memmove(items + first + 1, items + end, kept * sizeof(*items));
	items[first] = patch;
	patches->count = first + 1 + kept;
}

static void count_bad_bytes(struct pp_mismatch *mismatch, uint64_t position, const uint8_t *data,
			    size_t length)
{
	uint8_t expected[PP_PAGE];

	for (size_t at = 0; at < length;) {
		size_t part, end = 0;

		at += pp_pattern_check(mismatch->expected, position + at, data + at, length - at);
		part = pp_min(length - at, sizeof(expected));
		pp_pattern_fill(mismatch->expected, position + at, expected, part);
		for (size_t i = 0; i < part; i++) {
			mismatch->bad_bytes += data[at + i] != expected[i];
			end = data[at + i] != expected[i] ? i + 1 : end;
		}
		if (part)
			add_patch(&mismatch->patches,
				  (struct pp_patch){ position + at, position + at + end });
		at += part;
	}
}

/* Displaced words can begin with the right byte by chance, so see where they really start. */
static size_t start_of_fault(uint64_t position, const uint8_t *data, size_t length,
			     size_t first_bad)
{
	struct pp_pattern found;
	uint64_t origin;

	if (!pp_pattern_decode(data + first_bad, length - first_bad, &found, &origin) ||
	    origin == position + first_bad)
		return first_bad;
	while (first_bad && origin-- && (position + first_bad) % sizeof(uint64_t) &&
	       pp_pattern_check(found, origin, data + first_bad - 1, 1))
		first_bad--;
	return first_bad;
}

void pp_mismatch_scan(struct pp_mismatch *mismatch, uint64_t position, const uint8_t *data,
		      size_t length)
{
	size_t good = pp_pattern_check(mismatch->expected, position, data, length);

	if (good == length)
		return;
	if (!mismatch->bad_bytes) {
		good = start_of_fault(position, data, length, good);
		mismatch->position = position + good;
		mismatch->sample_length = pp_min(length - good, sizeof(mismatch->sample));
		memcpy(mismatch->sample, data + good, mismatch->sample_length);
	}
	count_bad_bytes(mismatch, position + good, data + good, length - good);
}

void pp_mismatch_merge(struct pp_mismatch *mismatch, const struct pp_mismatch *other)
{
	if (other->bad_bytes && (!mismatch->bad_bytes || other->position < mismatch->position)) {
		mismatch->position = other->position;
		mismatch->sample_length = other->sample_length;
		memcpy(mismatch->sample, other->sample, sizeof(other->sample));
	}
	mismatch->bad_bytes += other->bad_bytes;
	mismatch->patches.more |= other->patches.more;
	for (unsigned int i = 0; i < other->patches.count; i++)
		add_patch(&mismatch->patches, other->patches.items[i]);
}

bool pp_mismatch_origin(const struct pp_mismatch *mismatch, struct pp_pattern *pattern,
			uint64_t *position)
{
	return pp_pattern_decode(mismatch->sample, mismatch->sample_length, pattern, position);
}

/* Is every wrong byte of the sample what @other has there? A fault may be one byte long. */
static bool is_left_from(const struct pp_mismatch *mismatch, struct pp_pattern other)
{
	uint8_t expected[sizeof(mismatch->sample)], left[sizeof(expected)];

	pp_pattern_fill(mismatch->expected, mismatch->position, expected, sizeof(expected));
	pp_pattern_fill(other, mismatch->position, left, sizeof(left));
	for (size_t i = 0; i < mismatch->sample_length; i++)
		if (mismatch->sample[i] != expected[i] && mismatch->sample[i] != left[i])
			return false;
	return true;
}

static bool is_untouched(const struct pp_mismatch *mismatch)
{
	return is_left_from(mismatch, pp_pattern_inverse(mismatch->expected));
}

/* The peer may have written the inverse since. */
static bool is_stale(const struct pp_mismatch *mismatch)
{
	return mismatch->earlier &&
	       (is_left_from(mismatch, *mismatch->earlier) ||
		is_left_from(mismatch, pp_pattern_inverse(*mismatch->earlier)));
}

static void name_stale_bytes(const struct pp_mismatch *mismatch, struct pp_finding *finding)
{
	pp_found_fault(finding, PP_DATA_STALE, BYTE " still holds what an earlier write left there",
		       mismatch->position);
}

static void name_foreign_bytes(const struct pp_mismatch *mismatch, struct pp_pattern found,
			       uint64_t origin, struct pp_finding *finding)
{
	int64_t displacement = (int64_t)(origin - mismatch->position);

	if (found.buffer != mismatch->expected.buffer) {
		pp_found_fault(finding, PP_PAGES_MISPLACED,
			       BYTE " holds byte 0x%" PRIx64 " of another allocation",
			       mismatch->position, origin);
	} else if (displacement) {
		pp_found_fault(finding, PP_PAGES_MISPLACED, BYTE " holds what belongs %s %s",
			       mismatch->position,
			       pp_size_text(displacement < 0 ? -displacement : displacement).text,
			       displacement < 0 ? "earlier" : "later");
		finding->displacement = pp_known(displacement);
	} else {
		name_stale_bytes(mismatch, finding);
	}
}

static void show_bytes(const struct pp_mismatch *mismatch, struct pp_finding *finding)
{
	size_t length = pp_min(mismatch->sample_length, BYTES_SHOWN);
	char wanted[3 * BYTES_SHOWN + 1] = "", found[sizeof(wanted)] = "";
	uint8_t expected[BYTES_SHOWN];

	pp_pattern_fill(mismatch->expected, mismatch->position, expected, length);
	for (size_t i = 0; i < length; i++) {
		pp_append(wanted, sizeof(wanted), " %02x", expected[i]);
		pp_append(found, sizeof(found), " %02x", mismatch->sample[i]);
	}
	finding->bad_bytes = pp_known(mismatch->bad_bytes);
	finding->patches = mismatch->patches;
	for (unsigned int i = 0; i < finding->patches.count; i++) {
		struct pp_patch *patch = &finding->patches.items[i];

		*patch = (struct pp_patch){ i ? patch->start - mismatch->position : 0,
					    patch->end - mismatch->position };
	}
	pp_add_detail(finding, "%s wrong; expected%s, found%s",
		      pp_counted(mismatch->bad_bytes, "byte is", "bytes are").text, wanted, found);
}

bool pp_mismatch_judge(const struct pp_mismatch *mismatch, enum pp_observation observation,
		       struct pp_finding *finding)
{
	uint64_t at = mismatch->position, origin;
	struct pp_pattern found;

	if (!mismatch->bad_bytes)
		return true;

	if (observation == PP_GUARD)
		pp_found_fault(finding, PP_WRITE_OVERRUN,
			       BYTE " is outside the transfer, and has changed", at);
	else if (is_untouched(mismatch) && observation == PP_PEER_WROTE)
		pp_found_fault(finding, PP_WRITE_LOST,
			       "the write reported success, and " BYTE " is unchanged", at);
	else if (is_untouched(mismatch))
		pp_found_fault(finding, PP_PEER_READ_FAILED,
			       "the read reported success, and " BYTE " never arrived", at);
	else if (is_stale(mismatch))
		name_stale_bytes(mismatch, finding);
	else if (pp_mismatch_origin(mismatch, &found, &origin))
		name_foreign_bytes(mismatch, found, origin, finding);
	else
		pp_found_fault(finding, PP_DATA_CORRUPT,
			       BYTE " is wrong, and belongs to no allocation's pattern", at);
	show_bytes(mismatch, finding);
	return false;
}
