// SPDX-License-Identifier: MIT
/* From the bytes of a file, as any editor or shell saved them, to a JSON document. */
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/parse.h"
#include "base/wording.h"
#include "load.h"
#include "replay.h"
#include "schema.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define SPACE " \t\r\n"
/* A double holds every integer below it. */
#define EXACT 0x1p53
/* The most that json-c needs for each of these. malloc() may take a MiB at a time. */
#define ROOM_PER_CONTAINER 1024
#define ROOM_PER_VALUE 320
#define ROOM_PER_BYTE 4
#define SPARE_ROOM (2 * MIB)

struct shape {
	size_t containers; /* objects and lists */
	size_t values;
};

struct content {
	char *bytes; /* with a NUL after them */
	size_t length;
};

static int check_size(size_t size)
{
	if (size > PP_MAX_REPORT_SIZE)
		return pp_fail(-E2BIG, "it is too large: a report has at most %s",
			       pp_size_text(PP_MAX_REPORT_SIZE).text);
	return 0;
}

static int fail_with(int err)
{
	return pp_fail(err, "%s", pp_strerror(err));
}

/* For code that does not survive a failed allocation, or does not say that it had one. */
static int check_room(size_t size)
{
	void *room = mmap(NULL, size + SPARE_ROOM, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (room == MAP_FAILED)
		return fail_with(-ENOMEM);
	munmap(room, size + SPARE_ROOM);
	return 0;
}

/* A pipe does not tell its size. */
static int read_stream(FILE *stream, struct content *content)
{
	for (size_t size = 64 * KIB; !content->bytes || !feof(stream); size += size / 2) {
		char *bytes = realloc(content->bytes, size + 1);

		if (!bytes)
			return fail_with(-ENOMEM);
		content->bytes = bytes;
		content->length += fread(bytes + content->length, 1, size - content->length,
					 stream);
		bytes[content->length] = '\0';
		if (ferror(stream))
			return fail_with(-errno);
		if (check_size(content->length))
			return -E2BIG;
	}
	return 0;
}

static int read_all(const char *path, struct content *content)
{
	FILE *stream = strcmp(path, "-") ? fopen(path, "re") : stdin;
	int err;

	if (!stream)
		return fail_with(-errno);
	err = read_stream(stream, content);
	if (stream != stdin)
		fclose(stream);
	return err;
}

/* Which is what '>' writes in Windows PowerShell. */
static int convert_utf16(struct content *content)
{
	size_t size = content->length / 2 * 3, room = size;
	char *from = content->bytes, *converted, *to;
	iconv_t converter;
	int err = 0;

	if (strncmp(from, "\xff\xfe", 2) != 0 && strncmp(from, "\xfe\xff", 2) != 0)
		return 0;
	if (check_room(size))
		return -ENOMEM;
	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return pp_fail(-EINVAL,
			       "it is UTF-16, which cannot be read here; save it as UTF-8");
	converted = calloc(1, size + 1);
	to = converted;
	if (!converted)
		err = fail_with(-ENOMEM);
	else if (iconv(converter, &from, &content->length, &to, &room) == (size_t)-1)
		err = pp_fail(-EINVAL, "its UTF-16 is damaged or cut short; copy it again");
	iconv_close(converter);
	free(content->bytes);
	*content = (struct content){ converted, size - room };
	return err;
}

/* Before the parser spends memory on them. */
static int check_shape(const char *text, struct shape *shape)
{
	size_t containers = 0, values = 0;
	bool quoted = false;
	int depth = 0;

	for (; *text; text++) {
		if (*text == '\\' && text[1]) {
			text++;
			continue;
		}
		quoted ^= *text == '"';
		if (quoted)
			continue;
		values += *text == ',';
		containers += *text == '{' || *text == '[';
		depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
		if (depth > PP_MAX_REPORT_DEPTH)
			return pp_fail(-E2BIG, "it is too deep: a report has at most %d levels",
				       PP_MAX_REPORT_DEPTH);
	}
	*shape = (struct shape){ containers, values + containers };
	if (shape->containers > PP_MAX_REPORT_CONTAINERS || shape->values > PP_MAX_REPORT_VALUES)
		return pp_fail(-E2BIG, "it is too large: a report has at most %d values, %d %s",
			       PP_MAX_REPORT_VALUES, PP_MAX_REPORT_CONTAINERS,
			       "of them objects and lists");
	return 0;
}

int pp_report_check_limits(const char *text)
{
	return check_size(strlen(text)) ?: check_shape(text, &(struct shape){});
}

static size_t line_at(const char *text, size_t end)
{
	size_t line = 1;

	for (size_t i = 0; i < end; i++)
		line += text[i] == '\n';
	return line;
}

/* A line that the end of the run tore is no fault. Returns how many others could not be read. */
static size_t replay_lines(json_tokener *parser, const char *text, size_t length,
			   json_object *report)
{
	size_t damaged = 0;

	for (size_t at = strspn(text, SPACE); at < length; at += strspn(text + at, SPACE)) {
		const char *end = memchr(text + at, '\n', length - at);
		json_object *record;

		json_tokener_reset(parser);
		record = json_tokener_parse_ex(parser, text + at, (int)(length - at));
		pp_replay(report, record);
		if (record) {
			at += json_tokener_get_parse_end(parser);
		} else {
			at = end ? (size_t)(end - text) : length;
			damaged += !!end;
		}
		json_object_put(record);
	}
	return damaged;
}

/* @document has the first line, and receives the report. That keeps the key of a journal. */
static int replay(json_tokener *parser, const char *text, size_t length, json_object **document)
{
	json_object *first = *document;
	size_t damaged;

	*document = json_object_get(pp_get(first, "report"));
	pp_put_shared(*document, PP_JOURNAL_KEY, pp_get(first, PP_JOURNAL_KEY));
	json_object_put(first);
	if (pp_get_number(*document, PP_JOURNAL_KEY) > 1)
		return pp_fail(-EINVAL, "it is a journal of a later format; use a newer peerprobe");
	damaged = replay_lines(parser, text, length, *document);
	pp_put_flag(*document, "complete", false);
	if (damaged)
		pp_push_text(pp_get(*document, "notes"), "%s of the journal could not be read",
			     pp_counted(damaged, "line", "lines").text);
	return 0;
}

static int parse(const char *text, size_t length, json_object **document)
{
	json_tokener *parser = json_tokener_new_ex(PP_MAX_REPORT_DEPTH + 1);
	enum json_tokener_error error;
	size_t end;

	if (!parser)
		return fail_with(-ENOMEM);
	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
	*document = json_tokener_parse_ex(parser, text, (int)length);
	error = json_tokener_get_error(parser);
	end = json_tokener_get_parse_end(parser);
	if (pp_get(*document, PP_JOURNAL_KEY) && pp_get(*document, "report")) {
		int err = replay(parser, text + end, length - end, document);

		json_tokener_free(parser);
		return err;
	}
	json_tokener_free(parser);

	if (error == json_tokener_continue)
		return pp_fail(-EINVAL, "it is truncated at line %zu; copy or save it again",
			       line_at(text, length));
	if (error != json_tokener_success)
		return pp_fail(-EINVAL, "line %zu is not valid JSON (%s); copy or save it again",
			       line_at(text, end), json_tokener_error_desc(error));
	end += strspn(text + end, SPACE);
	if (end < length)
		return pp_fail(
			-EINVAL,
			"more follows the report, at line %zu; keep only one report in each file",
			line_at(text, end));
	return 0;
}

/* Tools that have only one type of number write 4096 back as 4096.0. */
static json_object *as_integer(json_object *value)
{
	double number = json_object_get_double(value);

	if (json_object_is_type(value, json_type_double) && number > -EXACT && number < EXACT &&
	    number == (double)(int64_t)number)
		return json_object_new_int64((int64_t)number);
	return NULL;
}

static void restore_integers(json_object *value)
{
	for (size_t i = 0; i < pp_length(value); i++)
		restore_integers(pp_item(value, i));
	pp_for_each_key(entry, value) {
		json_object *integer = as_integer(pp_value(entry));

		if (integer)
			json_object_object_add(value, pp_key(entry), integer);
		else
			restore_integers(pp_value(entry));
	}
}

static size_t room_to_parse(const struct shape *shape, size_t length)
{
	return shape->containers * ROOM_PER_CONTAINER + shape->values * ROOM_PER_VALUE +
	       length * ROOM_PER_BYTE;
}

/* Into UTF-8 with no byte order mark. The caller frees the bytes either way. */
static int read_text(const char *path, struct content *content)
{
	int err = read_all(path, content);

	if (content->bytes && !err)
		err = convert_utf16(content);
	if (content->bytes && !err && !strncmp(content->bytes, UTF8_MARK, 3)) {
		content->length -= 3;
		memmove(content->bytes, content->bytes + 3, content->length + 1);
	}
	return err;
}

int pp_text_load(const char *path, char **text)
{
	struct content content = {};
	int err = read_text(path, &content);

	if (!err && content.bytes && strlen(content.bytes) < content.length)
		err = pp_fail(-EINVAL, "it is not text; save it as UTF-8");
	*text = content.bytes;
	return err;
}

static int decode(const struct content *content, json_object **document)
{
	const char *text = content->bytes;
	size_t length = content->length, start = strspn(text, SPACE);
	struct shape shape = {};
	int err;

	if (start == length)
		return pp_fail(-EINVAL, "it is empty; " PP_HOW_TO_SAVE);
	if (text[start] != '{')
		return pp_fail(-EINVAL, "it is not a peerprobe report in JSON; " PP_HOW_TO_SAVE);
	/* Short of memory, json-c drops values, calls the text truncated, or crashes. */
	err = check_shape(text, &shape) ?: check_room(room_to_parse(&shape, length));
	err = err ?: parse(text, length, document);
	if (!err)
		restore_integers(*document);
	return err;
}

int pp_report_load(const char *path, json_object **report)
{
	struct content content = {};
	json_object *document = NULL;
	int err = read_text(path, &content);

	if (content.bytes && !err)
		err = decode(&content, &document) ?: pp_report_validate_head(document);
	free(content.bytes);
	if (err == -E2BIG)
		pp_set_error("%s; save a run with fewer cases", peerprobe_error());
	if (err)
		json_object_put(document);
	else
		*report = document;
	return err;
}
