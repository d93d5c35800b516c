/* SPDX-License-Identifier: GPL-2.0 */
/* A second process with a Level Zero context of its own, which runs functions for the first. */
#ifndef SELFTESTS_RECEIVER_H
#define SELFTESTS_RECEIVER_H

#include "client.h"

struct order {
	void *(*function)(const struct order *order);
	char *pointer;
	ze_ipc_mem_handle_t handle;
	int fd; /* if not 0, it is passed, and is the receiver's own when it arrives */
};

/* Before Level Zero is initialised, since it forks. */
void start_receiver(void);
void stop_receiver(void);

/* Returns what the order's function does. */
void *remote(struct order order);

#endif
