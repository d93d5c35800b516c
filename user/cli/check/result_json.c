// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <time.h>

#include "peer/import.h"
#include "result_json.h"

static const char *offset_evidence(const struct pp_result *result)
{
	if (!result->true_offset.known)
		return NULL;
	return result->offset_proved ? "content" : "derived";
}

static const char *data_name(const struct pp_result *result)
{
	if (!result->direction)
		return NULL;
	return result->constant ? "constant" : "pattern";
}

/* Unlike a pointer, an iova may well be 0. */
static struct pp_text address_text(uint64_t address)
{
	struct pp_text text;

	snprintf(text.text, sizeof(text.text), "0x%" PRIx64, address);
	return text;
}

static void put_way(json_object *item, const struct pp_result *result)
{
	const struct pp_region *region = &result->region;
	json_object *registration;

	pp_put_text(item, "attach",
		    result->attach.known ? pp_attach_names[result->attach.value] : NULL);
	pp_put_text(item, "way", result->way.name);
	if (result->second_attachment)
		pp_put_text(item, "table_attach", pp_attach_names[result->way.attach]);
	if (result->engine != PP_ENGINE_RDMA || !region->length)
		return;
	registration = pp_put_object(item, "registration");
	pp_put_text(registration, "extent", pp_extent_names[result->way.extent ?: PP_EXTENT_POOL]);
	pp_put_number(registration, "offset", pp_known(region->offset));
	pp_put_number(registration, "length", pp_known(region->length));
	pp_put_text(registration, "iova", address_text(region->iova).text);
	pp_put_text(registration, "key", region->local_key ? "local" : "remote");
}

/* @start_ns is by pp_now_ns(), or 0 for now. */
static void put_start(json_object *item, uint64_t start_ns)
{
	uint64_t ago = start_ns ? pp_now_ns() - start_ns : 0, ns;
	struct timespec now;
	char text[48];
	struct tm utc;

	clock_gettime(CLOCK_REALTIME, &now);
	ns = (uint64_t)now.tv_sec * PP_NS_PER_SECOND + now.tv_nsec - ago;
	now.tv_sec = (time_t)(ns / PP_NS_PER_SECOND);
	strftime(text, sizeof(text), "%FT%T", gmtime_r(&now.tv_sec, &utc));
	pp_append(text, sizeof(text), ".%06" PRIu64 "Z", ns % PP_NS_PER_SECOND / 1000);
	pp_put_text(item, "start", text);
}

static void put_course(json_object *item, const struct pp_result *result)
{
	json_object *ranges = pp_get(pp_get(item, "place"), "ranges");

	put_start(item, result->start_ns);
	pp_put_number(item, "duration_ns", pp_known(result->duration_ns));
	pp_put_number(item, "seed", result->seed);
	pp_put_text(item, "first_word",
		    result->first_word.known ? address_text(result->first_word.value).text : NULL);
	for (size_t i = 0; i < pp_length(ranges); i++)
		if (result->vram_offsets[i].known)
			pp_put_number(pp_item(ranges, i), "vram_offset", result->vram_offsets[i]);
}

static void put_result(json_object *item, const struct pp_result *result)
{
	pp_put_text(item, "name", result->name);
	pp_report_put_finding(item, &result->finding);
	pp_put_text(item, "known_fault", result->known_fault);
	pp_put_text(item, "memory", result->memory);
	pp_put_text(item, "style", result->style);
	pp_put_number(item, "size", pp_known(result->size));
	pp_put_number(item, "offset", pp_known(result->offset));
	pp_put_number(item, "length", pp_known(result->length));
	pp_put_number(item, "part", result->part);
	pp_put_number(item, "part_start", result->part_start);
	put_way(item, result);
	pp_put_text(item, "direction", result->direction);
	pp_put_text(item, "data", data_name(result));
	pp_put_text(item, "device", result->gpu);
	if (result->note)
		pp_put_text(item, "note", result->note);
	if (result->unlisted)
		pp_put_flag(item, "unlisted", true);
	if (result->isolated)
		pp_put_flag(item, "isolated", true);
	if (result->pools_forced)
		pp_put_flag(item, "pools_forced", true);
	pp_put_text(item, "peer", result->peer);
	pp_put_text(item, "engine", pp_engine_names[result->engine]);
	pp_put_text(item, "placement", pp_placement_names[result->placement]);
	pp_put_text(item, "placement_evidence", result->placement_evidence);
	pp_put_number(item, "numa_node", result->numa_node);
	pp_put_flag(item, "peer_to_peer",
		    result->finding.verdict == PP_PASS &&
			    pp_is_peer_to_peer(result->engine, result->placement));
	pp_put_address(item, "pointer", (uintptr_t)result->pointer);
	pp_put_text(item, "exporter", result->exporter);
	pp_put_number(item, "dmabuf_size", result->dmabuf_size);
	pp_put_number(item, "true_offset", result->true_offset);
	if (result->claimed_offset.known)
		pp_put_number(item, "claimed_offset", result->claimed_offset);
	pp_put_text(item, "offset_evidence", offset_evidence(result));
	pp_put_number(item, "segments", result->segments);
	pp_put_number(item, "longest_segment", result->longest_segment);
	put_course(item, result);
}

json_object *pp_check_report_result(const struct pp_result *result)
{
	json_object *item = pp_new_object();

	put_result(item, result);
	return item;
}

json_object *pp_check_report_running(const struct pp_result *result)
{
	json_object *item = pp_new_object();

	pp_put_text(item, "name", result->name);
	pp_put_number(item, "seed", result->seed);
	put_start(item, 0);
	if (result->work.total) {
		pp_put_number(item, "bytes_done", pp_known(result->work.done));
		pp_put_number(item, "bytes_total", pp_known(result->work.total));
	}
	return item;
}
