/* SPDX-License-Identifier: MIT */
/* libibverbs, opened at run time: a machine without it gets a message, not a link error. */
#ifndef PP_RDMA_VERBS_H
#define PP_RDMA_VERBS_H

#include <infiniband/verbs.h>

#include "base/util.h"

/* We want the functions behind these. */
#undef ibv_query_port
#undef ibv_reg_mr

/* Valid once pp_verbs_load() has succeeded. */
extern struct pp_verbs_functions {
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since it declares a member. */
/* checkpatch: MACRO_ARG_UNUSED,SPACING, since it takes one column, and & is no operator here. */
#define FUNCTION(name, version) typeof(&name) name /* NOLINT(bugprone-macro-parentheses) */
#include "functions.h"
#undef FUNCTION
} pp_verbs;

/* Returns 0, or -EOPNOTSUPP with a message. */
int pp_verbs_load(void);

#endif
