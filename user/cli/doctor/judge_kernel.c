// SPDX-License-Identifier: MIT
/* The kernel's version and options, and its settings for the IOMMU and Yama. */
#include "diagnosis.h"

/* A number says little of a kernel such as RHEL 9's 5.14, so what it has comes first. */
static void judge_version(struct pp_diagnosis *diagnosis)
{
	const struct pp_kernel_facts *kernel = &diagnosis->facts->kernel;
	struct pp_remark *remark = pp_remark(diagnosis, "kernel/version");

	pp_say(remark, PP_STATUS_OK, "Linux %s", kernel->release);
	if (kernel->version >= PP_OLDEST_KERNEL || diagnosis->facts->module.loaded)
		return;
	if (kernel->has_backports) {
		pp_explain(remark, "it has backports of dma-buf from after Linux 6.1");
		return;
	}
	pp_say(remark, PP_STATUS_WARNING,
	       "Linux %s is older than 6.1, and the module may not build", kernel->release);
	pp_advise(remark, "boot Linux 6.1 or later; trace and doctor work without the module");
}

/* What xe needs says little of an out-of-tree i915, which has rules of its own. */
static bool only_out_of_tree_i915(const struct pp_machine *facts)
{
	bool found = false;

	for (size_t i = 0; i < facts->gpu_count; i++) {
		if (facts->gpus[i].info.integrated)
			continue;
		if (facts->gpus[i].i915 == PP_I915_UPSTREAM)
			return false;
		found = true;
	}
	return found;
}

static enum pp_answer judge_option(struct pp_diagnosis *diagnosis, const char *name,
				   enum pp_answer set, const char *option, const char *purpose)
{
	const struct pp_kernel_facts *kernel = &diagnosis->facts->kernel;
	struct pp_remark *remark = pp_remark(diagnosis, "kernel/%s", name);

	if (set == PP_YES) {
		pp_say(remark, PP_STATUS_OK, "it can %s (%s)", purpose, option);
		return set;
	}
	if (set == PP_UNKNOWN) {
		pp_say(remark, PP_STATUS_UNKNOWN,
		       "its configuration was not found, so it may lack %s", option);
		pp_advise(remark, "install /boot/config-%s, or %s", kernel->release,
			  pp_way_to_ask_module(diagnosis->facts));
		return set;
	}

	pp_say(remark, PP_STATUS_PROBLEM, "it lacks %s, and so cannot %s", option, purpose);
	pp_explain(remark, "according to %s", kernel->source);
	pp_advise(remark, "boot a kernel that was built with %s=y", option);
	remark->kind = PP_PEER_UNREACHABLE;
	if (!only_out_of_tree_i915(diagnosis->facts))
		return set;
	remark->status = PP_STATUS_WARNING;
	pp_explain(remark, "xe needs that, but an out-of-tree i915 may do without");
	return PP_UNKNOWN;
}

enum pp_answer pp_judge_kernel(struct pp_diagnosis *diagnosis)
{
	const struct pp_kernel_facts *kernel = &diagnosis->facts->kernel;
	enum pp_answer routes, moves;

	judge_version(diagnosis);
	routes = judge_option(diagnosis, "p2pdma", kernel->p2pdma, "CONFIG_PCI_P2PDMA",
			      "allow peer routes");
	moves = judge_option(diagnosis, "move-notify", kernel->move_notify,
			     kernel->version >= PP_ALWAYS_NOTIFIES ? "always, from Linux 7.1" :
								     "CONFIG_DMABUF_MOVE_NOTIFY",
			     "leave a shared buffer in VRAM");
	return routes < moves ? routes : moves;
}

/* It is the peers' domains that matter. Without a peer, any function shows the default. */
static unsigned int iommu_modes(const struct pp_machine *facts)
{
	unsigned int of_peers = 0, of_all = 0;

	for (size_t i = 0; i < facts->peer_count; i++) {
		unsigned int mode = 1U << facts->peers[i].function->iommu;

		of_all |= mode;
		if (facts->peers[i].chosen_because &&
		    (facts->peers[i].id.type != PP_PEER_GPU || facts->named_peer))
			of_peers |= mode;
	}
	return of_peers ?: of_all;
}

static const char *way_to_translate(const struct pp_machine *facts, enum peerprobe_iommu mode)
{
	if (mode == PEERPROBE_IOMMU_PASSTHROUGH)
		return pp_booted_with(facts, "iommu=pt") ?
			       "boot with iommu.passthrough=0 in place of iommu=pt" :
			       "boot with iommu.passthrough=0";
	if (pp_booted_with(facts, "iommu=off"))
		return "boot without the parameter that turns the IOMMU off";
	if (facts->kernel.amd_zen || pp_booted_with(facts, "intel_iommu=on"))
		return "enable the IOMMU in the firmware";
	return "boot with intel_iommu=on iommu.passthrough=0";
}

void pp_judge_iommu(struct pp_diagnosis *diagnosis)
{
	struct pp_remark *remark = pp_remark(diagnosis, "iommu/mode");
	unsigned int modes = iommu_modes(diagnosis->facts);

	if (modes & 1U << PEERPROBE_IOMMU_TRANSLATING) {
		diagnosis->iommu = PEERPROBE_IOMMU_TRANSLATING;
		pp_say(remark, PP_STATUS_OK,
		       "translating: a peer reaches only what is mapped for it");
		pp_explain(remark,
			   "its traffic goes up to the IOMMU, even from behind the GPU's switch");
		if (!pp_booted_with(diagnosis->facts, "iommu=pt"))
			pp_explain(remark,
				   "if transfers are slow or fail, boot with iommu=pt and compare");
	} else if (modes & 1U << PEERPROBE_IOMMU_PASSTHROUGH) {
		diagnosis->iommu = PEERPROBE_IOMMU_PASSTHROUGH;
		pp_say(remark, PP_STATUS_OK, "passthrough: peers use physical addresses");
	} else {
		diagnosis->iommu = PEERPROBE_IOMMU_OFF;
		pp_say(remark, PP_STATUS_OK, "off: peers use physical addresses");
	}
	if (diagnosis->iommu != PEERPROBE_IOMMU_TRANSLATING)
		pp_explain(remark, "to find leaked mappings, %s",
			   way_to_translate(diagnosis->facts, diagnosis->iommu));
}

void pp_judge_yama(struct pp_diagnosis *diagnosis)
{
	static const struct {
		const char *who;
		const char *remedy;
	} scopes[] = {
		[1] = { "only an ancestor, or a process that the exporter names,",
			"use PR_SET_PTRACER in the exporter, set kernel.yama.ptrace_scope=0" },
		[2] = { "only a process with CAP_SYS_PTRACE",
			"grant CAP_SYS_PTRACE, set kernel.yama.ptrace_scope=0" },
		[3] = { "no process", "reboot with a lower kernel.yama.ptrace_scope" },
	};
	struct pp_remark *remark = pp_remark(diagnosis, "yama/ptrace-scope");
	int scope = diagnosis->facts->kernel.ptrace_scope;
	size_t row = pp_min(scope, ARRAY_SIZE(scopes) - 1);

	if (scope <= 0) {
		pp_say(remark, PP_STATUS_OK,
		       "%s: one user's processes may take each other's IPC fds",
		       scope ? "not in use" : "ptrace_scope 0");
		return;
	}
	pp_say(remark, PP_STATUS_WARNING,
	       "ptrace_scope %d: %s may take an IPC fd with pidfd_getfd()", scope, scopes[row].who);
	pp_advise(remark, "%s, or send the fd with SCM_RIGHTS", scopes[row].remedy);
	remark->kind = PP_FD_TRANSFER_DENIED;
}
