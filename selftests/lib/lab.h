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

bool in_lab(void);

/* Announce the one kernel message containing @text that is about to be provoked. */
int lab_expect_kernel_message(const char *text);

/* Set one of simdma's switches in debugfs. */
int lab_set_engine(const char *name, unsigned int value);

/* @action is "bind" or "unbind". */
int lab_control_driver(const char *driver, const char *action, const char *address);

/* The PCI address of the function that stands for a NIC, or of the DMA engine. */
const char *lab_nic(void);
const char *lab_engine(void);

#endif
