// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since a remedy may be longer than a line. */
#include <stdio.h>
#include <string.h>

#include "base/wording.h"
#include "route.h"

/* From here on xe can pin in VRAM. A backport only makes an import succeed. */
#define XE_PINS_VRAM PP_LINUX(6, 19)

static bool kernel_allows(const struct pp_route *route, struct pp_finding *finding)
{
	const char *owner = route->gpu->foreign ? route->gpu->address.text : "the GPU";

	if (!(route->kernel & PEERPROBE_KERNEL_P2PDMA))
		return pp_found_skip(finding, PP_PEER_UNREACHABLE, "boot a kernel that has it",
				     "the kernel lacks CONFIG_PCI_P2PDMA");
	if (route->distance == PP_UNREACHABLE && route->share_switch)
		return pp_found_skip(
			finding, PP_PEER_UNREACHABLE,
			"turn off ACS redirect there; 'peerprobe doctor' says how",
			"the kernel allows no route from %s to %s: %s", route->peer_name, owner,
			"their switch redirects it to a host bridge not known to work");
	if (route->distance == PP_UNREACHABLE)
		return pp_found_skip(
			finding, PP_PEER_UNREACHABLE,
			"put both devices behind one PCIe switch, or choose another --peer",
			"the kernel allows no route from %s to %s: %s", route->peer_name, owner,
			"it would cross a host bridge not known to work");
	return true;
}

static bool exporter_allows(const struct pp_route *route, enum peerprobe_attach attach,
			    struct pp_finding *finding)
{
	bool i915 = !strcmp(route->gpu->kernel_driver.text, "i915"), own = route->attaches_itself;

	if (i915 && !route->out_of_tree)
		return pp_found_skip(finding, PP_KIND_NONE, "use the xe driver",
				     "upstream i915 never exports VRAM");
	if (!route->unasked && !(route->kernel & PEERPROBE_KERNEL_MOVE_NOTIFY))
		return pp_found_skip(finding, PP_PEER_UNREACHABLE, "boot a kernel that has it",
				     "the kernel lacks CONFIG_DMABUF_MOVE_NOTIFY");
	if (attach == PEERPROBE_ATTACH_STATIC)
		return pp_found_skip(finding, PP_KIND_NONE,
				     own ? "use a peer that attaches dynamically or pinned" :
					   "attach dynamically or pinned",
				     "a static attachment is never given VRAM");
	if (attach == PEERPROBE_ATTACH_PINNED && !i915 && route->linux_version < XE_PINS_VRAM)
		return pp_found_skip(
			finding, PP_KIND_NONE,
			own ? "use a kernel with the xe of Linux 6.19" :
			      "attach dynamically, or use a kernel with the xe of Linux 6.19",
			"before Linux 6.19, xe cannot pin a buffer in VRAM%s",
			own ? ", and most NICs pin" : "");
	return true;
}

bool pp_route_should_reach_vram(const struct pp_route *route, enum peerprobe_attach attach,
				struct pp_finding *finding)
{
	if (!route->unasked)
		return kernel_allows(route, finding) && exporter_allows(route, attach, finding);
	if (route->trial == PP_TRIAL_ACCEPTED)
		return true;
	if (!exporter_allows(route, attach, finding))
		return false;
	if (route->trial == PP_TRIAL_REFUSED)
		return pp_found_skip(finding, PP_PEER_UNREACHABLE,
				     "run 'peerprobe doctor', which says what the route lacks",
				     "the GPU's driver gives %s no route to VRAM",
				     route->peer_name);
	return pp_found_skip(
		finding, PP_PEER_UNREACHABLE,
		"run 'peerprobe doctor'; with the module, check can tell if that is a fault",
		"%s was not given VRAM, and may have no route to it", route->peer_name);
}

static struct pp_phrase why_it_should(const struct pp_route *route)
{
	struct pp_phrase why = { "it accepts other VRAM for this peer" };

	if (!route->unasked)
		snprintf(why.text, sizeof(why.text), "the distance is %d", route->distance);
	return why;
}

bool pp_exporter_declined(enum peerprobe_stage stage, int err)
{
	return stage != PEERPROBE_STAGE_NONE && (err == -EOPNOTSUPP || err == -EINVAL);
}

bool pp_found_failed_import(enum peerprobe_stage stage, int err, struct pp_finding *finding)
{
	pp_found_fault(finding, PP_IMPORT_FAILED, "%s", peerprobe_error());
	if (stage != PEERPROBE_STAGE_MAP || err != -EADDRINUSE)
		return false;
	pp_add_detail(
		finding,
		"the exporter mapped two parts of the buffer at one address of the peer's IOMMU");
	pp_add_detail(
		finding,
		"before Linux 7.3.5, dma_buf_phys_vec_to_sgt() does that if vfio-pci gives it several ranges");
	finding->remedy = "report it to the exporter; for vfio-pci, use a kernel with commit "
			  "d57e3a7d880d, one range, or iommu=pt";
	return false;
}

bool pp_route_judge_refusal(const struct pp_route *route, bool vram, enum peerprobe_attach attach,
			    enum peerprobe_stage stage, int err, struct pp_finding *finding)
{
	bool declined = pp_exporter_declined(stage, err), foreign = route->gpu->foreign;

	if (stage == PEERPROBE_STAGE_NONE && err == -E2BIG)
		return pp_found_skip(finding, PP_KIND_NONE, "choose a smaller --size", "%s",
				     peerprobe_error());
	if (stage == PEERPROBE_STAGE_ALIGNMENT)
		return pp_found_fault(finding, PP_IOVA_MISALIGNED, "%s", peerprobe_error());
	if (foreign && stage != PEERPROBE_STAGE_NONE && err == -ENODEV)
		return pp_found_skip(
			finding, PP_KIND_NONE,
			"keep the exporting device open while the check runs",
			"the exporter has revoked the dma-buf, as it may once its device is closed or reset");
	/* No exporter need pin, or serve an importer that lacks peer access. */
	if (foreign && declined && attach != PEERPROBE_ATTACH_DYNAMIC)
		return pp_found_skip(finding, PP_KIND_NONE, "use a peer that attaches dynamically",
				     "the exporter declines a %s attachment",
				     attach == PEERPROBE_ATTACH_PINNED ? "pinned" : "static");
	if (!declined || !(vram || (foreign && *route->gpu->address.text)))
		return pp_found_failed_import(stage, err, finding);
	if (!pp_route_should_reach_vram(route, attach, finding))
		return false;
	if (stage == PEERPROBE_STAGE_MAP && route->gpu->bar_size < route->gpu->vram_size)
		return pp_found_skip(finding, PP_PEER_UNREACHABLE,
				     "enable Resizable BAR in the firmware",
				     "the buffer lies beyond the GPU's BAR of %s",
				     pp_size_text(route->gpu->bar_size).text);

	pp_found_fault(finding,
		       stage == PEERPROBE_STAGE_ATTACH ? PP_PEER_UNREACHABLE : PP_IMPORT_FAILED,
		       "%s", peerprobe_error());
	pp_add_detail(finding, "the kernel allows this route: %s", why_it_should(route).text);
	finding->remedy = foreign ? "report it to the exporter's driver" :
				    "report it to the GPU's kernel driver";
	return false;
}

bool pp_route_judge_fallback(const struct pp_route *route, enum peerprobe_attach attach,
			     struct pp_finding *finding)
{
	if (pp_route_should_reach_vram(route, attach, finding)) {
		pp_found_fault(finding, PP_SYSTEM_MEMORY_FALLBACK,
			       "the peer was given system memory");
		pp_add_detail(finding, "the kernel allows this route: %s",
			      why_it_should(route).text);
		return false;
	}

	pp_append(finding->reason, sizeof(finding->reason),
		  ", so the buffer went to system memory");
	if (!finding->kind)
		finding->kind = PP_SYSTEM_MEMORY_FALLBACK;
	return false;
}
