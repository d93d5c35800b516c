// SPDX-License-Identifier: MIT
/*
 * Where the CPU copied before, a NIC or a GPU may move the data now, or the other way round. Their
 * cases are not named after attach modes, so each old case is matched with one of the same range.
 */
#include <stdio.h>
#include <string.h>

#include "base/evidence.h"
#include "harness/way.h"
#include "report.h"

struct key {
	char text[384];
};

bool pp_diff_is_by_device(json_object *result)
{
	for (enum pp_engine engine = PP_ENGINE_DMA; engine < PP_ENGINE_COUNT; engine++)
		if (pp_text_is(result, "engine", pp_engine_names[engine]))
			return pp_engine_is_device(engine);
	return false;
}

/* The name without its way and suffixes, whether the runtime was made to pool, and @peer. */
static struct key key_of(json_object *result, const char *peer)
{
	const char *name = pp_get_text(result, "name"), *way = name, *rest;
	struct key key;

	for (int i = 0; i < 3 && strchr(way, '/'); i++)
		way = strchr(way, '/') + 1;
	rest = strchrnul(way, '/');
	snprintf(key.text, sizeof(key.text), "%.*s%.*s %d %s %s", (int)(way - name), name,
		 (int)strcspn(rest, "@"), rest,
		 pp_get_flag(result, "isolated") || pp_get_flag(result, "pools_forced"),
		 pp_get_text(result, "device"), peer);
	return key;
}

/* The names of any other peer's cases have that peer's. */
static bool is_of_main_peer(json_object *result)
{
	return !strstr(strchrnul(pp_get_text(result, "name"), '@'), pp_get_text(result, "peer"));
}

static bool is_by_cpu(json_object *result)
{
	return pp_text_is(result, "engine", pp_engine_names[PP_ENGINE_CPU]);
}

/* Each mover's first way has a case for every range. */
static bool is_plainly_by_cpu(json_object *result)
{
	return is_by_cpu(result) && pp_text_is(result, "attach", pp_module_ways->name);
}

static bool is_plainly_by_device(json_object *result)
{
	return pp_text_is(result, "way", pp_nic_ways->name) ||
	       pp_text_is(result, "way", pp_gpu_ways->name);
}

static json_object *index_by_range(json_object *cases, bool (*is_wanted)(json_object *result))
{
	json_object *index = pp_new_object();

	pp_for_each_key(entry, cases) {
		json_object *result = pp_value(entry);

		if (!is_wanted(result))
			continue;
		pp_put_shared(index, key_of(result, pp_get_text(result, "peer")).text, result);
		if (is_of_main_peer(result))
			pp_put_shared(index, key_of(result, "").text, result);
	}
	return index;
}

static void add_successors(json_object *before, bool (*was)(json_object *result),
			   json_object *after, bool (*is)(json_object *result))
{
	json_object *index = index_by_range(after, is);

	pp_for_each_key(entry, before) {
		json_object *old = pp_value(entry), *successor;

		if (!was(old) || pp_get(after, pp_key(entry)))
			continue;
		successor = pp_get(index, key_of(old, pp_get_text(old, "peer")).text);
		if (!successor && is_of_main_peer(old))
			successor = pp_get(index, key_of(old, "").text);
		if (successor)
			pp_put_shared(after, pp_key(entry), successor);
	}
	json_object_put(index);
}

void pp_diff_add_successors(json_object *before, json_object *after)
{
	add_successors(before, is_by_cpu, after, is_plainly_by_device);
	add_successors(before, is_plainly_by_device, after, is_plainly_by_cpu);
}
