// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "audit.h"
#include "base/wording.h"

void pp_table_mark(const struct pp_table *table, uint64_t offset, struct pp_finding *finding)
{
	const struct peerprobe_run *run = pp_table_find(table, offset);

	finding->offset = pp_known(offset);
	if (!run)
		return;
	finding->segment = pp_known(run->segment);
	pp_add_detail(finding,
		      "offset 0x%" PRIx64 " of the dma-buf is in segment %u, at DMA address %#llx",
		      offset, run->segment, run->dma_address + (offset - run->offset));
}

static bool audit_length(const struct pp_table *table, struct pp_finding *finding)
{
	uint64_t total = 0;

	for (size_t i = 0; i < table->segment_count; i++)
		total += table->segments[i].length;
	if (total >= table->size)
		return true;
	pp_found_fault(finding, PP_TABLE_SHORT, "%s %s of a dma-buf of %s",
		       pp_counted(table->segment_count, "segment covers", "segments cover").text,
		       pp_size_text(total).text, pp_size_text(table->size).text);
	pp_table_mark(table, total, finding);
	return false;
}

static bool audit_segment(const struct pp_table *table, size_t index, uint32_t max_segment,
			  struct pp_finding *finding)
{
	const struct peerprobe_segment *segment = &table->segments[index];

	if ((segment->dma_address | segment->length) % PP_PAGE)
		pp_found_fault(finding, PP_SEGMENT_UNALIGNED,
			       "segment %zu is %#llx bytes at %#llx, which is not whole pages",
			       index, segment->length, segment->dma_address);
	/* xe exceeds the default, and the engines that never raise it do not mind. */
	else if (segment->length > max_segment && max_segment != PP_DEFAULT_MAX_SEGMENT)
		pp_found_fault(finding, PP_SEGMENT_TOO_LONG,
			       "segment %zu is %s, and the peer's driver allows %s", index,
			       pp_size_text(segment->length).text, pp_size_text(max_segment).text);
	else
		return true;
	pp_table_mark(table, segment->offset, finding);
	return false;
}

static bool audit_run(const struct pp_table *table, const struct peerprobe_run *run,
		      struct pp_finding *finding)
{
	struct pp_text length;

	if (run->place == PEERPROBE_PLACE_RAM || run->place == PEERPROBE_PLACE_VRAM)
		return true;

	length = pp_size_text(run->length);
	if (run->place == PEERPROBE_PLACE_UNMAPPED)
		pp_found_fault(finding, PP_SEGMENT_UNMAPPED,
			       "the peer's IOMMU domain has no entry for %s at %#llx", length.text,
			       run->dma_address);
	else if (run->place == PEERPROBE_PLACE_BAR)
		pp_found_fault(finding, PP_OUTSIDE_BAR,
			       "%s lead to BAR %u of %s, not to the exporter's memory", length.text,
			       run->bar, pp_pci_run_owner(run).text);
	else
		pp_found_fault(finding, PP_OUTSIDE_BAR,
			       "%s lead to physical address %#llx, which is neither RAM nor a BAR",
			       length.text, run->physical);
	pp_table_mark(table, run->offset, finding);
	return false;
}

/* With the key beside it, so that sorting does not chase pointers through a large table. */
struct sorted_run {
	uint64_t physical;
	const struct peerprobe_run *run;
};

static int compare_physical(const void *left, const void *right)
{
	const struct sorted_run *a = left, *b = right;

	return (a->physical > b->physical) - (a->physical < b->physical);
}

/* Keeps the overlap that a reader of the dma-buf would meet first. */
static void report_overlap(const struct pp_table *table, const struct peerprobe_run *lower,
			   const struct peerprobe_run *upper, struct pp_finding *finding)
{
	uint64_t alias = lower->offset + (upper->physical - lower->physical);
	uint64_t first = pp_min(alias, upper->offset), second = pp_max(alias, upper->offset);

	if (finding->kind && (uint64_t)finding->offset.value <= second)
		return;
	pp_found_fault(finding, PP_TABLE_OVERLAP,
		       "offsets 0x%" PRIx64 " and 0x%" PRIx64
		       " of the dma-buf both lead to physical address %#llx",
		       first, second, upper->physical);
	finding->displacement = pp_known(first - second);
	pp_table_mark(table, second, finding);
}

static bool audit_overlap(const struct pp_table *table, struct pp_finding *finding)
{
	struct sorted_run *sorted = calloc(table->run_count + 1, sizeof(*sorted));
	struct pp_finding overlap = {};
	size_t i;

	if (!sorted)
		return pp_found_skip(finding, PP_RESOURCE_EXHAUSTED, NULL,
				     "out of memory while auditing the table");
	for (i = 0; i < table->run_count; i++)
		sorted[i] = (struct sorted_run){ table->runs[i].physical, &table->runs[i] };
	qsort(sorted, table->run_count, sizeof(*sorted), compare_physical);

	for (i = 1; i < table->run_count; i++)
		if (sorted[i].physical - sorted[i - 1].physical < sorted[i - 1].run->length)
			report_overlap(table, sorted[i - 1].run, sorted[i].run, &overlap);
	free(sorted);
	if (overlap.kind)
		*finding = overlap;
	return !overlap.kind;
}

bool pp_table_audit(const struct pp_table *table, uint32_t max_segment, struct pp_finding *finding)
{
	if (!audit_length(table, finding))
		return false;
	for (size_t i = 0; i < table->segment_count; i++)
		if (!audit_segment(table, i, max_segment, finding))
			return false;
	for (size_t i = 0; i < table->run_count; i++)
		if (!audit_run(table, &table->runs[i], finding))
			return false;
	return audit_overlap(table, finding);
}
