// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "json.h"

static size_t losses;

size_t pp_json_losses(void)
{
	return losses;
}

/* Of what a constructor returned. To json-c, NULL is also a null. */
static json_object *made(json_object *value)
{
	losses += !value;
	return value;
}

json_object *pp_new_object(void)
{
	return made(json_object_new_object());
}

json_object *pp_new_array(void)
{
	return made(json_object_new_array());
}

static json_object *put(json_object *object, const char *key, json_object *value)
{
	/* A damaged journal may have any value in any place. */
	object = json_object_is_type(object, json_type_object) ? object : NULL;
	if (object && !json_object_object_add(object, key, value))
		return value;
	losses += !!object;
	json_object_put(value);
	return NULL;
}

static json_object *push(json_object *array, json_object *value)
{
	array = json_object_is_type(array, json_type_array) ? array : NULL;
	if (array && !json_object_array_add(array, value))
		return value;
	losses += !!array;
	json_object_put(value);
	return NULL;
}

void pp_put_text(json_object *object, const char *key, const char *text)
{
	put(object, key, text && *text ? made(json_object_new_string(text)) : NULL);
}

void pp_put_number(json_object *object, const char *key, struct pp_optional number)
{
	put(object, key, number.known ? made(json_object_new_int64(number.value)) : NULL);
}

void pp_put_real(json_object *object, const char *key, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.3f", number);
	put(object, key, made(json_object_new_double_s(number, text)));
}

void pp_put_flag(json_object *object, const char *key, bool flag)
{
	put(object, key, made(json_object_new_boolean(flag)));
}

void pp_put_address(json_object *object, const char *key, uint64_t address)
{
	char text[24];

	snprintf(text, sizeof(text), "%#" PRIx64, address);
	pp_put_text(object, key, address ? text : NULL);
}

json_object *pp_put_object(json_object *object, const char *key)
{
	return put(object, key, pp_new_object());
}

json_object *pp_put_array(json_object *object, const char *key)
{
	return put(object, key, pp_new_array());
}

json_object *pp_push_object(json_object *array)
{
	return push(array, pp_new_object());
}

void pp_push_text(json_object *array, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	push(array, made(json_object_new_string(text)));
}

void pp_put_shared(json_object *object, const char *key, json_object *value)
{
	put(object, key, json_object_get(value));
}

void pp_push_shared(json_object *array, json_object *value)
{
	push(array, json_object_get(value));
}

void pp_push_all(json_object *array, json_object *items)
{
	for (size_t i = 0; i < pp_length(items); i++)
		pp_push_shared(array, pp_item(items, i));
}

void pp_set_item(json_object *array, size_t index, json_object *value)
{
	if (index == pp_length(array))
		pp_push_shared(array, value);
	else
		json_object_array_put_idx(array, index, json_object_get(value));
}

int64_t pp_add_to(json_object *object, const char *key, int64_t number)
{
	int64_t sum = (int64_t)((uint64_t)pp_get_number(object, key) + number);

	pp_put_number(object, key, pp_known(sum));
	return sum;
}

json_object *pp_get(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

const char *pp_as_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

const char *pp_get_text(json_object *object, const char *key)
{
	return pp_as_text(pp_get(object, key));
}

int64_t pp_get_number(json_object *object, const char *key)
{
	return json_object_get_int64(pp_get(object, key));
}

double pp_get_real(json_object *object, const char *key)
{
	return json_object_get_double(pp_get(object, key));
}

bool pp_get_flag(json_object *object, const char *key)
{
	return json_object_get_boolean(pp_get(object, key));
}

bool pp_text_is(json_object *object, const char *key, const char *text)
{
	return !strcmp(pp_get_text(object, key), text);
}

bool pp_same_value(json_object *a, json_object *b, const char *key)
{
	return json_object_equal(pp_get(a, key), pp_get(b, key));
}

bool pp_same_values(json_object *a, json_object *b, const char *const *keys)
{
	while (*keys && pp_same_value(a, b, *keys))
		keys++;
	return !*keys;
}

size_t pp_length(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *pp_item(json_object *array, size_t index)
{
	return index < pp_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

bool pp_has_item_named(json_object *array, const char *name)
{
	for (size_t i = 0; i < pp_length(array); i++)
		if (pp_text_is(pp_item(array, i), "name", name))
			return true;
	return false;
}

struct lh_entry *pp_first_entry(json_object *object)
{
	struct lh_table *table = json_object_get_object(object);

	return table ? lh_table_head(table) : NULL;
}
