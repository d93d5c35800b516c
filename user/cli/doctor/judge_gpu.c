// SPDX-License-Identifier: MIT
/* Level Zero, and each GPU's driver, tiles and BAR. */
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"
#include "judge/unopened.h"

/* What firmware gives a GPU without Resizable BAR. */
#define LEGACY_BAR (256 * MIB)
#define RUN_CHECK "'sudo peerprobe check' shows where its buffers really lie"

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

static enum pp_answer judge_i915(struct pp_remark *remark, const struct pp_gpu_facts *gpu)
{
	unsigned int device = gpu->info.device_id;

	if (gpu->i915 == PP_I915_UPSTREAM) {
		pp_say(remark, PP_STATUS_PROBLEM, "upstream i915 never exports VRAM: %s",
		       "it moves a shared buffer to system memory, or refuses");
		pp_advise(
			remark,
			"use xe (from Linux 6.8): boot with 'i915.force_probe=!%04x xe.force_probe=%04x'",
			device, device);
		remark->kind = PP_SYSTEM_MEMORY_FALLBACK;
		return PP_NO;
	}
	pp_say(remark, PP_STATUS_UNKNOWN, "%s, with which peerprobe is untested",
	       gpu->i915 == PP_I915_INTEL ? "Intel's out-of-tree i915" :
					    "an out-of-tree i915 of unknown origin");
	if (gpu->i915 == PP_I915_INTEL)
		pp_explain(remark,
			   "its source has code to export VRAM, and its own rules for routes");
	pp_advise(remark, RUN_CHECK);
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
		return judge_i915(remark, gpu);
	if (!strcmp(interface, "xe")) {
		pp_say(remark, PP_STATUS_OK, "kernel driver %s%s, which exports VRAM", driver,
		       strcmp(driver, "xe") ? " (DRM calls it xe)" : "");
		return PP_YES;
	}
	pp_say(remark, PP_STATUS_UNKNOWN, "kernel driver %s is neither xe nor i915", driver);
	pp_advise(remark, RUN_CHECK);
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
	pp_advise(remark, "enable Resizable BAR and Above 4G Decoding in the firmware, %s",
		  "or boot with pci=realloc");
	remark->kind = PP_PEER_UNREACHABLE;
	return PP_NO;
}

enum pp_answer pp_judge_gpu(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	enum pp_answer driver, bar;

	judge_access(diagnosis, gpu);
	if (gpu->info.integrated)
		return PP_NO;
	driver = judge_driver(diagnosis, gpu);
	if (driver == PP_YES)
		judge_pinning(diagnosis, gpu);
	bar = judge_bar(diagnosis, gpu);
	return driver < bar ? driver : bar;
}
