// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "harness/sources/source.h"
#include "pairs.h"

#define NAME_WIDTH 8
#define CELL_WIDTH 19

void pp_pairs_add(json_object *report, const struct pp_route *route)
{
	json_object *pair = pp_push_object(pp_get(report, "pairs") ?:
								     pp_put_array(report, "pairs"));

	pp_put_text(pair, "device", route->gpu->name.text);
	pp_put_text(pair, "peer", route->peer_name);
	pp_put_text(pair, "can_access_peer", NULL);
	if (route->link.can_access.known)
		pp_put_flag(pair, "can_access_peer", route->link.can_access.value);
	pp_put_flag(pair, "fabric", route->link.fabric);
	if (route->link.fabric)
		pp_push_text(pp_get(report, "notes"),
			     "Xe Link joins %s and %s, so their bytes may not have crossed PCIe",
			     route->peer_name, route->gpu->name.text);
}

static bool is_about_vram(json_object *result)
{
	const struct pp_source *source = pp_sources;

	while (source->memory && !(pp_text_is(result, "memory", source->memory) &&
				   pp_text_is(result, "style", source->style)))
		source++;
	return source->type == PEERPROBE_MEMORY_DEVICE;
}

static const char *outcome_of(json_object *pair, json_object *results)
{
	static const char *const keys[] = { "device", "peer", NULL };
	const char *outcome = "untried";
	bool reached = false;

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *result = pp_item(results, i);

		if (!pp_same_values(pair, result, keys) || !is_about_vram(result))
			continue;
		if (pp_text_is(result, "verdict", "fail"))
			return "failed";
		reached |= pp_get_flag(result, "peer_to_peer");
		if (pp_text_is(result, "kind", pp_kinds[PP_PEER_UNREACHABLE].name))
			outcome = "unreachable";
	}
	return reached ? "reached" : outcome;
}

void pp_pairs_finish(json_object *report)
{
	json_object *pairs = pp_get(report, "pairs");

	for (size_t i = 0; i < pp_length(pairs); i++)
		pp_put_text(pp_item(pairs, i), "outcome",
			    outcome_of(pp_item(pairs, i), pp_get(report, "results")));
}

const struct pp_schema pp_pair_schema[] = {
	{ "device", json_type_string, true },
	{ "peer", json_type_string, true },
	{ "can_access_peer", json_type_boolean },
	{ "outcome", json_type_string },
	{},
};

static json_object *find_pair(json_object *pairs, const char *device, const char *peer)
{
	for (size_t i = 0; i < pp_length(pairs); i++)
		if (pp_text_is(pp_item(pairs, i), "device", device) &&
		    pp_text_is(pp_item(pairs, i), "peer", peer))
			return pp_item(pairs, i);
	return NULL;
}

static void print_cell(struct pp_page *page, json_object *pair, int width)
{
	const char *answer = pp_get_flag(pair, "can_access_peer") ? "yes" : "no";
	enum pp_colour colour = pp_text_is(pair, "outcome", "reached") ? PP_GREEN : PP_DIM;
	char text[64] = "-";

	if (pair)
		snprintf(text, sizeof(text), "%s, %s",
			 pp_get(pair, "can_access_peer") ? answer : "?",
			 pp_get_text(pair, "outcome"));
	pp_print_in(page, pp_text_is(pair, "outcome", "failed") ? PP_RED : colour, "  %-*s", width,
		    text);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(pp_as_text(*(json_object *const *)a),
			  pp_as_text(*(json_object *const *)b));
}

/* The values that the pairs have for @key, sorted, and each once. */
static json_object *names_of(json_object *pairs, const char *key)
{
	json_object *names = pp_new_array();

	for (size_t i = 0; i < pp_length(pairs); i++) {
		size_t first = 0;

		while (!pp_same_value(pp_item(pairs, first), pp_item(pairs, i), key))
			first++;
		if (first == i)
			pp_push_shared(names, pp_get(pp_item(pairs, i), key));
	}
	if (names)
		json_object_array_sort(names, compare_names);
	return names;
}

void pp_pairs_print(struct pp_page *page, json_object *report)
{
	json_object *pairs = pp_get(report, "pairs"), *devices, *peers;

	if (!pp_length(pairs))
		return;
	devices = names_of(pairs, "device");
	peers = names_of(pairs, "peer");
	pp_print(page,
		 "GPU pairs: the answer of zeDeviceCanAccessPeer, and what happened in VRAM\n");
	pp_print_in(page, PP_BOLD, "%-*s", NAME_WIDTH, "memory");
	for (size_t j = 0; j < pp_length(peers); j++)
		pp_print_in(page, PP_BOLD, "  by %-*s", pp_item(peers, j + 1) ? CELL_WIDTH - 3 : 0,
			    pp_as_text(pp_item(peers, j)));
	pp_print(page, "\n");
	for (size_t i = 0; i < pp_length(devices); i++) {
		const char *device = pp_as_text(pp_item(devices, i));

		pp_print(page, "%-*s", NAME_WIDTH, device);
		for (size_t j = 0; j < pp_length(peers); j++)
			print_cell(page, find_pair(pairs, device, pp_as_text(pp_item(peers, j))),
				   pp_item(peers, j + 1) ? CELL_WIDTH : 0);
		pp_print(page, "\n");
	}
	pp_print(page, "\n");
	json_object_put(devices);
	json_object_put(peers);
}
