// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "distribution.h"
#include "util.h"

/* The first that matches counts, since RHEL is also "like" Fedora. */
static const struct {
	const char *id;
	enum pp_distribution family;
} families[] = {
	{ "debian", PP_DEBIAN }, { "ubuntu", PP_DEBIAN }, { "rhel", PP_RHEL },
	{ "fedora", PP_FEDORA }, { "suse", PP_SUSE },
};

static bool read_ids(char *ids, size_t size, const char *root, const char *directory)
{
	char path[PATH_MAX], line[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s%s/os-release", root, directory);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (fgets(line, sizeof(line), file))
		if (strstr(line, "ID=") == line || strstr(line, "ID_LIKE=") == line)
			pp_append(ids, size, "%s", line);
	fclose(file);
	return true;
}

enum pp_distribution pp_distribution(const char *root)
{
	char ids[256] = "";

	if (!read_ids(ids, sizeof(ids), root, "/etc"))
		read_ids(ids, sizeof(ids), root, "/usr/lib");
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (strstr(ids, families[i].id))
			return families[i].family;
	return PP_OTHER_DISTRIBUTION;
}
