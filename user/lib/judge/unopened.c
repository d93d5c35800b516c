// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "packages.h"
#include "unopened.h"

/* The first builds of Intel's runtime that do these things. */
#define KNOWS_XE 29138 /* 24.13 */
#define KNOWS_BATTLEMAGE 30508 /* 24.31 */
#define REFUSES_SMALL_BAR 34303 /* 25.27, and only under xe */

#define XE_DRIVES_BATTLEMAGE PP_LINUX(6, 12)

#define UNBOUND "it has no kernel driver"

#define unopened(gpu, format, ...)                                         \
	pp_fail(-ENODEV, "Level Zero did not open the GPU at %s: " format, \
		(gpu)->info.address.text, ##__VA_ARGS__)

/* It fails if it finds its cause, and otherwise returns 0. */
typedef int cause_fn(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack);

static bool is_battlemage(const struct pp_gpu_facts *gpu)
{
	return gpu->info.device_id >> 8 == 0xe2;
}

bool pp_is_max_series(const struct pp_gpu_facts *gpu)
{
	return gpu->info.device_id >> 8 == 0x0b;
}

static bool is_under_xe(const struct pp_gpu_facts *gpu)
{
	return !strcmp(gpu->interface.text, "xe");
}

/* VFIO's variants have such names as xe-vfio-pci. */
static bool is_kept_for_a_guest(const struct pp_gpu_facts *gpu)
{
	const char *driver = gpu->info.kernel_driver.text;

	return strstr(driver, "vfio") || !strcmp(driver, "pci-stub") || !strcmp(driver, "pciback");
}

/* The build is the last number of "1.3.27642". An unknown version is not before any. */
static bool runtime_is_before(const struct pp_gpu_stack *stack, long first_build)
{
	const char *dot = strrchr(stack->runtime_version.text, '.');
	long build = dot ? strtol(dot + 1, NULL, 10) : 0;

	return build && build < first_build;
}

bool pp_runtime_lacks_xe(const struct pp_gpu_stack *stack)
{
	return runtime_is_before(stack, KNOWS_XE);
}

static const char *runtime_package(const struct pp_gpu_stack *stack)
{
	return pp_package_name(stack->distribution, PP_PACKAGE_RUNTIME);
}

/* A distribution that backports xe keeps its kernel's old number. */
static int explain_old_kernel(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	bool runtime_will_do = *stack->runtime_version.text &&
			       !runtime_is_before(stack, KNOWS_BATTLEMAGE);

	return unopened(gpu, UNBOUND ", and Battlemage needs the xe of Linux 6.12; %s%s",
			"boot a kernel that is as new, or has that backported",
			runtime_will_do ? "" : ", and install Intel's runtime 24.31 or later");
}

static int explain_unbound(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	if (pp_is_max_series(gpu) && stack->out_of_tree_i915_loaded)
		return unopened(gpu, UNBOUND "; see in 'sudo dmesg' why i915 did not take it");
	if (pp_is_max_series(gpu))
		return unopened(gpu, UNBOUND "; " PP_INSTALL_INTELS_I915);
	if (is_battlemage(gpu) && stack->linux_version < XE_DRIVES_BATTLEMAGE)
		return explain_old_kernel(gpu, stack);
	if (strstr(stack->boot_parameters, "nomodeset"))
		return unopened(gpu, UNBOUND "; boot without nomodeset");
	if (stack->xe_loaded && strstr(stack->boot_parameters, "xe.force_probe="))
		return unopened(gpu, UNBOUND "; see in 'sudo dmesg' why xe did not take it");
	return unopened(gpu,
			UNBOUND
			"; %ssee in 'sudo dmesg' if xe wants firmware or xe.force_probe=%04x, %s",
			stack->xe_loaded ? "" : "run 'sudo modprobe xe', and ", gpu->info.device_id,
			"or else boot a newer kernel");
}

int pp_need_kernel_driver(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	const char *driver = gpu->info.kernel_driver.text;

	if (*gpu->render_node.text)
		return 0;
	if (!*driver)
		return explain_unbound(gpu, stack);
	if (is_kept_for_a_guest(gpu))
		return unopened(gpu, "it is bound to %s; %s", driver,
				"give it back to its own driver, or run peerprobe in the guest");
	return unopened(gpu, "it is bound to %s, but has no render node; %s", driver,
			"look for the cause in 'sudo dmesg'");
}

static int need_build(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	return stack->built_without_level_zero ? unopened(gpu, "%s", stack->loader_failure) : 0;
}

static int need_fds(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	return stack->short_of_fds ?
		       unopened(gpu, "this process is out of file descriptors; raise 'ulimit -n'") :
		       0;
}

static int need_address_space(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	return stack->short_of_address_space ?
		       unopened(gpu, "this process is out of address space; raise 'ulimit -v'") :
		       0;
}

static int need_access(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	static const struct {
		int err;
		const char *remedy;
	} remedies[] = {
		{ -EACCES, "use sudo" },
		{ -ENOENT, "give the container '--device /dev/dri', or mount devtmpfs" },
		{ -EPERM, "ask for the GPU when starting the job or container" },
		{ -EMFILE, "raise 'ulimit -n'" },
	};
	const char *remedy = "look for the cause in 'sudo dmesg'";
	char join[64] = "";

	if (!gpu->open_error)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		if (remedies[i].err == gpu->open_error)
			remedy = remedies[i].remedy;
	if (gpu->open_error == -EACCES && stack->is_root)
		remedy = "run it outside the user namespace or security policy that confines root";
	else if (gpu->open_error == -EACCES && *gpu->group.text)
		pp_append(join, sizeof(join), "join the group '%s', or ", gpu->group.text);
	return unopened(gpu, "cannot open %s (%s); %s%s", gpu->render_node.text,
			strerror(-gpu->open_error), join, remedy);
}

/* A library that is there fails to load when a limit is reached. */
static int need_libraries(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	if (!*stack->loader_failure && !*stack->runtime_failure)
		return 0;
	if (!stack->lacks_file && (need_fds(gpu, stack) || need_address_space(gpu, stack)))
		return -ENODEV;
	if (*stack->loader_failure)
		return unopened(gpu, "%s", stack->loader_failure);
	return pp_fail(-ENODEV, "Level Zero has no driver for the GPU at %s (%s); install %s",
		       gpu->info.address.text, stack->runtime_failure, runtime_package(stack));
}

static int need_newer_runtime(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	const char *subject = "the xe driver", *release = "24.13";

	if (is_battlemage(gpu) && runtime_is_before(stack, KNOWS_BATTLEMAGE)) {
		subject = "Battlemage";
		release = "24.31";
	} else if (!is_under_xe(gpu) || !pp_runtime_lacks_xe(stack)) {
		return 0;
	}
	return unopened(gpu,
			"Intel's runtime %s is too old for %s; upgrade %s to release %s or later",
			stack->runtime_version.text, subject, runtime_package(stack), release);
}

struct pp_phrase pp_bar_remedy(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	struct pp_phrase remedy = {};

	pp_append(remedy.text, sizeof(remedy.text), "enable Resizable BAR%s in the firmware%s",
		  gpu->bar_above_4g ? "" : " and Above 4G Decoding",
		  strstr(stack->boot_parameters, "realloc") ? "" : ", or boot with pci=realloc");
	return remedy;
}

static int need_whole_bar(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	if (!is_under_xe(gpu) || gpu->info.bar_size >= gpu->info.vram_size ||
	    runtime_is_before(stack, REFUSES_SMALL_BAR))
		return 0;
	return unopened(gpu, "the runtime refuses a BAR (%s) that is smaller than the VRAM; %s",
			pp_size_text(gpu->info.bar_size).text, pp_bar_remedy(gpu, stack).text);
}

/* What is certain to stop the runtime comes first, and what only may comes last. */
static int find_obstacle(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	static cause_fn *const causes[] = {
		need_build,	    pp_need_kernel_driver, need_access, need_libraries,
		need_newer_runtime, need_whole_bar,	   need_fds,	need_address_space,
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (causes[i](gpu, stack))
			return -ENODEV;
	return 0;
}

int pp_explain_unopened(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack)
{
	if (find_obstacle(gpu, stack))
		return -ENODEV;
	if (*stack->mask)
		return unopened(gpu, "%s hides it; unset that variable", stack->mask);
	return unopened(gpu,
			"the runtime%s%s does not list this %s; upgrade %s, or ask it why with %s",
			*stack->runtime_version.text ? " " : "", stack->runtime_version.text,
			gpu->info.model, runtime_package(stack),
			"NEOReadDebugKeys=1 PrintDebugMessages=1");
}

bool pp_is_hidden(const struct pp_gpu_facts *gpu, const struct pp_gpu_stack *stack,
		  bool other_discrete_listed)
{
	/* A container lacks the nodes of the GPUs that it was not given. A cgroup forbids them. */
	bool withheld = gpu->open_error == -ENOENT || gpu->open_error == -EPERM;

	if (is_kept_for_a_guest(gpu))
		return true;
	if (other_discrete_listed)
		return withheld || *stack->mask;
	return *stack->mask && !find_obstacle(gpu, stack);
}

int pp_need_all_opened(const struct pp_gpu_facts *gpus, size_t count,
		       const struct pp_gpu_stack *stack)
{
	bool some_listed = false;

	for (size_t i = 0; i < count; i++)
		some_listed |= gpus[i].listed && !gpus[i].info.integrated;
	for (size_t i = 0; i < count; i++)
		if (!gpus[i].listed && !gpus[i].info.integrated &&
		    !pp_is_hidden(&gpus[i], stack, some_listed))
			return pp_explain_unopened(&gpus[i], stack);
	return 0;
}
