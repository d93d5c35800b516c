// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/drm_usage.h"
#include "base/sysfs.h"
#include "usage.h"

static void count_fds(struct pp_usage *usage)
{
	DIR *fds = opendir("/proc/self/fd");

	if (!fds)
		return;
	for (struct dirent *entry; (entry = readdir(fds));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (*entry->d_name == '.' || fd == dirfd(fds))
			continue;
		usage->of[PP_RESOURCE_FDS]++;
		usage->of[PP_RESOURCE_VRAM] += pp_drm_usage_of(fd).vram;
	}
	closedir(fds);
}

static uint64_t count_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uint64_t count = 0;

	if (!maps)
		return 0;
	for (int letter; (letter = getc(maps)) != EOF;)
		count += letter == '\n';
	fclose(maps);
	return count;
}

struct pp_usage pp_usage_now(void)
{
	struct pp_usage usage = { .of[PP_RESOURCE_MAPPINGS] = count_mappings() };
	char pages[128];

	count_fds(&usage);
	/* The size comes first, and then what is resident. */
	pp_read_line(pages, sizeof(pages), "/proc/self/statm");
	usage.of[PP_RESOURCE_MEMORY] = strtoull(strchrnul(pages, ' '), NULL, 10) * getpagesize();
	return usage;
}
