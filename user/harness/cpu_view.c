// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "cpu_access.h"
#include "cpu_view.h"
#include "owner.h"

#define SAMPLE (2 * MIB)
#define TAIL (64 * KIB)

/*
 * Samples lie across the multiples of a power of two, and at both ends. So bytes that wrap at
 * 4 GiB come from another sample, and can be named.
 */
bool pp_next_sample(struct pp_sample *sample, uint64_t start, uint64_t end)
{
	uint64_t length = end - start, stride = SAMPLE, middle;

	if (sample->end == end)
		return false;
	if (length <= PP_CPU_VIEW_LIMIT) {
		*sample = (struct pp_sample){ start, end };
		return true;
	}
	while (length / stride > PP_CPU_VIEW_LIMIT / SAMPLE)
		stride *= 2;
	middle = sample->end ? pp_min(pp_round_up(sample->end - start, stride), length) : 0;
	*sample = (struct pp_sample){ start + middle - pp_min(middle, SAMPLE / 2),
				      start + pp_min(middle + SAMPLE / 2, length) };
	return true;
}

uint8_t *pp_map_for_cpu(int fd, uint64_t offset, uint64_t length, struct pp_finding *finding)
{
	void *mapped = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, (off_t)offset);

	if (mapped != MAP_FAILED)
		return mapped;
	pp_found_skip(finding, errno == ENOMEM ? PP_RESOURCE_EXHAUSTED : PP_KIND_NONE,
		      errno == ENOMEM ? NULL : "choose memory whose exporter has an mmap",
		      "the CPU cannot map the dma-buf: %s", strerror(errno));
	return NULL;
}

int pp_sync_fd(int fd)
{
	return pp_exporter_needs_sync(pp_dmabuf_exporter(fd).text) ? fd : -1;
}

bool pp_take_peers_view(struct pp_rig *rig, struct peerprobe_import *import,
			const struct pp_route *route, struct pp_result *result)
{
	struct pp_result read = *result;
	uint64_t start = rig->part_start, end = rig->part_end;

	pp_rig_choose_pattern(&rig->target, pp_data_key(result->seed.value, result->name));
	for (struct pp_sample span = {}; pp_next_sample(&span, start, end);)
		if (pp_owner_write_part(&rig->target, span.start, span.end))
			return pp_found_fault(&result->finding, PP_SOURCE_FAILED, "%s",
					      peerprobe_error());
	for (struct pp_sample span = {}; pp_next_sample(&span, start, end);) {
		read.offset = span.start;
		read.length = span.end - span.start;
		pp_exchange_unverified(rig, import, route, &read, NULL, NULL);
		result->finding = read.finding;
		if (read.finding.verdict != PP_PASS)
			return false;
	}
	return true;
}

static uint64_t offset_of(const struct pp_rig *rig, uint64_t position)
{
	return rig->location.offset + position - rig->part_start;
}

static bool found_difference(const struct pp_rig *rig, const struct pp_mismatch *data,
			     struct pp_finding *finding)
{
	uint64_t offset = offset_of(rig, data->position);

	pp_mismatch_judge(data, PP_PEER_READ, finding);
	if (finding->kind == PP_PAGES_MISPLACED)
		pp_add_detail(finding, "for the CPU, %s", finding->reason);
	finding->kind = PP_MMAP_DIFFERS;
	finding->offset = pp_known(offset);
	snprintf(finding->reason, sizeof(finding->reason),
		 "at offset 0x%" PRIx64
		 " of the dma-buf, the peer reads the right bytes and the CPU does not",
		 offset);
	return false;
}

/* @mapped has the span's first byte. */
static bool compare(const struct pp_rig *rig, const uint8_t *mapped, struct pp_sample span,
		    struct pp_finding *finding)
{
	struct pp_mismatch data = { rig->target.pattern };
	uint8_t *scratch = rig->target.workspace->scratch;
	int sync_fd = pp_sync_fd(rig->location.fd);

	for (uint64_t at = span.start; at < span.end; at += PP_SCRATCH_SIZE) {
		size_t length = pp_min(span.end - at, PP_SCRATCH_SIZE);

		if (pp_cpu_read(sync_fd, scratch, mapped + (at - span.start), length))
			return pp_found_fault(finding, PP_MMAP_DIFFERS,
					      "the peer reads the %s from offset 0x%" PRIx64
					      ", and %s",
					      pp_size_text(length).text, offset_of(rig, at),
					      peerprobe_error());
		pp_mismatch_scan(&data, at, scratch, length);
	}
	return !data.bad_bytes || found_difference(rig, &data, finding);
}

/* An exporter may refuse a mapping that starts within the dma-buf, but must not get it wrong. */
static bool compare_tail(const struct pp_rig *rig, struct pp_finding *finding)
{
	uint64_t length = pp_min((rig->part_end - rig->part_start + 1) / 2, TAIL);
	struct pp_sample span = { rig->part_end - length, rig->part_end };
	uint64_t offset = offset_of(rig, span.start), skipped = offset % sysconf(_SC_PAGESIZE);
	struct pp_finding refusal;
	uint8_t *mapped = pp_map_for_cpu(rig->location.fd, offset - skipped, skipped + length,
					 &refusal);
	bool same;

	if (!mapped)
		return true;
	same = compare(rig, mapped + skipped, span, finding);
	munmap(mapped, skipped + length);
	if (!same)
		pp_add_detail(finding,
			      "that mapping starts at offset 0x%" PRIx64 "; one from 0 is right",
			      offset - skipped);
	return same;
}

/* Intel's own i915 and DRM's shmem helper have always done this. xe must not. */
static bool maps_only_from_0(const struct pp_rig *rig, const struct pp_result *result)
{
	const struct pp_finding *finding = &result->finding;
	const struct pp_source *source = rig->target.source;
	bool may_be_shmem = source->ops->is_given || !strcmp(source->memory, "drm");

	return (!strcmp(result->exporter, "i915") ||
		(!strcmp(result->exporter, "drm") && may_be_shmem)) &&
	       finding->displacement.known &&
	       (uint64_t)(finding->offset.value + finding->displacement.value) < PP_PAGE;
}

void pp_compare_cpu_view(const struct pp_rig *rig, const uint8_t *mapped, struct pp_result *result)
{
	struct pp_finding *finding = &result->finding;

	for (struct pp_sample span = {}; pp_next_sample(&span, rig->part_start, rig->part_end);)
		if (!compare(rig, mapped + offset_of(rig, span.start), span, finding))
			return;
	if (!compare_tail(rig, finding)) {
		if (!maps_only_from_0(rig, result))
			return;
		result->note =
			"the DRM driver's mmap ignores its offset, so map only from offset 0";
	}
	*finding = (struct pp_finding){};
	snprintf(finding->reason, sizeof(finding->reason), "the CPU and the peer agree on %s%s",
		 rig->part_end - rig->part_start > PP_CPU_VIEW_LIMIT ? "samples from end to end" :
								       "every byte",
		 result->note ? ", but only in a mapping from offset 0" : "");
}
