// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lab.h"
#include "system.h"

static bool file_is(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char content[64] = "";
	bool same = fd >= 0 && read(fd, content, sizeof(content) - 1) >= 0 &&
		    !strcmp(content, text);

	if (fd >= 0)
		close(fd);
	return same;
}

bool in_lab(void)
{
	return file_is("/sys/class/dmi/id/product_name", "peerprobe-lab\n");
}

const char *lab_missing(void)
{
	return in_lab() ? NULL : "needs the simulated devices of peerprobe-lab";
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

int lab_expect_quarantine(void)
{
	return lab_expect_kernel_message(LAB_CHANNEL " is quarantined");
}

bool lab_quarantined_is(const char *text)
{
	return file_is("/sys/class/misc/peerprobe/quarantined", text);
}

int lab_set_debugfs(const char *path, unsigned long long value)
{
	char whole[PATH_MAX], text[32];

	snprintf(whole, sizeof(whole), "/sys/kernel/debug/%s", path);
	snprintf(text, sizeof(text), "%llu", value);
	return write_in_lab(whole, text);
}

int lab_set_engine(const char *name, unsigned int value)
{
	char path[64];

	snprintf(path, sizeof(path), "simdma/%s", name);
	return lab_set_debugfs(path, value);
}

int lab_set_exporter(const char *name)
{
	return write_in_lab("/sys/module/simgpu/parameters/exporter", name);
}

int lab_inject(const char *kind, unsigned long long offset, unsigned long long size)
{
	int err = lab_set_debugfs("simfault/offset", offset);

	err = err ?: lab_set_debugfs("simfault/size", size);
	return err ?: write_in_lab("/sys/kernel/debug/simfault/kind", kind);
}

int lab_load_module(const char *name)
{
	char path[PATH_MAX];
	int fd, err;

	if (!in_lab())
		return -EPERM;
	snprintf(path, sizeof(path), "/run/peerprobe-lab/modules/%s.ko", name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
	close(fd);
	return err;
}

int lab_unload_module(const char *name)
{
	if (!in_lab())
		return -EPERM;
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

int lab_module_references(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%s/refcnt", name);
	return (int)read_number(path);
}

int lab_channel_in_use(void)
{
	return (int)read_number("/sys/class/dma/" LAB_CHANNEL "/in_use");
}

/* The lab has no udev, and a GPU that was in use comes back under another node. */
static int relink_render_node(const char *address)
{
	char path[PATH_MAX], target[64];
	glob_t nodes;

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/drm/renderD*", address);
	if (glob(path, 0, NULL, &nodes))
		return 0;
	snprintf(target, sizeof(target), "../%s", basename(nodes.gl_pathv[0]));
	globfree(&nodes);
	snprintf(path, sizeof(path), "/dev/dri/by-path/pci-%s-render", address);
	unlink(path);
	return symlink(target, path) || chmod(path, 0666) ? -errno : 0;
}

int lab_control_driver(const char *driver, const char *action, const char *address)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/drivers/%s/%s", driver, action);
	return write_in_lab(path, address) ?: relink_render_node(address);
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

size_t lab_gpu_count(void)
{
	glob_t gpus;
	size_t count;

	if (glob("/sys/bus/pci/drivers/simgpu/0000:*", 0, NULL, &gpus))
		return 0;
	count = gpus.gl_pathc;
	globfree(&gpus);
	return count;
}

void lab_restore(void)
{
	if (lab_module_references("peerprobe") < 0)
		lab_load_module("peerprobe");
	lab_set_exporter("xe");
	lab_control_driver("ae4dma", "unbind", lab_engine());
	lab_control_driver("simdma", "bind", lab_engine());
	lab_control_driver("virtio-pci", "bind", lab_nic());
	lab_set_engine("stall", 0);
	lab_set_engine("channels", 2);
	lab_set_engine("alignment", 1);
	lab_set_engine("address_bits", 64);
	lab_set_engine("refusals", 0);
	lab_inject("none", 0x21000, 0);
	lab_set_debugfs("simfault/distance", 0x3000);
	lab_set_debugfs("simfault/bits", 0);
	lab_set_debugfs("simfault/layout_seed", 0);
}
