/* SPDX-License-Identifier: GPL-2.0 */
/* Small dealings with the machine under test. */
#ifndef SELFTESTS_SYSTEM_H
#define SELFTESTS_SYSTEM_H

#include <stdbool.h>

/* Whether the module is now loaded. Only root tries. */
bool try_modprobe(const char *module);

/* Whether /proc/kallsyms lists it. */
bool kernel_has_symbol(const char *name);

/* An fd from which read() gives a 64-bit count of this thread's calls; -1 without kprobes. */
int count_kernel_calls(const char *function);

/* The number that a file starts with, or -1. */
long long read_number(const char *path);

#endif
