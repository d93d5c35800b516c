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

/* Of the allocation. */
struct span {
	uint64_t start;
	uint64_t end;
};

/*
 * Samples lie across the multiples of a power of two, and at both ends. So bytes that wrap at
 * 4 GiB come from another sample, and can be named. The span is empty past the last.
 */
static struct span span_at(const struct pp_rig *rig, uint64_t index)
{
	uint64_t length = rig->part_end - rig->part_start, stride = SAMPLE, middle;

	if (length <= PP_CPU_VIEW_LIMIT)
		return (struct span){ index ? rig->part_end : rig->part_start, rig->part_end };
	while (length / stride > PP_CPU_VIEW_LIMIT / SAMPLE)
		stride *= 2;
	if (index * stride >= length + stride)
		return (struct span){};
	middle = pp_min(index * stride, length);
	return (struct span){ rig->part_start + middle - pp_min(middle, SAMPLE / 2),
			      rig->part_start + pp_min(middle + SAMPLE / 2, length) };
}

/* checkpatch: MACRO_ARG_REUSE, as in every iterator. */
#define for_each_span(span, rig) \
	for (uint64_t i_ = 0; (span) = span_at(rig, i_), (span).start < (span).end; i_++)

uint8_t *pp_map_for_cpu(int fd, uint64_t offset, uint64_t length, struct pp_finding *finding)
{
	void *mapped = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, (off_t)offset);

	if (mapped != MAP_FAILED)
		return mapped;
	pp_found_skip(finding, errno == ENOMEM ? PP_RESOURCE_EXHAUSTED : PP_KIND_NONE,
		      errno == ENOMEM ? NULL : "none is needed, since mmap is optional",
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
	struct span span;

	pp_rig_choose_pattern(&rig->target, pp_data_key(result->seed.value, result->name));
	for_each_span(span, rig) if (pp_owner_write_part(
					     &rig->target, span.start,
					     span.end)) return pp_found_fault(&result->finding,
									      PP_SOURCE_FAILED,
									      "%s",
									      peerprobe_error());
	for_each_span(span, rig)
	{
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
static bool compare(const struct pp_rig *rig, const uint8_t *mapped, struct span span,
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
	struct span span = { rig->part_end - length, rig->part_end };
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

bool pp_compare_cpu_view(const struct pp_rig *rig, const uint8_t *mapped,
			 struct pp_finding *finding)
{
	struct span span;

	for_each_span(span, rig) if (!compare(rig, mapped + offset_of(rig, span.start), span,
					      finding)) return false;
	if (!compare_tail(rig, finding))
		return false;
	snprintf(finding->reason, sizeof(finding->reason), "the CPU and the peer agree on %s",
		 rig->part_end - rig->part_start > PP_CPU_VIEW_LIMIT ? "samples from end to end" :
								       "every byte");
	return true;
}
