/* SPDX-License-Identifier: MIT */
#ifndef PP_MATRIX_H
#define PP_MATRIX_H

#include "agenda.h"
#include "peer/import.h"
#include "rig.h"

/* Ends the name of the skip which says that a "pooled" source was not pooled. */
#define PP_POOL_OFFSETS "offsets"

/* Run the plan's cases for one source. False if it was stopped, or could not go on. */
bool pp_matrix_run(const struct pp_matrix *matrix, const struct pp_source *source);

/* Import @rig's target in @result's way, or else give @result the verdict on why not. */
bool pp_matrix_import(const struct pp_matrix *matrix, const struct pp_rig *rig,
		      struct peerprobe_import *import, struct pp_result *result);

/* Ask whether the machine is to blame, fit the remedy, and pass @result on. False to stop. */
bool pp_matrix_record(const struct pp_matrix *matrix, struct pp_result *result);

#endif
