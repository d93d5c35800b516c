// SPDX-License-Identifier: MIT
/* The kernel's release and options, the CPU, and Yama. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/linux_version.h"
#include "base/sysfs.h"
#include "read.h"

#define FAMILY_ZEN 0x17

typedef void (*line_reader)(struct pp_kernel_facts *kernel, const char *line);

static void read_lines(struct pp_kernel_facts *kernel, const char *path, line_reader take)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0)
		take(kernel, line);
	free(line);
	fclose(file);
}

/* Only /proc/config.gz needs zlib, and few kernels have that file: not worth a dependency. */
static void read_gzipped_lines(struct pp_kernel_facts *kernel, const char *path, line_reader take)
{
	void *zlib = dlopen("libz.so.1", RTLD_NOW), *file;
	void *(*gzopen)(const char *path, const char *mode);
	char *(*gzgets)(void *file, char *line, int size);
	int (*gzclose)(void *file);
	char line[256];

	if (!zlib)
		return;
	gzopen = dlsym(zlib, "gzopen");
	gzgets = dlsym(zlib, "gzgets");
	gzclose = dlsym(zlib, "gzclose");
	file = gzopen && gzgets && gzclose ? gzopen(path, "re") : NULL;
	if (file) {
		while (gzgets(file, line, sizeof(line)))
			take(kernel, line);
		gzclose(file);
	}
	dlclose(zlib);
}

static bool starts_with(const char *line, const char *start)
{
	return !strncmp(line, start, strlen(start));
}

/* An option whose dependencies are off is not even mentioned. */
static void take_option(struct pp_kernel_facts *kernel, const char *line)
{
	if (!kernel->p2pdma && starts_with(line, "CONFIG_")) {
		kernel->p2pdma = PP_NO;
		kernel->move_notify = PP_NO;
	}
	if (starts_with(line, "CONFIG_PCI_P2PDMA=y"))
		kernel->p2pdma = PP_YES;
	if (starts_with(line, "CONFIG_DMABUF_MOVE_NOTIFY=y"))
		kernel->move_notify = PP_YES;
}

/* Anyone may read the names, if not the addresses. */
static void take_symbol(struct pp_kernel_facts *kernel, const char *line)
{
	if (kernel->p2pdma != PP_YES)
		kernel->p2pdma = strstr(line, " pci_p2pdma_distance_many\n") ? PP_YES : PP_NO;
}

/* It came with Linux 6.2, and so stands for all that the module needs of 6.1. */
static void take_backport(struct pp_kernel_facts *kernel, const char *line)
{
	if (strstr(line, " dma_buf_map_attachment_unlocked\n"))
		kernel->has_backports = true;
}

static void read_options(struct pp_machine *facts)
{
	static const struct {
		const char *before_release;
		const char *after_release; /* NULL if the path has no release */
		void (*read)(struct pp_kernel_facts *kernel, const char *path, line_reader take);
		line_reader take;
	} sources[] = {
		{ "/proc/config.gz", NULL, read_gzipped_lines, take_option },
		{ "/boot/config-", "", read_lines, take_option },
		{ "/lib/modules/", "/config", read_lines, take_option },
		{ "/lib/modules/", "/build/.config", read_lines, take_option },
		{ "/proc/kallsyms", NULL, read_lines, take_symbol },
	};
	struct pp_kernel_facts *kernel = &facts->kernel;
	char name[sizeof(kernel->source)], path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(sources) && !kernel->p2pdma; i++) {
		snprintf(name, sizeof(name), "%s%s%s", sources[i].before_release,
			 sources[i].after_release ? kernel->release : "",
			 sources[i].after_release ?: "");
		snprintf(path, sizeof(path), "%s%s", facts->root, name);
		sources[i].read(kernel, path, sources[i].take);
		if (kernel->p2pdma)
			memcpy(kernel->source, name, sizeof(name));
	}
	if (kernel->version >= PP_ALWAYS_NOTIFIES)
		kernel->move_notify = PP_YES;
}

/* Each CPU has its vendor before its family. */
static void take_cpu(struct pp_kernel_facts *kernel, const char *line)
{
	const char *value = strchrnul(line, ':');

	if (starts_with(line, "vendor_id"))
		kernel->amd_zen = strstr(value, "AuthenticAMD");
	if (starts_with(line, "cpu family") && *value)
		kernel->amd_zen &= strtoul(value + 1, NULL, 10) >= FAMILY_ZEN;
	if (starts_with(line, "flags"))
		kernel->virtual_machine = strstr(value, " hypervisor");
}

void pp_read_kernel(struct pp_machine *facts)
{
	struct pp_text scope = pp_read_word(facts, "/proc/sys/kernel/yama/ptrace_scope");
	struct pp_kernel_facts *kernel = &facts->kernel;
	char path[PATH_MAX];

	pp_read_line(kernel->release, sizeof(kernel->release), "%s/proc/sys/kernel/osrelease",
		     facts->root);
	kernel->version = pp_linux_version_of(kernel->release);
	read_options(facts);
	snprintf(path, sizeof(path), "%s/proc/kallsyms", facts->root);
	if (kernel->version < PP_OLDEST_KERNEL)
		read_lines(kernel, path, take_backport);

	snprintf(path, sizeof(path), "%s/proc/cpuinfo", facts->root);
	read_lines(kernel, path, take_cpu);
	kernel->ptrace_scope = *scope.text ? (int)strtol(scope.text, NULL, 10) : -1;
}
