// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lab.h"

static bool file_is(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char content[64] = "";
	bool same = fd >= 0 && read(fd, content, sizeof(content) - 1) > 0 && !strcmp(content, text);

	if (fd >= 0)
		close(fd);
	return same;
}

bool in_lab(void)
{
	return file_is("/sys/class/dmi/id/product_name", "peerprobe-lab\n");
}

static int write_in_lab(const char *path, const char *text)
{
	int fd, err;

	if (!in_lab())
		return -EPERM;
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

int lab_expect_kernel_message(const char *text)
{
	char line[256];

	snprintf(line, sizeof(line), "peerprobe-lab: expect %s\n", text);
	return write_in_lab("/dev/kmsg", line);
}

int lab_set_engine(const char *name, unsigned int value)
{
	char path[PATH_MAX], text[16];

	snprintf(path, sizeof(path), "/sys/kernel/debug/simdma/%s", name);
	snprintf(text, sizeof(text), "%u", value);
	return write_in_lab(path, text);
}

int lab_control_driver(const char *driver, const char *action, const char *address)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/drivers/%s/%s", driver, action);
	return write_in_lab(path, address);
}

static const char *find_function(const char *device_id, char *address, size_t size)
{
	glob_t ids;

	if (glob("/sys/bus/pci/devices/*/device", 0, NULL, &ids))
		return "";
	for (size_t i = 0; i < ids.gl_pathc; i++) {
		if (file_is(ids.gl_pathv[i], device_id)) {
			*strrchr(ids.gl_pathv[i], '/') = '\0';
			snprintf(address, size, "%s", basename(ids.gl_pathv[i]));
		}
	}
	globfree(&ids);
	return address;
}

const char *lab_nic(void)
{
	static char address[32];

	return find_function("0x1044\n", address, sizeof(address));
}

const char *lab_engine(void)
{
	static char address[32];

	return find_function("0x0010\n", address, sizeof(address));
}
