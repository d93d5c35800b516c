// SPDX-License-Identifier: MIT
/* Where the test module is, and what would keep the kernel from loading it. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "read.h"

/* Where make install, DKMS and RPMs put it, compressed or not. */
#define INSTALLED "/{updates,updates/dkms,extra,weak-updates}/peerprobe.ko*"
#define MODULES "/lib/modules/"
#define SIGNATURE_MARK "~Module signature appended~\n"
#define DKMS_SETTING "mok_certificate="
#define ENROLLED_KEYS "/sys/firmware/efi/mok-variables/MokListRT"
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

/* NULL if it cannot be read. Not mapped, since the files of sysfs cannot be. */
static char *read_all(const char *root, const char *name, size_t *size)
{
	char path[PATH_MAX], *bytes = NULL;
	struct stat status;
	FILE *file;

	snprintf(path, sizeof(path), "%s%s", root, name);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (!fstat(fileno(file), &status))
		bytes = calloc(1, status.st_size + 1);
	if (bytes)
		*size = fread(bytes, 1, status.st_size, file);
	fclose(file);
	return bytes;
}

static void read_file(struct pp_module_facts *module, const char *path)
{
	size_t size;
	char *image = read_all("", path, &size);

	if (image)
		read_image(module, image, size);
	free(image);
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

static void read_dkms_settings(struct pp_module_facts *module, const char *path)
{
	size_t size;
	char *text = read_all("", path, &size), *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		line += strspn(line, " \t");
		if (strstr(line, DKMS_SETTING) != line)
			continue;
		line += strlen(DKMS_SETTING);
		line += strspn(line, "\"'");
		snprintf(module->certificate, sizeof(module->certificate), "%.*s",
			 (int)strcspn(line, "\"' \t"), line);
	}
	free(text);
}

/* Unless it is told otherwise, DKMS makes a key of its own. Ubuntu's takes the system's. */
static void find_certificate(struct pp_machine *facts)
{
	struct pp_module_facts *module = &facts->module;
	glob_t found;
	size_t count = pp_find(facts, &found, "/var/lib/{dkms/mok.pub,shim-signed/mok/MOK.der}");

	if (count)
		snprintf(module->certificate, sizeof(module->certificate), "%s",
			 found.gl_pathv[0] + strlen(facts->root));
	globfree(&found);

	count = pp_find(facts, &found, "/etc/dkms/framework.conf{,.d/*.conf}");
	for (size_t i = 0; i < count; i++)
		read_dkms_settings(module, found.gl_pathv[i]);
	globfree(&found);
}

/* The list holds each certificate whole. Only root may read it. */
static bool is_enrolled(const struct pp_machine *facts, const char *path)
{
	size_t size = 0, list_size = 0;
	char *certificate = read_all(facts->root, path, &size);
	char *list = read_all(facts->root, ENROLLED_KEYS, &list_size);
	bool found = size && list && memmem(list, list_size, certificate, size);

	free(certificate);
	free(list);
	return found;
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
	/* 'make install' puts it straight into that directory, and DKMS never does. */
	module->by_dkms = pp_exists(facts, "/var/lib/dkms/peerprobe") &&
			  !strstr(module->path, "/updates/peerprobe.ko");
	if (module->by_dkms)
		find_certificate(facts);
	module->enrolled = *module->certificate && is_enrolled(facts, module->certificate);

	pp_read_line(lockdown, sizeof(lockdown), "%s/sys/kernel/security/lockdown", facts->root);
	module->locked_down = *lockdown && !strstr(lockdown, "[none]");
	module->secure_boot = secure_boot_is_on(facts);
	module->signature_enforced =
		!strcmp(pp_read_word(facts, "/sys/module/module/parameters/sig_enforce").text, "Y");
	module->loading_disabled =
		!strcmp(pp_read_word(facts, "/proc/sys/kernel/modules_disabled").text, "1");
}
