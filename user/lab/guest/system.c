// SPDX-License-Identifier: MIT
/* What an initramfs and udev would do: file systems and device links. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

#define NEW_ROOT "/new"
#define NINE_P "trans=virtio,version=9p2000.L,msize=512000,access=any"

static void make_directories(const char *path)
{
	char partial[PATH_MAX];

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		snprintf(partial, sizeof(partial), "%.*s", (int)(end - path), path);
		must(!mkdir(partial, 0755) || errno == EEXIST || !access(partial, F_OK),
		     "create %s", partial);
	}
}

static void mount_at(const char *source, const char *path, const char *type, unsigned long flags,
		     const char *options)
{
	make_directories(path);
	must(!mount(source, path, type, flags, options), "mount %s", path);
}

void mount_kernel_file_systems(void)
{
	mount_at("dev", "/dev", "devtmpfs", 0, NULL);
	mount_at("proc", "/proc", "proc", 0, NULL);
	mount_at("sys", "/sys", "sysfs", 0, NULL);
	mount_at("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
	mount_at("devpts", "/dev/pts", "devpts", 0, "ptmxmode=666");
	mount_at("shm", "/dev/shm", "tmpfs", 0, NULL);
}

static void link_matches(const char *pattern, const char *directory)
{
	char link[PATH_MAX];
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		snprintf(link, sizeof(link), "%s%s", directory, strrchr(found.gl_pathv[i], '/'));
		must(!symlink(found.gl_pathv[i], link) || errno == EEXIST, "create %s", link);
	}
	globfree(&found);
}

/* Intel's runtime finds GPUs by these links, and distributions let anyone render. */
static void link_render_nodes(void)
{
	char path[PATH_MAX], device[PATH_MAX], target[PATH_MAX];
	glob_t nodes;

	if (glob("/sys/class/drm/renderD*", 0, NULL, &nodes))
		return;
	make_directories("/dev/dri/by-path");
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		const char *node = strrchr(nodes.gl_pathv[i], '/') + 1;

		snprintf(path, sizeof(path), "%s/device", nodes.gl_pathv[i]);
		must(realpath(path, device), "follow %s", path);
		snprintf(path, sizeof(path), "/dev/dri/by-path/pci-%s-render", basename(device));
		snprintf(target, sizeof(target), "../%s", node);
		must(!symlink(target, path) && !chmod(path, 0666), "create %s", path);
	}
	globfree(&nodes);
}

static void link_standard_streams(void)
{
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "/proc/self/fd/0", "/dev/stdin" },
		{ "/proc/self/fd/1", "/dev/stdout" },
		{ "/proc/self/fd/2", "/dev/stderr" },
	};

	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++)
		must(!symlink(links[i][0], links[i][1]), "create %s", links[i][1]);
}

/* The cache stays read-only; what the guest writes over it lasts for one run. */
static void mount_cached(const char *tag, const char *path)
{
	static const char *const layers[] = { "lower", "upper", "work" };
	char directories[3][64], options[256];

	for (int i = 0; i < 3; i++) {
		snprintf(directories[i], sizeof(directories[i]), "/layers/%s/%s", tag, layers[i]);
		make_directories(directories[i]);
	}
	mount_at(tag, directories[0], "9p", MS_RDONLY, NINE_P ",cache=loose");
	snprintf(options, sizeof(options), "lowerdir=%s,upperdir=%s,workdir=%s,xino=off",
		 directories[0], directories[1], directories[2]);
	/* In a user's cache, mount(8) would be set-uid to that user. */
	mount_at(tag, path, "overlay", MS_NOSUID, options);
}

static void switch_root(void)
{
	static const char *const moved[] = { "/dev", "/proc", "/sys" };
	char path[PATH_MAX];

	mount_at("layers", "/layers", "tmpfs", 0, NULL);
	mount_cached(TAG_ROOT, NEW_ROOT);
	mount_cached(TAG_MODULES, NEW_ROOT "/usr/lib/modules");
	mount_at("tmp", NEW_ROOT "/tmp", "tmpfs", 0, NULL);
	mount_at("/modules", NEW_ROOT LAB_DIR "/modules", NULL, MS_BIND, NULL);
	for (size_t i = 0; i < sizeof(moved) / sizeof(*moved); i++) {
		snprintf(path, sizeof(path), NEW_ROOT "%s", moved[i]);
		mount_at(moved[i], path, NULL, MS_MOVE, NULL);
	}
	must(!chdir(NEW_ROOT) && !mount(".", "/", NULL, MS_MOVE, NULL) && !chroot("."),
	     "enter its root");
}

void start_second_cpu(void)
{
	int fd = open("/sys/devices/system/cpu/cpu1/online", O_WRONLY | O_CLOEXEC);

	must(fd >= 0 && write(fd, "1", 1) == 1, "start its second CPU");
	close(fd);
}

void enter_root(const struct job *job)
{
	static const char *const libraries[] = {
		LAB_DIR "/prefix/lib/libpeerprobe.so*",
		LAB_DIR "/prefix/lib64/libpeerprobe.so*",
		LAB_DIR "/prefix/lib/x86_64-linux-gnu/libpeerprobe.so*",
	};
	char tag[32];

	switch_root();
	link_standard_streams();
	link_render_nodes();

	mount_at(TAG_PREFIX, LAB_DIR "/prefix", "9p", MS_RDONLY, NINE_P ",cache=loose");
	link_matches(LAB_DIR "/prefix/bin/peerprobe*", "/usr/bin");
	for (size_t i = 0; i < sizeof(libraries) / sizeof(*libraries); i++)
		link_matches(libraries[i], "/usr/lib");

	if (job->own_modules)
		mount_at(TAG_OWN, OWN_MODULES, "9p", MS_RDONLY, NINE_P ",cache=loose");
	for (int i = 0; i < job->shares.count; i++) {
		bool writable = job->writable_shares & (1UL << i);

		snprintf(tag, sizeof(tag), TAG_SHARE, i);
		mount_at(tag, job->shares.items[i], "9p", writable ? 0 : MS_RDONLY,
			 writable ? NINE_P ",cache=mmap" : NINE_P ",cache=loose");
	}
	must(!chdir(job->directory), "enter %s", job->directory);
}
