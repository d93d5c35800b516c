// SPDX-License-Identifier: MIT
/* Where the test module is, and what would keep the kernel from loading it. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "read.h"

/* Where make install, DKMS and RPMs put it, compressed or not. */
#define INSTALLED "/{updates,updates/dkms,extra,weak-updates}/peerprobe.ko*"
#define MODULES "/lib/modules/"
#define SIGNATURE_MARK "~Module signature appended~\n"
#define VERMAGIC "vermagic="
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static void read_image(struct pp_module_facts *module, const char *image, size_t size)
{
	const char *magic = memmem(image, size, VERMAGIC, strlen(VERMAGIC));
	size_t mark = strlen(SIGNATURE_MARK);

	module->is_signed = PP_NO;
	if (size >= mark && !memcmp(image + size - mark, SIGNATURE_MARK, mark))
		module->is_signed = PP_YES;
	if (!magic)
		return;
	magic += strlen(VERMAGIC);
	memcpy(module->built_for, magic,
	       pp_min(image + size - magic, sizeof(module->built_for) - 1));
	*strchrnul(module->built_for, ' ') = '\0';
}

static void read_file(struct pp_module_facts *module, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *image = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return;
	if (!fstat(fd, &status))
		image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED)
		return;
	read_image(module, image, status.st_size);
	munmap(image, status.st_size);
}

static void find_installed(struct pp_machine *facts)
{
	struct pp_module_facts *module = &facts->module;
	size_t root_length = strlen(facts->root);
	glob_t found;

	if (pp_find(facts, &found, MODULES "%s" INSTALLED, facts->kernel.release)) {
		const char *path = found.gl_pathv[0];

		snprintf(module->path, sizeof(module->path), "%s", path + root_length);
		/* A compressed module shows neither its signature nor its release. */
		if (!strcmp(basename(path), "peerprobe.ko"))
			read_file(module, path);
		/* A link there is to a module that is known to fit, though built for another. */
		if (strstr(module->path, "/weak-updates/"))
			*module->built_for = '\0';
	} else if (pp_find(facts, &found, MODULES "*" INSTALLED)) {
		snprintf(module->built_for, sizeof(module->built_for), "%s",
			 found.gl_pathv[0] + root_length + strlen(MODULES));
		*strchrnul(module->built_for, '/') = '\0';
	}
	globfree(&found);
}

/* Four bytes of attributes come before the value. */
static bool secure_boot_is_on(const struct pp_machine *facts)
{
	char path[PATH_MAX];
	uint8_t variable[5];
	bool on;
	int fd;

	snprintf(path, sizeof(path), "%s" SECURE_BOOT, facts->root);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	on = read(fd, variable, sizeof(variable)) == sizeof(variable) && variable[4];
	close(fd);
	return on;
}

void pp_read_module(struct pp_machine *facts)
{
	struct pp_module_facts *module = &facts->module;
	char lockdown[64];

	module->loaded = pp_exists(facts, "/sys/module/peerprobe");
	module->has_headers = pp_exists(facts, MODULES "%s/build/Makefile", facts->kernel.release);
	find_installed(facts);

	pp_read_line(lockdown, sizeof(lockdown), "%s/sys/kernel/security/lockdown", facts->root);
	module->locked_down = *lockdown && !strstr(lockdown, "[none]");
	module->secure_boot = secure_boot_is_on(facts);
	module->signature_enforced =
		!strcmp(pp_read_word(facts, "/sys/module/module/parameters/sig_enforce").text, "Y");
	module->loading_disabled =
		!strcmp(pp_read_word(facts, "/proc/sys/kernel/modules_disabled").text, "1");
}
