// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "agenda.h"
#include "peer/peer.h"

struct pp_result pp_describe_source(const struct pp_matrix *matrix, const struct pp_source *source)
{
	const struct peerprobe_peer *peer = matrix->route->peer;

	return (struct pp_result){
		.memory = source->memory,
		.style = source->style,
		.gpu = matrix->route->gpu->name.text,
		.peer = peer->id.name,
		.attach = pp_peer_attach_mode(peer, PEERPROBE_ATTACH_DYNAMIC),
		.second_attachment = peer->mover->attaches_itself && pp_peer_has_table(peer),
		.engine = peer->mover->engine,
		.isolated = matrix->plan->isolated,
		.pools_forced = matrix->plan->pools_forced,
		.seed = pp_known(matrix->plan->seed),
	};
}

struct pp_result pp_describe_way(const struct pp_matrix *matrix, const struct pp_result *common,
				 const struct pp_way *way)
{
	struct pp_result result = *common;

	result.way = *way;
	result.attach = pp_peer_attach_mode(matrix->route->peer, way->attach);
	return result;
}

struct pp_result pp_describe(const struct pp_matrix *matrix, const struct pp_result *common,
			     const char *rest)
{
	struct pp_result result = *common;
	char *name = result.name;

	snprintf(name, PP_CASE_NAME_SIZE, "%s/%s/", result.memory, result.style);
	if (result.size)
		pp_append(name, PP_CASE_NAME_SIZE, "%s/", pp_size_word(result.size).text);
	pp_append(name, PP_CASE_NAME_SIZE, "%s", rest);
	if (result.part.known)
		pp_append(name, PP_CASE_NAME_SIZE, "/part%" PRId64, result.part.value);
	pp_append(name, PP_CASE_NAME_SIZE, "%s%s%s", matrix->suffix,
		  result.isolated ? "@alone" : "", result.pools_forced ? "@pools" : "");
	return result;
}

struct pp_result pp_describe_range(const struct pp_matrix *matrix, const struct pp_result *common,
				   const struct pp_range *range, const char *direction)
{
	struct pp_result result;
	char where[32], rest[96];

	snprintf(where, sizeof(where), "+%" PRIu64, range->offset);
	snprintf(rest, sizeof(rest), "%s/%s%s%s", common->way.name, range->name ?: where,
		 direction ? "/" : "", direction ?: "");
	result = pp_describe(matrix, common, rest);
	result.direction = direction;
	result.offset = range->offset;
	result.length = range->length;
	result.constant = range->constant;
	return result;
}

static bool is_chosen(const struct pp_matrix *matrix, const struct pp_result *common,
		      const struct pp_range *range, const char *direction)
{
	struct pp_result result;

	if (!matrix->plan->cases.count)
		return true;
	result = pp_describe_range(matrix, common, range, direction);
	return pp_selection_has(&matrix->plan->cases, result.name);
}

bool pp_agenda_make(const struct pp_matrix *matrix, const struct pp_source *source,
		    const struct pp_result *common, struct pp_agenda *agenda)
{
	const struct pp_plan *plan = matrix->plan;
	bool movable = source->ops->movable && common->way.attach != PEERPROBE_ATTACH_STATIC &&
		       !plan->read_only;
	struct pp_range ranges[PP_MAX_RANGES];
	size_t count = pp_plan_ranges(plan, &common->way, common->size, ranges);

	agenda->count = 0;
	for (const struct pp_range *range = ranges; range < ranges + count; range++) {
		struct pp_entry entry = { *range, is_chosen(matrix, common, range, "read"),
					  pp_plan_writes(plan, range) &&
						  is_chosen(matrix, common, range, "write") };

		/* A wrong constant means compression only where a pattern comes out right. */
		if (entry.lists_read && range->constant && !agenda->count)
			agenda->entries[agenda->count++] = (struct pp_entry){ ranges[0] };
		if (entry.lists_read || entry.writes)
			agenda->entries[agenda->count++] = entry;
	}
	agenda->moves = movable && is_chosen(matrix, common, &PP_MOVE_RANGE(common->size), "read");
	agenda->lists_unmap = (movable || (plan->cases.count && !agenda->count)) &&
			      is_chosen(matrix, common, &PP_UNMAP_RANGE(common->size), NULL);
	return agenda->count || agenda->moves || agenda->lists_unmap;
}

bool pp_agenda_has_cycles(const struct pp_matrix *matrix, const struct pp_source *source,
			  const struct pp_result *common)
{
	struct pp_result cycles = pp_describe(matrix, common, "cycles");

	/* They involve no peer, so once is enough. */
	return source->ops->cycle && !*matrix->suffix &&
	       pp_selection_has(&matrix->plan->cases, cycles.name);
}

bool pp_agenda_has_mmap(const struct pp_matrix *matrix, const struct pp_result *common)
{
	struct pp_result mmap = pp_describe(matrix, common, "mmap");

	/* It is about the exporter, so one peer is enough. */
	return matrix->plan->default_offsets && !*matrix->suffix &&
	       pp_selection_has(&matrix->plan->cases, mmap.name);
}

bool pp_agenda_lists_fds(const struct pp_matrix *matrix, const struct pp_source *source,
			 const struct pp_result *common)
{
	const struct pp_selection *cases = &matrix->plan->cases;
	struct pp_result fds = pp_describe(matrix, common, "fds");
	/* A source that has workers makes its calls there. */
	bool calls_runtime = (source->ops->needs_gpu && !source->ops->prepare) ||
			     matrix->route->peer->mover->engine == PP_ENGINE_GPU;

	for (size_t i = 0; calls_runtime && i < cases->count; i++)
		if (pp_glob_fits("*/fds*", cases->globs[i].text) &&
		    pp_selection_has(&(struct pp_selection){ cases->globs + i, 1 }, fds.name))
			return true;
	return false;
}

static bool list_case(const struct pp_matrix *matrix, const struct pp_result *common,
		      const struct pp_range *range, const char *direction)
{
	struct pp_result result = pp_describe_range(matrix, common, range, direction);

	return matrix->sink.record(matrix->sink.context, &result);
}

static bool list_way(const struct pp_matrix *matrix, const struct pp_source *source,
		     const struct pp_result *common)
{
	struct pp_agenda agenda;

	pp_agenda_make(matrix, source, common, &agenda);
	for (const struct pp_entry *entry = agenda.entries; entry < agenda.entries + agenda.count;
	     entry++)
		if ((entry->lists_read && !list_case(matrix, common, &entry->range, "read")) ||
		    (entry->writes && !list_case(matrix, common, &entry->range, "write")))
			return false;
	if (agenda.moves && !list_case(matrix, common, &PP_MOVE_RANGE(common->size), "read"))
		return false;
	return !agenda.lists_unmap ||
	       list_case(matrix, common, &PP_UNMAP_RANGE(common->size), NULL);
}

static bool list_if(bool listed, const struct pp_matrix *matrix, const struct pp_result *common,
		    const char *rest)
{
	struct pp_result result = pp_describe(matrix, common, rest);

	return !listed || matrix->sink.record(matrix->sink.context, &result);
}

static bool list_allocation(const struct pp_matrix *matrix, const struct pp_source *source,
			    const struct pp_result *common)
{
	struct pp_range ranges[PP_MAX_RANGES];
	struct pp_result in_way = *common;
	const struct pp_way *way;

	if (!pp_plan_ranges(matrix->plan, NULL, common->size, ranges))
		return true;
	for (size_t i = 0; (way = pp_plan_way(matrix->plan, matrix->route->peer, i)); i++) {
		in_way.way = *way;
		if (!list_way(matrix, source, &in_way))
			return false;
	}
	return list_if(pp_agenda_has_mmap(matrix, common), matrix, common, "mmap") &&
	       list_if(pp_agenda_has_cycles(matrix, source, common), matrix, common, "cycles") &&
	       list_if(pp_agenda_lists_fds(matrix, source, common), matrix, common, "fds");
}

static bool keep_and_stop(void *first, const struct pp_result *result)
{
	*(struct pp_result *)first = *result;
	return false;
}

bool pp_agenda_first(const struct pp_matrix *matrix, const struct pp_source *source,
		     const struct pp_result *common, struct pp_result *first)
{
	struct pp_matrix listing = *matrix;

	listing.sink = (struct pp_sink){ keep_and_stop, first };
	return common->way.name ? !list_way(&listing, source, common) :
				  !list_allocation(&listing, source, common);
}

bool pp_matrix_list(const struct pp_matrix *whole, const struct pp_source *source)
{
	struct pp_plan plan = pp_plan_for_source(whole->plan, source);
	struct pp_result common = pp_describe_source(whole, source);
	struct pp_matrix matrix = *whole;

	matrix.plan = &plan;
	for (size_t i = 0; i < plan.sizes.count; i++) {
		common.size = plan.sizes.items[i];
		if (!list_allocation(&matrix, source, &common))
			return false;
	}
	return true;
}
