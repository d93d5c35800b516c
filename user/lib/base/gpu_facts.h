/* SPDX-License-Identifier: MIT */
/* What the kernel says of the GPUs that Level Zero could drive, whether or not it does. */
#ifndef PP_GPU_FACTS_H
#define PP_GPU_FACTS_H

#include "gpu_info.h"

enum pp_i915_origin {
	PP_I915_UPSTREAM,
	PP_I915_INTEL, /* Intel's out-of-tree driver */
	PP_I915_OTHER, /* out of tree, and not recognised */
};

struct pp_gpu_facts {
	struct pp_gpu_info info; /* named by its address unless Level Zero lists it */
	struct pp_text render_node; /* or "" */
	int open_error; /* of that node */
	struct pp_text group; /* that may open it, if we may not; or "" */
	bool bar_above_4g;
	struct pp_text interface; /* the driver's name in DRM, or else in sysfs */
	enum pp_i915_origin i915;
	unsigned int tiles; /* with VRAM of their own, or 0 if unknown */
	bool listed; /* by Level Zero; the caller sets it */
};

/* Describe the PCI function at @address. @root is "" for "/". True if it is an Intel GPU. */
bool pp_gpu_facts_read(const char *root, const char *address, struct pp_gpu_facts *gpu);

/* Every Intel GPU, by address. Returns how many, or a negative errno. The caller frees @gpus. */
int pp_gpu_facts_list(const char *root, struct pp_gpu_facts **gpus);

#endif
