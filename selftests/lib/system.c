// SPDX-License-Identifier: GPL-2.0
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/perf_event.h>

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

bool kernel_has_symbol(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool found = false;
	char symbol[512];

	if (!symbols)
		return false;
	while (!found && fscanf(symbols, "%*s %*s %511s%*[^\n]", symbol) == 1)
		found = !strcmp(symbol, name);
	fclose(symbols);
	return found;
}

int count_kernel_calls(const char *function)
{
	struct perf_event_attr probe = {
		.size = sizeof(probe),
		.type = read_number("/sys/bus/event_source/devices/kprobe/type"),
		.kprobe_func = (uintptr_t)function,
	};

	return (int)syscall(SYS_perf_event_open, &probe, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}
