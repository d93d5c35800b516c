/* SPDX-License-Identifier: MIT */
/* The guest's init: sets the machine up, runs one job and reports on it. */
#ifndef LAB_GUEST_H
#define LAB_GUEST_H

#include <stdbool.h>

#include "../protocol.h"

#define LAB_DIR "/run/peerprobe-lab"
#define OWN_MODULES LAB_DIR "/own"

/* A NULL-terminated list that grows. */
struct strings {
	char **items;
	int count;
};

struct job {
	struct strings arguments;
	struct strings module_options;
	struct strings shares;
	unsigned long writable_shares;
	const char *directory;
	bool nic;
	bool own_modules;
	struct terminal terminal;
};

/* The port to the launcher. */
extern int launcher;

/* Tell the launcher why the job cannot start, and stop. */
void give_up(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
/* Unless @ok, tell the launcher what could not be done, with errno, and stop. */
void must(bool ok, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* system.c */
void mount_kernel_file_systems(void);
void start_second_cpu(void);
void enter_root(const struct job *job);

/* modules.c */
void load_modules(const struct strings *options, bool until_port);
void load_own_modules(void);

/* nic.c */
void start_nic(void);

/* command.c */
int run_command(const struct job *job, int kernel_log);

/* kernel_log.c */
int kernel_log_open(void);
void kernel_log_report(int fd);

#endif
