// SPDX-License-Identifier: MIT
/* Loads the modules that the launcher's scripts have listed in a directory's file "order". */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

#define SET_CONSOLE_LEVEL 8
#define EVERY_LEVEL 8

static FILE *open_order(const char *directory)
{
	char path[PATH_MAX];
	FILE *order;

	snprintf(path, sizeof(path), "%s/order", directory);
	order = fopen(path, "re");
	must(order, "read %s", path);
	return order;
}

static bool insert(const char *directory, const char *name, const char *parameters)
{
	char path[PATH_MAX];
	bool loaded;
	int fd;

	snprintf(path, sizeof(path), "%s/%s.ko", directory, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	must(fd >= 0, "read %s", path);
	loaded = !syscall(SYS_finit_module, fd, parameters, 0);
	close(fd);
	return loaded;
}

static void load_unless_present(const char *directory, const char *name, const char *parameters)
{
	must(insert(directory, name, parameters) || errno == EEXIST, "load the module %s", name);
}

static const char *parameters_of(const char *name, const struct strings *options)
{
	size_t length = strlen(name);

	for (int i = 0; i < options->count; i++)
		if (!strncmp(options->items[i], name, length) && options->items[i][length] == ' ')
			return options->items[i] + length + 1;
	return "";
}

/* Options come through the port, so the port's own drivers are loaded first. */
void load_modules(const struct strings *options, bool until_port)
{
	FILE *order = open_order("/modules");
	char name[64];

	while (fscanf(order, "%63s", name) == 1)
		if (until_port == !strncmp(name, "virtio", strlen("virtio")))
			load_unless_present("/modules", name, parameters_of(name, options));
	fclose(order);
}

/* Returns the level that the console had. */
static int set_console_level(int level)
{
	FILE *levels = fopen("/proc/sys/kernel/printk", "re");
	char line[64] = "";

	must(levels && fgets(line, sizeof(line), levels), "read the console's level");
	fclose(levels);
	klogctl(SET_CONSOLE_LEVEL, NULL, level);
	return (int)strtol(line, NULL, 10);
}

/* One that is present already is a failure here, since the command would test another's code. */
static void load_own(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	if (!access(path, F_OK))
		give_up("--module: the guest's kernel has a module named %s already; rename yours",
			name);
	if (!insert(OWN_MODULES, name, ""))
		give_up("--module: the guest cannot load %s: %s; what its kernel logged is above",
			name, strerror(errno));
}

void load_own_modules(void)
{
	FILE *order = open_order(OWN_MODULES "/stock");
	char name[64];
	int level;

	while (fscanf(order, "%63s", name) == 1)
		load_unless_present(OWN_MODULES "/stock", name, "");
	fclose(order);

	/* The launcher shows the console after a failure, and a module may explain at any level. */
	level = set_console_level(EVERY_LEVEL);
	order = open_order(OWN_MODULES);
	while (fscanf(order, "%63s", name) == 1)
		load_own(name);
	fclose(order);
	set_console_level(level);
}
