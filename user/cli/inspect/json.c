// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "base/pci.h"
#include "cli/machine.h"
#include "report.h"
#include "report/cases.h"
#include "report/schema.h"

static const char *const place_names[] = {
	[PEERPROBE_PLACE_UNMAPPED] = "unmapped", [PEERPROBE_PLACE_RAM] = "ram",
	[PEERPROBE_PLACE_VRAM] = "vram",	 [PEERPROBE_PLACE_BAR] = "bar",
	[PEERPROBE_PLACE_OTHER] = "other",
};

static bool is_in_bar(const struct peerprobe_run *run)
{
	return run->place == PEERPROBE_PLACE_VRAM || run->place == PEERPROBE_PLACE_BAR;
}

/* Where the byte that is @skip into @run leads. */
static void put_run(json_object *item, const struct peerprobe_run *run, uint64_t skip)
{
	pp_put_number(item, "offset", pp_known(run->offset + skip));
	pp_put_number(item, "length", pp_known(run->length - skip));
	pp_put_number(item, "segment", pp_known(run->segment));
	pp_put_address(item, "dma_address", run->dma_address + skip);
	pp_put_address(item, "physical", run->physical ? run->physical + skip : 0);
	pp_put_text(item, "place",
		    run->place < ARRAY_SIZE(place_names) ? place_names[run->place] : NULL);
	if (is_in_bar(run)) {
		pp_put_text(item, "device", pp_pci_run_owner(run).text);
		pp_put_number(item, "bar", pp_known(run->bar));
	} else if (run->place == PEERPROBE_PLACE_RAM) {
		pp_put_number(item, "numa_node", pp_known(run->numa_node));
	}
}

static void put_table(json_object *report, const struct pp_table *table)
{
	json_object *segments = pp_put_array(report, "segments"),
		    *runs = pp_put_array(report, "runs");

	for (size_t i = 0; i < table->segment_count; i++) {
		json_object *item = pp_push_object(segments);

		pp_put_number(item, "offset", pp_known(table->segments[i].offset));
		pp_put_number(item, "length", pp_known(table->segments[i].length));
		pp_put_address(item, "dma_address", table->segments[i].dma_address);
	}
	for (size_t i = 0; i < table->run_count; i++)
		put_run(pp_push_object(runs), &table->runs[i], 0);
}

static void put_chain(json_object *at, const struct pp_inspection *inspection, uint64_t bar_start)
{
	uint64_t offset = inspection->offset.value;
	const struct peerprobe_run *run = pp_table_find(&inspection->import.table, offset);
	char *hex = calloc(2, inspection->byte_count + 1);

	pp_put_number(at, "offset", inspection->offset);
	if (run)
		put_run(at, run, offset - run->offset);
	if (run && is_in_bar(run))
		pp_put_number(at, "bar_offset",
			      pp_known(run->physical + (offset - run->offset) - bar_start));

	for (size_t i = 0; hex && i < inspection->byte_count; i++)
		snprintf(hex + 2 * i, 3, "%02x", inspection->bytes[i]);
	pp_put_text(at, "engine", pp_engine_names[inspection->peer->mover->engine]);
	pp_put_text(at, "bytes", hex);
	free(hex);
}

static void put_finding(json_object *report, const struct pp_finding *finding)
{
	json_object *findings = pp_put_array(report, "findings");

	if (finding->verdict == PP_FAIL)
		pp_report_put_finding(pp_push_object(findings), finding);
	if (finding->verdict != PP_SKIP)
		return;
	pp_put_text(report, "unaudited", finding->reason);
	pp_push_text(pp_get(report, "notes"), "the table could not be audited: %s; %s",
		     finding->reason, finding->remedy ?: pp_kinds[finding->kind].remedy);
}

json_object *pp_inspect_report(const struct pp_inspection *inspection, int distance,
			       uint64_t bar_start)
{
	const struct peerprobe_import *import = &inspection->import;
	json_object *report = pp_report_create("inspect"),
		    *dmabuf = pp_put_object(report, "dmabuf");
	enum pp_placement placement = pp_import_placement(import, 0, import->size);

	pp_report_add_peer(report, inspection->peer, distance);
	pp_put_number(dmabuf, "inode", pp_known(inspection->inode));
	pp_put_text(dmabuf, "exporter", import->exporter);
	pp_put_number(dmabuf, "size", pp_known(import->size));
	pp_put_text(dmabuf, "placement", pp_placement_names[placement]);
	pp_put_text(dmabuf, "placement_evidence", pp_placement_evidence(import->peer, placement));
	put_finding(report, &inspection->finding);
	if (!import->attached)
		return report;

	if (pp_import_has_table(import)) {
		pp_put_flag(dmabuf, "peer2peer", import->peer2peer);
		pp_put_number(dmabuf, "page_size", pp_known(pp_table_page_size(&import->table)));
	}
	if (inspection->offset.known)
		put_chain(pp_put_object(report, "at"), inspection, bar_start);
	if (pp_import_has_table(import))
		put_table(report, &import->table);
	else
		pp_push_text(
			pp_get(report, "notes"),
			"for the segment table and the page map, load the module and use sudo");
	if (pp_import_has_table(import) && import->peer->mover->attaches_itself)
		pp_push_text(
			pp_get(report, "notes"),
			"the table of %s is not its own: the module attached a second time for it",
			import->peer->id.name);
	return report;
}

json_object *pp_process_report(int pid, const struct pp_held_dmabuf *list, size_t count)
{
	json_object *report = pp_report_create("inspect"), *dmabufs;

	pp_put_number(report, "pid", pp_known(pid));
	dmabufs = pp_put_array(report, "dmabufs");
	for (size_t i = 0; i < count; i++) {
		json_object *item = pp_push_object(dmabufs);

		pp_put_number(item, "fd", pp_known(list[i].fd));
		pp_put_number(item, "inode", pp_known(list[i].inode));
		pp_put_number(item, "size", pp_known(list[i].size));
		pp_put_text(item, "exporter", list[i].exporter);
	}
	return report;
}

static const struct pp_schema dmabuf_keys[] = {
	{ "fd", json_type_int },
	{ "inode", json_type_int },
	{ "size", json_type_int },
	{ "page_size", json_type_int },
	{},
};

static const struct pp_schema run_keys[] = {
	{ "offset", json_type_int },
	{ "length", json_type_int },
	{ "segment", json_type_int },
	{ "bar", json_type_int },
	{ "bar_offset", json_type_int },
	{ "numa_node", json_type_int },
	{},
};

const struct pp_schema pp_inspect_schema[] = {
	{ "pid", json_type_int },
	{ "dmabufs", json_type_array, .keys = dmabuf_keys },
	{ "dmabuf", json_type_object, .keys = dmabuf_keys },
	{ "segments", json_type_array },
	{ "runs", json_type_array, .keys = run_keys },
	{ "at", json_type_object, .keys = run_keys },
	{ "findings", json_type_array, .keys = pp_result_schema },
	{},
};

void pp_inspect_cases(json_object *cases, json_object *report)
{
	if (pp_length(pp_get(report, "findings")))
		pp_add_finding_cases(cases, pp_get(report, "findings"));
	else if (pp_get(report, "unaudited"))
		pp_add_case(cases, "table", "skip", pp_get_text(report, "unaudited"));
	else if (pp_get(report, "segments"))
		pp_add_case(cases, "table", "pass", "the table is sound");
	else if (pp_get(report, "dmabuf"))
		pp_add_case(cases, "table", "skip", "only the module sees the table");
}
