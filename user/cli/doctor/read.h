/* SPDX-License-Identifier: MIT */
/*
 * Gathering the facts. The read_*.c files look under a root directory, and the ask_*.c files ask
 * the running module, Level Zero and the movers. None of them judges.
 */
#ifndef PP_DOCTOR_READ_H
#define PP_DOCTOR_READ_H

#include <glob.h>

#include "facts.h"

/**
 * pp_machine_read() - gather what sysfs, procfs, /boot, /lib/modules and DRM say
 * @facts: Filled in. The caller calls pp_machine_fini(), even after a failure.
 * @root: The directory that stands for "/", or "". It must outlive @facts.
 *
 * Return: 0 or -ENOMEM. What cannot be read is left unknown.
 */
int pp_machine_read(struct pp_machine *facts, const char *root);

/* These return 0 or -ENOMEM. A module, runtime or mover that does not answer is a fact. */
int pp_ask_level_zero(struct pp_machine *facts);
int pp_ask_module(struct pp_machine *facts);
int pp_ask_movers(struct pp_machine *facts);

/* Add one of Level Zero's cards or tiles, and match it to its GPU. Returns 0 or -ENOMEM. */
int pp_machine_add_device(struct pp_machine *facts, const struct pp_gpu_info *device);
/* Make the card of @device a peer. Returns 0 or -ENOMEM. */
int pp_machine_add_card(struct pp_machine *facts, const struct pp_gpu_info *device);

/* The parts of pp_machine_read(). */
void pp_read_kernel(struct pp_machine *facts);
void pp_read_module(struct pp_machine *facts);
int pp_read_functions(struct pp_machine *facts);
int pp_read_gpus(struct pp_machine *facts);
int pp_read_peers(struct pp_machine *facts);
int pp_read_dsas(struct pp_machine *facts);

/* These take a path under the root, as for printf(). The caller frees @found with globfree(). */
PP_PRINTF(3, 4)
size_t pp_find(const struct pp_machine *facts, glob_t *found, const char *path, ...);
PP_PRINTF(2, 3) bool pp_exists(const struct pp_machine *facts, const char *path, ...);
PP_PRINTF(2, 3) struct pp_text pp_read_word(const struct pp_machine *facts, const char *path, ...);

#endif
