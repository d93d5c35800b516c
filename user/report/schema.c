// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "schema.h"

#define DAMAGED "; the report is damaged, so copy or save it again"

static const struct pp_schema range_keys[] = { { "offset", json_type_int },
					       { "length", json_type_int },
					       {} };

static const struct pp_schema place_keys[] = { { "offset", json_type_int },
					       { "ranges", json_type_array, .keys = range_keys },
					       { "displacement", json_type_int },
					       { "bad_bytes", json_type_int },
					       {} };

const struct pp_schema pp_result_schema[] = { { "verdict", json_type_string, true },
					      { "name", json_type_string },
					      { "kind", json_type_string },
					      { "reason", json_type_string },
					      { "expected", json_type_string },
					      { "details", json_type_array },
					      { "placement", json_type_string },
					      { "peer_to_peer", json_type_boolean },
					      { "size", json_type_int },
					      { "offset", json_type_int },
					      { "length", json_type_int },
					      { "dmabuf_size", json_type_int },
					      { "claimed_offset", json_type_int },
					      { "true_offset", json_type_int },
					      { "pid", json_type_int },
					      { "rank", json_type_int },
					      { "fd", json_type_int },
					      { "errno", json_type_int },
					      { "backtrace", json_type_array },
					      { "history", json_type_array },
					      { "place", json_type_object, .keys = place_keys },
					      {} };

static const struct pp_schema peer_keys[] = { { "distance", json_type_int }, {} };

static const struct pp_schema machine_keys[] = {
	{ "simulated", json_type_boolean },
	{ "devices", json_type_array },
	{ "peers", json_type_array, .keys = peer_keys },
	{},
};

static const struct pp_schema common_keys[] = {
	{ "complete", json_type_boolean, true },
	{ "machine", json_type_object, true, .keys = machine_keys },
	{ "notes", json_type_array },
	{},
};

static const char *const type_names[] = {
	[json_type_boolean] = "true or false", [json_type_double] = "a number",
	[json_type_int] = "an integer",	       [json_type_object] = "an object",
	[json_type_array] = "a list",	       [json_type_string] = "a string",
};

/* Of two results with one name, a comparison would see only one. */
static int check_names(json_object *results, const char *path)
{
	json_object *seen = pp_new_object();
	int err = seen ? 0 : pp_no_memory();

	for (size_t i = 0; !err && i < pp_length(results); i++) {
		const char *name = pp_get_text(pp_item(results, i), "name");

		if (!*name)
			err = pp_fail(-EINVAL, "%s[%zu].name is missing" DAMAGED, path, i);
		else if (pp_get(seen, name))
			err = pp_fail(-EINVAL, "two results are named '%.100s'" DAMAGED, name);
		pp_put_flag(seen, name, true);
	}
	json_object_put(seen);
	return err;
}

static int check_keys(json_object *object, const struct pp_schema *keys, const char *path);

static int check_item(json_object *item, const struct pp_schema *keys, const char *path,
		      size_t index)
{
	const char *verdict = pp_get_text(item, "verdict");
	char where[96];

	snprintf(where, sizeof(where), "%s[%zu]", path, index);
	if (keys == pp_result_schema && !pp_text_is(item, "verdict", "pass") &&
	    !pp_text_is(item, "verdict", "fail") && !pp_text_is(item, "verdict", "skip"))
		return pp_fail(-EINVAL, "%s.verdict is '%.40s', not pass, fail or skip" DAMAGED,
			       where, verdict);
	return check_keys(item, keys, where);
}

/* json-c also parses NaN and Infinity. */
static bool has_type(json_object *value, json_type type)
{
	if (type == json_type_double && json_object_is_type(value, json_type_int))
		return true;
	return json_object_is_type(value, type) &&
	       (type != json_type_double || isfinite(json_object_get_double(value)));
}

static int check_value(json_object *value, const struct pp_schema *key, const char *path)
{
	int err = 0;

	if (!value)
		return key->required ? pp_fail(-EINVAL, "%s is missing" DAMAGED, path) : 0;
	if (!has_type(value, key->type))
		return pp_fail(-EINVAL, "%s is not %s" DAMAGED, path, type_names[key->type]);
	if (key->keys && key->type == json_type_object)
		return check_keys(value, key->keys, path);
	for (size_t i = 0; key->keys && !err && i < pp_length(value); i++)
		err = check_item(pp_item(value, i), key->keys, path, i);
	return err || !key->unique_names ? err : check_names(value, path);
}

static int check_member(json_object *object, const char *name, const struct pp_schema *key,
			const char *path)
{
	char where[96];

	snprintf(where, sizeof(where), "%s.%s", path, name);
	return check_value(pp_get(object, name), key, where);
}

static int check_keys(json_object *object, const struct pp_schema *keys, const char *path)
{
	int err = 0;

	for (; !err && keys->name; keys++) {
		if (strcmp(keys->name, PP_EVERY_KEY) != 0) {
			err = check_member(object, keys->name, keys, path);
			continue;
		}
		pp_for_each_key(entry, object)
			err = err ?: check_member(object, pp_key(entry), keys, path);
	}
	return err;
}

int pp_report_validate_head(json_object *report)
{
	json_object *format = pp_get(report, "format");
	int64_t number = json_object_is_type(format, json_type_int) ?
				 json_object_get_int64(format) :
				 0;

	if (!pp_get(report, "machine") || !format)
		return pp_fail(-EINVAL, "it is not a peerprobe report, which has \"format\" and %s",
			       "\"machine\"; " PP_HOW_TO_SAVE);
	if (number > PP_REPORT_FORMAT)
		return pp_fail(-EINVAL, "it has format %s, and this peerprobe reads up to %d; %s",
			       json_object_get_string(format), PP_REPORT_FORMAT,
			       "use a newer peerprobe");
	if (number != PP_REPORT_FORMAT)
		return pp_fail(-EINVAL, ".format is %.40s, not %d" DAMAGED,
			       json_object_to_json_string(format), PP_REPORT_FORMAT);
	if (!*pp_get_text(report, "command"))
		return pp_fail(-EINVAL, ".command is missing" DAMAGED);
	return 0;
}

int pp_report_validate(const struct pp_report_ops *ops, json_object *report)
{
	return check_keys(report, common_keys, "") ?: check_keys(report, ops->schema, "");
}
