// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu_stack.h"
#include "headroom.h"
#include "linux_version.h"
#include "sysfs.h"

static void read_mask(struct pp_gpu_stack *stack)
{
	static const struct {
		const char *name;
		bool is_debug_key;
	} masks[] = {
		{ "ZE_AFFINITY_MASK" },
		{ "ZE_ENABLE_ALT_DRIVERS" },
		{ "FilterBdfPath", true },
		{ "FilterDeviceId", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(masks) && !*stack->mask; i++) {
		const char *value = getenv(masks[i].name);

		if (value && *value && (!masks[i].is_debug_key || getenv("NEOReadDebugKeys")))
			snprintf(stack->mask, sizeof(stack->mask), "%s=%s", masks[i].name, value);
	}
}

void pp_gpu_stack_read_files(const char *root, struct pp_gpu_stack *stack)
{
	char word[16];

	stack->distribution = pp_distribution(root);
	pp_read_line(stack->boot_parameters, sizeof(stack->boot_parameters), "%s/proc/cmdline",
		     root);
	stack->xe_loaded = pp_read_line(word, sizeof(word), "%s/sys/module/xe/initstate", root);
	pp_read_line(word, sizeof(word), "%s/sys/module/i915/taint", root);
	stack->out_of_tree_i915_loaded = strchr(word, 'O');
}

void pp_gpu_stack_read(struct pp_gpu_stack *stack)
{
	*stack = (struct pp_gpu_stack){
		.linux_version = pp_linux_version(),
		.is_root = !geteuid(),
		.short_of_fds = pp_is_short_of_fds(),
		.short_of_address_space = pp_is_short_of_address_space(0),
	};
	pp_gpu_stack_read_files("", stack);
	read_mask(stack);
}
