/* SPDX-License-Identifier: GPL-2.0 */
/* The lab's devices, which alone a test may stall, break or unbind. All return 0 or -errno. */
#ifndef SELFTESTS_LAB_H
#define SELFTESTS_LAB_H

#include <stdbool.h>

#define REQUIRE_LAB()                                                                 \
	do {                                                                          \
		if (!in_lab())                                                        \
			SKIP(return, "needs the simulated devices of peerprobe-lab"); \
	} while (0)

#define LAB_CHANNEL "dma0chan0"

bool in_lab(void);
/* For PROGRAM_NEEDS(). */
const char *lab_missing(void);

/* Undo all that the functions below can do. */
void lab_restore(void);

/* Announce the one kernel message containing @text that is about to be provoked. */
int lab_expect_kernel_message(const char *text);

/* Announce the warning with which LAB_CHANNEL is about to be quarantined. */
int lab_expect_quarantine(void);

/* Whether the module lists exactly @text as its quarantined channels. */
bool lab_quarantined_is(const char *text);

/* Set one of simdma's switches in debugfs. */
int lab_set_engine(const char *name, unsigned int value);

/* Write a number to a file under /sys/kernel/debug. */
int lab_set_debugfs(const char *path, unsigned long long value);

/* Give simgpu's dma-bufs the habits of another exporter. Call it before exporting. */
int lab_set_exporter(const char *name);

/* Set simfault's switches. */
int lab_inject(const char *kind, unsigned long long offset, unsigned long long size);

int lab_load_module(const char *name);
int lab_unload_module(const char *name);

/* These two return a count, or -1. */
int lab_module_references(const char *name);
int lab_channel_in_use(void);

/* @action is "bind" or "unbind". */
int lab_control_driver(const char *driver, const char *action, const char *address);

/* The PCI address of the function that stands for a NIC, or of the DMA engine. */
const char *lab_nic(void);
const char *lab_engine(void);

size_t lab_gpu_count(void);

#endif
