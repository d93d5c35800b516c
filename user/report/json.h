/* SPDX-License-Identifier: MIT */
/* checkpatch: MACRO_ARG_REUSE, since a loop names its variable more than once. */
/* Short forms of json-c's calls. A missing key reads as "", 0, false or empty. */
#ifndef PP_JSON_H
#define PP_JSON_H

#include <json-c/json.h>

#include "judge/finding.h"

/*
 * How many values this process has failed to make or store for lack of memory. The calls below go
 * on without them, so whoever writes or judges a document must ask.
 */
size_t pp_json_losses(void);

/* The caller frees these with json_object_put(). */
json_object *pp_new_object(void);
json_object *pp_new_array(void);

/* NULL and "" become null. */
void pp_put_text(json_object *object, const char *key, const char *text);
void pp_put_number(json_object *object, const char *key, struct pp_optional number);
/* With three decimals. */
void pp_put_real(json_object *object, const char *key, double number);
void pp_put_flag(json_object *object, const char *key, bool flag);
void pp_put_address(json_object *object, const char *key, uint64_t address);
json_object *pp_put_object(json_object *object, const char *key);
json_object *pp_put_array(json_object *object, const char *key);
json_object *pp_push_object(json_object *array);
PP_PRINTF(2, 3) void pp_push_text(json_object *array, const char *format, ...);
/* These four take references, so the values then belong to both documents. */
void pp_put_shared(json_object *object, const char *key, json_object *value);
void pp_push_shared(json_object *array, json_object *value);
void pp_push_all(json_object *array, json_object *items);
/* @index may be the array's length. */
void pp_set_item(json_object *array, size_t index, json_object *value);
/* Returns the sum. */
int64_t pp_add_to(json_object *object, const char *key, int64_t number);

json_object *pp_get(json_object *object, const char *key);
const char *pp_as_text(json_object *value);
const char *pp_get_text(json_object *object, const char *key);
int64_t pp_get_number(json_object *object, const char *key);
double pp_get_real(json_object *object, const char *key);
bool pp_get_flag(json_object *object, const char *key);
bool pp_text_is(json_object *object, const char *key, const char *text);
bool pp_same_value(json_object *a, json_object *b, const char *key);
/* @keys ends with NULL. */
bool pp_same_values(json_object *a, json_object *b, const char *const *keys);

size_t pp_length(json_object *array);
/* NULL past the end. */
json_object *pp_item(json_object *array, size_t index);
bool pp_has_item_named(json_object *array, const char *name);

/* In the document's order. Whatever is no object has no keys. */
#define pp_for_each_key(entry, object)                                    \
	for (struct lh_entry * (entry) = pp_first_entry(object); (entry); \
	     (entry) = lh_entry_next(entry))
#define pp_key(entry) ((const char *)lh_entry_k(entry))
#define pp_value(entry) ((json_object *)lh_entry_v(entry))
struct lh_entry *pp_first_entry(json_object *object);

#endif
