/* SPDX-License-Identifier: MIT */
/*
 * The driver counts references on a pool's fd. Each export and each IPC handle adds one, and each
 * put or free drops one. At zero it closes the fd, even if the program still uses it. If one is
 * left when the pool goes, the fd leaks, and a later free at that address may crash the driver.
 *
 * So a query adds one reference if there is none, which the next free drops. It gives back any
 * other that it takes.
 */
#ifndef PP_LEVEL_ZERO_REFERENCES_H
#define PP_LEVEL_ZERO_REFERENCES_H

#include <peerprobe.h>

#include "loader.h"

/* Does the allocation's fd have a reference? False for memory that no pool takes. */
bool pp_ze_is_referenced(ze_context_handle_t context, const struct peerprobe_location *allocation);

#endif
