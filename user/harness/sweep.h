/* SPDX-License-Identifier: MIT */
/*
 * Verify as much VRAM as can be had. It is taken in pieces, which are all held to the end, and each
 * pass covers every piece before the next starts. So two pieces that share memory cannot pass.
 */
#ifndef PP_SWEEP_H
#define PP_SWEEP_H

#include "matrix.h"

/* Starts the names of its cases. */
#define PP_SWEEP "sweep"

/* All of @gpu's VRAM, and how much of it a sweep may take now and leave @spared. */
uint64_t pp_sweep_whole(const struct pp_gpu_info *gpu);
uint64_t pp_sweep_budget(const struct pp_gpu_info *gpu, uint64_t spared);

/* The size of a sweep's pieces. The last ones may be smaller. */
uint64_t pp_sweep_piece(uint64_t budget);

/* Take up to @budget of @source in pieces of @piece_size. Returns as pp_matrix_run(). */
bool pp_sweep_run(const struct pp_matrix *matrix, const struct pp_source *source, uint64_t budget,
		  uint64_t piece_size);

#endif
