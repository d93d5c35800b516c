/* SPDX-License-Identifier: MIT */
/* What lies between this process and the kernel's GPUs, and could keep it from them. */
#ifndef PP_GPU_STACK_H
#define PP_GPU_STACK_H

#include "distribution.h"
#include "parse.h"

struct pp_gpu_stack {
	unsigned int linux_version;
	enum pp_distribution distribution;
	char boot_parameters[2048];
	bool xe_loaded;
	bool out_of_tree_i915_loaded;

	bool is_root;
	bool short_of_fds;
	bool short_of_address_space;
	char mask[96]; /* the variable that hides GPUs, as "NAME=VALUE", or "" */

	/* The rest is for pp_ze_read_stack() to fill in. */
	bool built_without_level_zero;
	char loader_failure[256]; /* a message with its remedy, or "" */
	char runtime_failure[128]; /* why Intel's library does not load, or "" */
	bool lacks_file; /* that is the cause of either failure */
	struct pp_text runtime_version; /* or "" */
};

/* Only what is true of every process, from the files under @root, which is "" for "/". */
void pp_gpu_stack_read_files(const char *root, struct pp_gpu_stack *stack);
void pp_gpu_stack_read(struct pp_gpu_stack *stack);

#endif
