/* SPDX-License-Identifier: MIT */
/* peerprobe-lab: boots a QEMU guest with a simulated GPU and runs one command in it. */
#ifndef LAB_H
#define LAB_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "protocol.h"

#define EXIT_SETUP 2
#define EXIT_TIMEOUT 124
#define EXIT_GUEST_BROKE 125

#define MAX_GPUS 4
#define MAX_MODULE_SOURCES 8
#define MAX_WRITABLE_SHARES 7
/* With the current directory and the runtime's. */
#define MAX_SHARES (MAX_WRITABLE_SHARES + 2)

enum iommu_mode {
	IOMMU_ON,
	IOMMU_PASSTHROUGH,
	IOMMU_OFF,
};

enum topology {
	TOPOLOGY_SWITCH,
	TOPOLOGY_SPLIT,
	TOPOLOGY_ZEN,
};

enum accelerator {
	ACCELERATOR_AUTO,
	ACCELERATOR_KVM,
	ACCELERATOR_TCG,
};

struct share {
	char *path;
	bool writable;
};

struct lab {
	/* From the command line. */
	const char *gpu_model;
	const char *kernel; /* a name, or an absolute path */
	const char *fault; /* or NULL */
	const char *runtime; /* the library's absolute path, or NULL for the guest's own */
	char *runtime_directory;
	const char *packages; /* with a space before each */
	const char *module_sources[MAX_MODULE_SOURCES];
	int module_source_count;
	unsigned int gpus;
	uint64_t vram;
	enum iommu_mode iommu;
	enum topology topology;
	enum accelerator accelerator;
	unsigned int timeout;
	const char *kernel_log;
	bool nic;
	bool strict;
	bool prepare_only;
	char **command; /* NULL for a shell */
	char *directory;
	/* Sorted, so that a directory is mounted before those inside it. */
	struct share shares[MAX_SHARES];
	int share_count;

	char prefix[PATH_MAX]; /* has bin/ and lib/ */
	char *boot; /* has vmlinuz and modules */
	char *root;
	char *own_modules; /* what --module built, or NULL */
	char *initramfs;
};

/* A running QEMU. */
struct machine {
	pid_t pid;
	int port;
	int messages; /* QEMU's standard error */
	int console; /* the file that the kernel's console goes to */
};

void die(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
char *format_string(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* options.c */
void parse_options(struct lab *lab, int argc, char **argv);

/* cache.c */
void prepare_cache(struct lab *lab);
bool kvm_may_work(const struct lab *lab);
void remember_kvm_failure(const struct lab *lab);

/* machine.c */
void machine_start(struct machine *machine, const struct lab *lab, bool kvm);
void machine_stop(struct machine *machine);
void machine_show_last_words(const struct machine *machine);

/* job.c */
int run_job(const struct lab *lab, const struct machine *machine);

#endif
