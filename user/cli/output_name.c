// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/rank.h"
#include "exit.h"
#include "output_name.h"

static const struct {
	const char *extension;
	enum pp_format format;
} extensions[] = {
	{ ".json", PP_FORMAT_JSON }, { ".ktap", PP_FORMAT_KTAP }, { ".tap", PP_FORMAT_KTAP },
	{ ".xml", PP_FORMAT_JUNIT }, { ".html", PP_FORMAT_HTML }, { ".htm", PP_FORMAT_HTML },
};

enum pp_format output_name_format(const char *name)
{
	const char *extension = strrchr(name, '.') ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (!strcasecmp(extension, extensions[i].extension))
			return extensions[i].format;
	return FORMAT_NOT_GIVEN;
}

/* Without a rank, a word that no other process has. Containers can share both host and pid. */
static const char *rank_word(void)
{
	struct pp_optional rank = pp_rank();
	static char word[32];
	uint64_t unique;

	if (*word)
		return word;
	if (getentropy(&unique, sizeof(unique)))
		unique = pp_now_ns();
	if (rank.known)
		snprintf(word, sizeof(word), "%" PRId64, rank.value);
	else
		snprintf(word, sizeof(word), "unknown-%012" PRIx64, unique << 16 >> 16);
	return word;
}

void output_name_expand(const char *pattern, char path[PATH_MAX])
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	*path = '\0';
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || !isalpha((unsigned char)at[1])) {
			pp_append(path, PATH_MAX, "%c", *at);
			at += at[0] == '%' && at[1] == '%';
		} else if (*++at == 'h') {
			pp_append(path, PATH_MAX, "%s", host);
		} else if (*at == 'p') {
			pp_append(path, PATH_MAX, "%d", getpid());
		} else if (*at == 'r') {
			pp_append(path, PATH_MAX, "%s", rank_word());
		} else {
			die("-o: unknown '%%%c' in '%s'; choose from: %%h, %%p, %%r, %%%%", *at,
			    pattern);
		}
	}
	if (!*path || strlen(path) == PATH_MAX - 1)
		die("cannot write '%.100s': -o needs the name of a file", pattern);
}
