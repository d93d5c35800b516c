// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "harness/result.h"
#include "report/load.h"

#define BLANK " \t"
#define NO_BREAK_SPACE "\xc2\xa0"

static const struct pp_kind_info *kind_named(const char *name)
{
	for (int i = PP_KIND_NONE + 1; i < PP_KIND_COUNT; i++)
		if (!strcasecmp(pp_kinds[i].name, name))
			return &pp_kinds[i];
	return NULL;
}

static char *trim(char *text, const char *letters)
{
	char *end = strchr(text, '\0');

	while (end > text && strchr(letters, end[-1]))
		*--end = '\0';
	return text + strspn(text, letters);
}

/* A '#' that stands alone starts a comment. One that is part of "bug #12" does not. */
static void cut_comment(char *reason)
{
	for (char *mark = reason; (mark = strchr(mark, '#')); mark++) {
		if (mark > reason && strchr(BLANK, mark[-1]) && strchr(BLANK, mark[1])) {
			*mark = '\0';
			return;
		}
	}
}

static int add_line(json_object *expectations, char *line, size_t number)
{
	json_object *item;
	char *glob, *reason;

	for (char *space; (space = strstr(line, NO_BREAK_SPACE));) {
		*space = ' ';
		memmove(space + 1, space + 2, strlen(space + 2) + 1);
	}
	reason = trim(line, BLANK);
	if (!*reason || *reason == '#')
		return 0;
	glob = trim(strsep(&reason, BLANK), "'\":,");
	reason = reason ? reason + strspn(reason, BLANK ":") : "";
	/* Where the reason is written as a comment, that is the reason. */
	reason += *reason == '#' && strchr(BLANK, reason[1]);
	if (*reason) {
		cut_comment(reason);
		reason = trim(reason, BLANK);
	}
	if (!*glob || !*reason)
		return pp_fail(-EINVAL, "line %zu needs a glob, a space and a reason, as in '%s'",
			       number, "ipc/* the runtime leaks an fd");

	item = pp_push_object(expectations);
	pp_put_text(item, "glob", glob);
	pp_put_text(item, "reason", reason);
	pp_put_number(item, "line", pp_known(number));
	pp_put_flag(item, "used", kind_named(glob));
	return 0;
}

int expect_load(json_object *expectations, const char *path)
{
	char *text = NULL;
	int err = pp_text_load(path, &text);
	size_t number = 1;

	for (char *line = text; !err && line && *line; number++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + !!*end + (end[0] == '\r' && end[1] == '\n');

		*end = '\0';
		err = add_line(expectations, line, number);
		line = next;
	}
	free(text);
	return err ? pp_fail(err, "%.200s: %s", path, peerprobe_error()) : 0;
}

/* A wide glob must not switch off the gate, so a result about the run needs its very name. */
static bool names(const char *glob, json_object *result)
{
	const char *name = pp_get_text(result, "name");
	struct pp_case_name parent = pp_case_parent(name);

	if (!pp_get_number(result, "size"))
		return !strcasecmp(glob, name);
	return pp_glob_fits(glob, name) || pp_glob_fits(glob, parent.text);
}

static json_object *for_kind(json_object *expectations, const char *kind)
{
	for (size_t i = 0; i < pp_length(expectations); i++)
		if (!strcasecmp(pp_get_text(pp_item(expectations, i), "glob"), kind))
			return pp_item(expectations, i);
	return NULL;
}

/* Trouble with the machine merely happens during a case, so the case's name is no excuse. */
static bool met_new_trouble(json_object *expectations, json_object *result)
{
	const struct pp_kind_info *kind = kind_named(pp_get_text(result, "kind"));
	json_object *events = pp_get(result, "events");

	for (size_t i = 0; i < pp_length(events); i++)
		if (pp_get_flag(pp_item(events, i), "ours") &&
		    !for_kind(expectations, pp_get_text(pp_item(events, i), "kind")))
			return true;
	return kind && !strcmp(kind->family, "Machine") && !for_kind(expectations, kind->name);
}

void expect_apply(json_object *expectations, json_object *result)
{
	bool is_named_exactly = false;
	json_object *found = NULL;

	for (size_t i = 0; i < pp_length(expectations); i++) {
		json_object *item = pp_item(expectations, i);

		if (!names(pp_get_text(item, "glob"), result))
			continue;
		pp_put_flag(item, "used", true);
		found = found ?: item;
	}
	if (found && !pp_get_number(result, "size"))
		is_named_exactly = true;
	else if (!found && pp_text_is(result, "verdict", "fail") &&
		 !pp_text_is(result, "kind", pp_kinds[PP_NO_PEER_TO_PEER].name))
		found = for_kind(expectations, pp_get_text(result, "kind"));
	if (found && !pp_text_is(result, "verdict", "skip") &&
	    (is_named_exactly || !met_new_trouble(expectations, result)))
		pp_put_shared(result, "expected", pp_get(found, "reason"));
}

void expect_follow(json_object *memory, json_object *result)
{
	if (pp_text_is(result, "verdict", "fail"))
		pp_put_shared(memory, "expected", pp_get(result, "expected"));
	else if (pp_get(memory, "expected") && pp_text_is(result, "remedy", PP_FIX_THE_READ))
		pp_put_shared(result, "expected", pp_get(memory, "expected"));
}

void expect_note_unused(json_object *expectations, json_object *notes)
{
	for (size_t i = 0; i < pp_length(expectations); i++) {
		json_object *item = pp_item(expectations, i);

		if (!pp_get_flag(item, "used"))
			pp_push_text(notes,
				     "no case fits '%.200s', in line %" PRId64 " of --expect",
				     pp_get_text(item, "glob"), pp_get_number(item, "line"));
	}
}
