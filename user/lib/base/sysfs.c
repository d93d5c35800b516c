// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sysfs.h"

bool pp_read_line(char *line, size_t size, const char *path, ...)
{
	char full_path[PATH_MAX];
	ssize_t length = -1;
	va_list args;
	int fd;

	va_start(args, path);
	vsnprintf(full_path, sizeof(full_path), path, args);
	va_end(args);

	fd = open(full_path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, line, size - 1);
		close(fd);
	}
	line[length > 0 ? length : 0] = '\0';
	*strchrnul(line, '\n') = '\0';
	return length >= 0;
}

bool pp_read_link_name(char *name, size_t size, const char *path, ...)
{
	char full_path[PATH_MAX], target[PATH_MAX];
	ssize_t length;
	va_list args;

	va_start(args, path);
	vsnprintf(full_path, sizeof(full_path), path, args);
	va_end(args);

	length = readlink(full_path, target, sizeof(target) - 1);
	target[length > 0 ? length : 0] = '\0';
	snprintf(name, size, "%s", basename(target));
	return length > 0;
}

bool pp_is_out_of_tree(const char *module)
{
	char taint[16];

	pp_read_line(taint, sizeof(taint), "/sys/module/%s/taint", module);
	return strchr(taint, 'O');
}
