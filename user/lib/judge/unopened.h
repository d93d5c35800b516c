/* SPDX-License-Identifier: MIT */
/*
 * Why did Level Zero not open a GPU? It never says, and fails alike whatever is missing.
 * These fail with -ENODEV, and a message that has "; " between the cause and its remedy.
 */
#ifndef PP_UNOPENED_H
#define PP_UNOPENED_H

#include "base/gpu_facts.h"
#include "base/gpu_stack.h"
#include "base/wording.h"

#define PP_INSTALL_INTELS_I915 "install Intel's out-of-tree i915, which Max cards need"

/* For a GPU that Level Zero does not list. It always fails. */
int pp_explain_unopened(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack);

/* 0 if the GPU has a render node, which shows that a kernel driver runs it. */
int pp_need_kernel_driver(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack);

/* Was this unlisted GPU hidden on purpose? It was not, if that would excuse testing none. */
bool pp_is_hidden(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack,
		  bool other_discrete_listed);

/* 0 if every discrete GPU is listed or hidden. */
int pp_need_all_opened(const struct pp_gpu_facts *gpus, size_t count,
		       const struct pp_gpu_stack *stack);

/* Is the runtime known to be too old for a GPU under xe? */
bool pp_runtime_lacks_xe(const struct pp_gpu_stack *stack);

bool pp_is_max_series(const struct pp_gpu_facts *gpu);

/* For a BAR that is too small: those of the cures that are not in effect yet. */
struct pp_phrase pp_bar_remedy(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack);

#endif
