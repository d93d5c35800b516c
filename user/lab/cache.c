// SPDX-License-Identifier: MIT
/* The cache: scripts/ fills it, and it remembers whether KVM works. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "lab.h"

#define RESULT_FD 3
#define FIXED_ARGUMENTS 6

static void __attribute__((noreturn)) run_prepare(const struct lab *lab, int result)
{
	char *script = format_string("%s/share/peerprobe/lab/prepare.sh", lab->prefix);
	const char *arguments[FIXED_ARGUMENTS + MAX_MODULE_SOURCES + 1] = {
		script,
		format_string("%s/share/peerprobe/kmod", lab->prefix),
		format_string("%s/lib/peerprobe/lab-init", lab->prefix),
		lab->kernel,
		lab->runtime ?: "",
		lab->packages,
	};

	memcpy(arguments + FIXED_ARGUMENTS, lab->module_sources, sizeof(lab->module_sources));
	/* The streams belong to the command, so progress is for a person who is watching. */
	if (!lab->prepare_only)
		dup2(isatty(STDERR_FILENO) ? STDERR_FILENO : open("/dev/null", O_WRONLY),
		     STDOUT_FILENO);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(result, RESULT_FD);
	execv(script, (char **)arguments);
	die("cannot run %s (%s); run 'make' or install peerprobe again", script, strerror(errno));
}

static void choose_initramfs(struct lab *lab)
{
	lab->initramfs = format_string("%s/initramfs%s.cpio", lab->boot, lab->nic ? "-nic" : "");
	if (lab->nic && access(lab->initramfs, F_OK))
		die("--nic: this kernel cannot have the NIC; leave out --kernel, or build Linux %s",
		    "6.17 or later with RDMA_RXE, INFINIBAND_USER_ACCESS, VETH and no DEBUG_VIRTUAL");
}

static void require_nic_provider(const struct lab *lab)
{
	char *path = format_string("%s/" NIC_PROVIDER, lab->prefix);

	if (access(path, R_OK))
		die("--nic: %s is missing; build peerprobe with Level Zero and libibverbs", path);
	free(path);
}

static void __attribute__((noreturn)) cut_short(void)
{
	die("preparing the guest was cut short; run again to repair the cache");
}

static char *read_path(FILE *results)
{
	char line[PATH_MAX + 1];

	if (!results || !fgets(line, sizeof(line), results))
		cut_short();
	return format_string("%.*s", (int)strcspn(line, "\n"), line);
}

void prepare_cache(struct lab *lab)
{
	char program[PATH_MAX];
	int result[2], status;
	FILE *results;
	pid_t script;

	if (!realpath("/proc/self/exe", program) || pipe(result))
		die("cannot find my own files: %s", strerror(errno));
	snprintf(lab->prefix, sizeof(lab->prefix), "%s", dirname(dirname(program)));
	if (lab->nic)
		require_nic_provider(lab);

	script = fork();
	if (!script)
		run_prepare(lab, result[1]);
	close(result[1]);
	if (script < 0 || waitpid(script, &status, 0) < 0)
		die("cannot prepare the guest: %s", strerror(errno));
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SETUP)
		exit(EXIT_SETUP);
	if (status)
		cut_short();
	results = fdopen(result[0], "r");
	lab->boot = read_path(results);
	lab->root = read_path(results);
	if (lab->module_source_count)
		lab->own_modules = read_path(results);
	fclose(results);
	choose_initramfs(lab);
}

/* Named after the host's boot, since a new host kernel deserves another try. */
static char *kvm_failure_marker(const struct lab *lab)
{
	char boot_id[64];

	pp_read_line(boot_id, sizeof(boot_id), "/proc/sys/kernel/random/boot_id");
	return format_string("%s/../kvm-failed-%s", lab->boot, boot_id);
}

bool kvm_may_work(const struct lab *lab)
{
	char *marker = kvm_failure_marker(lab);
	bool untried = access(marker, F_OK);

	free(marker);
	return untried && !access("/dev/kvm", R_OK | W_OK);
}

void remember_kvm_failure(const struct lab *lab)
{
	char *marker = kvm_failure_marker(lab);

	close(open(marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
	free(marker);
}
