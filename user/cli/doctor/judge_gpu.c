// SPDX-License-Identifier: MIT
/* Level Zero, and each GPU's driver, tiles and BAR. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"
#include "judge/packages.h"
#include "judge/unopened.h"
#include "level_zero/quirks.h"

/* What firmware gives a GPU without Resizable BAR. */
#define LEGACY_BAR (256 * MIB)
#define RUN_CHECK "'%s check' shows where its buffers really lie"
#define FIRST_WITH_XE PP_LINUX(6, 8)

void pp_judge_runtime(struct pp_diagnosis *diagnosis)
{
	const struct pp_runtime_facts *runtime = &diagnosis->facts->runtime;
	struct pp_remark *remark = pp_remark(diagnosis, "runtime/level-zero");
	const char *loader = *runtime->loader_version.text ? runtime->loader_version.text : NULL;
	const char *version = diagnosis->facts->stack.runtime_version.text;

	if (!runtime->count) {
		pp_say_error(remark, PP_STATUS_PROBLEM, runtime->message);
		if (loader)
			pp_explain(remark, "the loader is %s", loader);
		if (*version)
			pp_explain(remark, "Intel's runtime is %s", version);
		return;
	}
	pp_say(remark, PP_STATUS_OK, "Level Zero loader %s, driver %s",
	       loader ?: "of unknown version", runtime->devices[0].runtime_version.text);

	for (size_t i = 0; i < runtime->count; i++) {
		const struct pp_gpu_info *device = &runtime->devices[i];

		if (pp_find_function(diagnosis->facts, device->address.text))
			continue;
		remark = pp_remark(diagnosis, "runtime/%s", device->name.text);
		pp_say(remark, PP_STATUS_UNKNOWN, "%s (%s) is not among the PCI devices in sysfs",
		       device->name.text, device->model);
		pp_advise(remark, "run this on the host itself, with /sys mounted");
	}
}

static struct pp_remark *remark_on(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu,
				   const char *aspect)
{
	struct pp_remark *remark = pp_remark(diagnosis, "gpu/%s/%s", gpu->info.address.text,
					     aspect);

	snprintf(remark->subject, sizeof(remark->subject), "%s", gpu->info.name.text);
	return remark;
}

static struct pp_text mebibytes(uint64_t size)
{
	return pp_size_text(size < MIB ? size : size / MIB * MIB);
}

static void list_tiles(struct pp_remark *remark, const struct pp_runtime_facts *runtime,
		       const struct pp_gpu_facts *gpu)
{
	for (size_t i = 0; i < runtime->count; i++) {
		const struct pp_gpu_info *tile = &runtime->devices[i];

		if (pp_is_tile_of(tile, gpu))
			pp_explain(remark, "tile %s, with %s to allocate", tile->name.text,
				   mebibytes(tile->vram_size).text);
	}
}

/* The remark already names the GPU, with which the library's message starts. */
static void say_unopened(struct pp_remark *remark, enum pp_status status, const char *lead)
{
	const char *cause = strstr(peerprobe_error(), ": ");

	pp_set_error("%s%s", lead, cause ? cause + 2 : peerprobe_error());
	pp_say_error(remark, status, peerprobe_error());
}

static bool lists_discrete_gpu(const struct pp_runtime_facts *runtime)
{
	for (size_t i = 0; i < runtime->count; i++)
		if (!runtime->devices[i].integrated)
			return true;
	return false;
}

static void judge_access(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	const struct pp_runtime_facts *runtime = &diagnosis->facts->runtime;
	struct pp_remark *remark = remark_on(diagnosis, gpu, "device");
	const struct pp_gpu_stack *stack = &diagnosis->facts->stack;

	pp_say(remark, PP_STATUS_OK, "%s at %s", gpu->info.model, gpu->info.address.text);
	if (gpu->tiles > 1)
		pp_append(remark->reason, sizeof(remark->reason), ", %u tiles", gpu->tiles);
	list_tiles(remark, runtime, gpu);

	if (gpu->info.integrated) {
		pp_explain(remark, "integrated: its memory is the system's");
	} else if (gpu->open_error || (*gpu->render_node.text && runtime->count && !gpu->listed)) {
		bool hidden = pp_is_hidden(gpu, stack, lists_discrete_gpu(runtime));

		pp_explain_unopened(gpu, stack);
		say_unopened(remark, hidden ? PP_STATUS_WARNING : PP_STATUS_PROBLEM,
			     "Level Zero does not list it: ");
		remark->kind = hidden ? PP_KIND_NONE : PP_GPU_UNAVAILABLE;
	}
}

/* With a runtime that does not know xe, changing the driver would lose the card. */
static void advise_xe(struct pp_remark *remark, const struct pp_machine *facts,
		      const struct pp_gpu_facts *gpu)
{
	const struct pp_gpu_stack *stack = &facts->stack;
	unsigned int device = gpu->info.device_id;
	char first[128] = "", taken[32], given[32];

	snprintf(taken, sizeof(taken), "i915.force_probe=!%04x", device);
	snprintf(given, sizeof(given), "xe.force_probe=%04x", device);
	if (pp_runtime_lacks_xe(stack))
		snprintf(first, sizeof(first), "upgrade %s to release 24.13 or later, and ",
			 pp_package_name(stack->distribution, PP_PACKAGE_RUNTIME));
	if (pp_booted_with(facts, taken) && pp_booted_with(facts, given))
		pp_advise(remark, "%sboot a later kernel, since this one ignores '%s'", first,
			  taken);
	else
		pp_advise(remark, "%suse xe: boot%s with '%s %s'", first,
			  facts->kernel.version < FIRST_WITH_XE && !stack->xe_loaded ?
				  " a kernel that has it (Linux 6.8 or later)" :
				  "",
			  taken, given);
}

static enum pp_answer judge_i915(struct pp_remark *remark, const struct pp_machine *facts,
				 const struct pp_gpu_facts *gpu)
{
	if (gpu->i915 == PP_I915_UPSTREAM) {
		pp_say(remark, PP_STATUS_PROBLEM, "upstream i915 never exports VRAM: %s",
		       "it moves a shared buffer to system memory, or refuses");
		if (pp_is_max_series(gpu))
			pp_advise(remark, PP_INSTALL_INTELS_I915);
		else
			advise_xe(remark, facts, gpu);
		remark->kind = PP_SYSTEM_MEMORY_FALLBACK;
		return PP_NO;
	}
	pp_say(remark, PP_STATUS_UNKNOWN, "%s, with which peerprobe is untested",
	       gpu->i915 == PP_I915_INTEL ? "Intel's out-of-tree i915" :
					    "an out-of-tree i915 of unknown origin");
	if (gpu->i915 == PP_I915_INTEL)
		pp_explain(remark,
			   "its source has code to export VRAM, and its own rules for routes");
	pp_advise(remark, RUN_CHECK, facts->as_root);
	return PP_UNKNOWN;
}

static enum pp_answer judge_driver(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	struct pp_remark *remark = remark_on(diagnosis, gpu, "driver");
	const char *driver = gpu->info.kernel_driver.text, *interface = gpu->interface.text;

	if (pp_need_kernel_driver(gpu, &diagnosis->facts->stack)) {
		say_unopened(remark, PP_STATUS_PROBLEM, "");
		return PP_NO;
	}
	if (!strcmp(interface, "i915"))
		return judge_i915(remark, diagnosis->facts, gpu);
	if (!strcmp(interface, "xe")) {
		pp_say(remark, PP_STATUS_OK, "kernel driver %s%s, which exports VRAM", driver,
		       strcmp(driver, "xe") ? " (DRM calls it xe)" : "");
		return PP_YES;
	}
	pp_say(remark, PP_STATUS_UNKNOWN, "kernel driver %s is neither xe nor i915", driver);
	pp_advise(remark, RUN_CHECK, diagnosis->facts->as_root);
	return PP_UNKNOWN;
}

static void judge_pinning(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	struct pp_route route = {
		.gpu = &gpu->info,
		.linux_version = diagnosis->facts->kernel.version,
		.kernel = PEERPROBE_KERNEL_P2PDMA | PEERPROBE_KERNEL_MOVE_NOTIFY,
	};
	struct pp_finding finding;
	struct pp_remark *remark;

	if (pp_route_should_reach_vram(&route, PEERPROBE_ATTACH_PINNED, &finding))
		return;
	remark = remark_on(diagnosis, gpu, "pinning");
	pp_say(remark, PP_STATUS_WARNING, "%s", finding.reason);
	pp_explain(remark, "a NIC must pin its buffers, unless it has on-demand paging");
	pp_advise(remark, "%s", finding.remedy);
}

static enum pp_answer judge_bar(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	struct pp_remark *remark = remark_on(diagnosis, gpu, "bar");
	uint64_t bar = gpu->info.bar_size, vram = gpu->info.vram_size;

	if (vram && bar >= vram) {
		pp_say(remark, PP_STATUS_OK, "its BAR of %s covers its %s of VRAM",
		       pp_size_text(bar).text, mebibytes(vram).text);
		return PP_YES;
	}
	if (!vram && bar > LEGACY_BAR) {
		pp_say(remark, PP_STATUS_UNKNOWN,
		       "its BAR is %s, but the size of its VRAM is unknown",
		       pp_size_text(bar).text);
		if (*gpu->render_node.text && !gpu->open_error)
			pp_advise(remark, RUN_CHECK, diagnosis->facts->as_root);
		else
			pp_advise(remark, "run this again once its render node can be opened");
		return PP_UNKNOWN;
	}

	if (!bar)
		pp_say(remark, PP_STATUS_PROBLEM,
		       "its VRAM has no BAR, or the BAR was given no address");
	else
		pp_say(remark, PP_STATUS_PROBLEM,
		       "its BAR lets a peer reach only %s of its %s%sVRAM", pp_size_text(bar).text,
		       vram ? mebibytes(vram).text : "", vram ? " of " : "");
	pp_advise(remark, "%s", pp_bar_remedy(gpu, &diagnosis->facts->stack).text);
	remark->kind = PP_PEER_UNREACHABLE;
	return PP_NO;
}

/* Try each of the two beside the newest of the other. */
static void explain_decompression(struct pp_remark *remark, unsigned int device,
				  const char *version, unsigned int linux_version)
{
	static const char newest[] = "9.9.999999";
	bool runtime_can = pp_ze_compression(device, version, UINT_MAX) != PP_STAYS_COMPRESSED;
	bool kernel_can = pp_ze_compression(device, newest, linux_version) != PP_STAYS_COMPRESSED;

	if (pp_ze_compression(device, newest, UINT_MAX) == PP_STAYS_COMPRESSED)
		pp_explain(remark, "no runtime decompresses this GPU's memory when it is shared");
	else
		pp_explain(remark, "sharing would decompress most of it with %s%s%s",
			   runtime_can ? "" : "runtime 26.09.37435.10 or later",
			   runtime_can || kernel_can ? "" : " and ",
			   kernel_can ? "" : "the xe of Linux 7.1 or later");
}

static void judge_compression(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	const struct pp_machine *facts = diagnosis->facts;
	const char *version = facts->runtime.devices->runtime_version.text;
	enum pp_compression compression = pp_ze_compression(gpu->info.device_id, version,
							    facts->kernel.version);
	struct pp_remark *remark;

	if (compression == PP_NOT_COMPRESSED)
		return;
	remark = remark_on(diagnosis, gpu, "compression");
	if (facts->runtime.compression_off) {
		pp_say(remark, PP_STATUS_OK, "the environment turns compression off");
		return;
	}
	if (compression == PP_STAYS_COMPRESSED) {
		pp_say(remark, PP_STATUS_WARNING, "plain device memory stays compressed %s",
		       "when it is shared, so a peer may read wrong bytes");
		pp_explain(remark, "check reports that as %s", pp_kinds[PP_MEMORY_COMPRESSED].name);
		explain_decompression(remark, gpu->info.device_id, version, facts->kernel.version);
	} else {
		pp_say(remark, PP_STATUS_WARNING, "plain device memory is compressed %s",
		       "until it is shared, and an export can miss a small allocation");
		pp_explain(remark, "an IPC handle always decompresses it");
	}
	pp_advise(remark, "%s", pp_kinds[PP_MEMORY_COMPRESSED].remedy);
	remark->kind = PP_MEMORY_COMPRESSED;
}

enum pp_answer pp_judge_gpu(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	enum pp_answer driver, bar;

	judge_access(diagnosis, gpu);
	if (gpu->listed)
		judge_compression(diagnosis, gpu);
	if (gpu->info.integrated)
		return PP_NO;
	driver = judge_driver(diagnosis, gpu);
	if (driver == PP_YES)
		judge_pinning(diagnosis, gpu);
	bar = judge_bar(diagnosis, gpu);
	return driver < bar ? driver : bar;
}
