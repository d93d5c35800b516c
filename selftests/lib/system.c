// SPDX-License-Identifier: GPL-2.0
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

bool try_modprobe(const char *module)
{
	char *const arguments[] = { "/sbin/modprobe", "-q", (char *)module, NULL };
	int status;
	pid_t child;

	return !geteuid() && !posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) &&
	       waitpid(child, &status, 0) == child && !status;
}

long long read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	long long number = -1;
	char line[32];

	if (!file)
		return -1;
	if (fgets(line, sizeof(line), file))
		number = strtoll(line, NULL, 0);
	fclose(file);
	return number;
}
