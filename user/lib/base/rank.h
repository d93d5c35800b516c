/* SPDX-License-Identifier: MIT */
#ifndef PP_RANK_H
#define PP_RANK_H

#include "util.h"

/* This process's rank in its job, as torchrun, an MPI launcher or Slurm gives it. */
struct pp_optional pp_rank(void);

#endif
