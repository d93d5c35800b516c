/* SPDX-License-Identifier: MIT */
/*
 * The cases of an inherited dma-buf that the CPU cannot write. No pattern can be put there, so no
 * peer may write either: its table is audited, and its bytes are compared with another reader's.
 */
#ifndef PP_OWNERLESS_H
#define PP_OWNERLESS_H

#include "agenda.h"

/* As pp_matrix_run() and pp_matrix_list(). */
bool pp_ownerless_run(const struct pp_matrix *matrix, const struct pp_source *source);
bool pp_ownerless_list(const struct pp_matrix *matrix, const struct pp_source *source);

#endif
