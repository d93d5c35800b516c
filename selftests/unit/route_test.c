// SPDX-License-Identifier: GPL-2.0
/* Documented behaviour is a skip with its cause, on machines that the lab cannot be. */
#include "judge/route.h"

#include "kselftest_harness.h"

#define MODERN (PEERPROBE_KERNEL_P2PDMA | PEERPROBE_KERNEL_MOVE_NOTIFY)

FIXTURE(route)
{
	struct pp_gpu_info gpu;
	struct pp_route route;
	struct pp_finding finding;
};

FIXTURE_SETUP(route)
{
	self->gpu = (struct pp_gpu_info){ .kernel_driver = { "xe" }, .vram_size = 12 * GIB };
	self->gpu.bar_size = 16 * GIB;
	self->route = (struct pp_route){ &self->gpu, NULL,   4,		 PP_LINUX(6, 19),
					 false,	     MODERN, "dma0chan0" };
	pp_set_error("refused");
}

FIXTURE_TEARDOWN(route)
{
}

#define REFUSE(attach, stage, err)                                            \
	pp_route_judge_refusal(&self->route, true, PEERPROBE_ATTACH_##attach, \
			       PEERPROBE_STAGE_##stage, err, &self->finding)

#define EXPECT_FINDING(wanted_verdict, wanted_kind, words)            \
	do {                                                          \
		EXPECT_EQ(wanted_verdict, self->finding.verdict);     \
		EXPECT_EQ(wanted_kind, self->finding.kind);           \
		EXPECT_NE(NULL, strstr(self->finding.reason, words)); \
	} while (0)

TEST_F(route, refused_route_fails_only_where_the_distance_allows_it)
{
	REFUSE(DYNAMIC, ATTACH, -EOPNOTSUPP);
	EXPECT_FINDING(PP_FAIL, PP_PEER_UNREACHABLE, "refused");
	self->route.distance = PP_UNREACHABLE;
	REFUSE(DYNAMIC, ATTACH, -EOPNOTSUPP);
	EXPECT_FINDING(PP_SKIP, PP_PEER_UNREACHABLE, "no route from dma0chan0");
}

TEST_F(route, missing_kernel_options_are_named)
{
	self->route.kernel = PEERPROBE_KERNEL_P2PDMA;
	REFUSE(DYNAMIC, MAP, -EINVAL);
	EXPECT_FINDING(PP_SKIP, PP_PEER_UNREACHABLE, "CONFIG_DMABUF_MOVE_NOTIFY");
	self->route.kernel = 0;
	REFUSE(DYNAMIC, ATTACH, -EOPNOTSUPP);
	EXPECT_FINDING(PP_SKIP, PP_PEER_UNREACHABLE, "CONFIG_PCI_P2PDMA");
}

TEST_F(route, refused_pin_is_documented_through_6_18)
{
	REFUSE(PINNED, PIN, -EINVAL);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
	self->route.linux_version = PP_LINUX(6, 18);
	REFUSE(PINNED, PIN, -EINVAL);
	EXPECT_FINDING(PP_SKIP, PP_KIND_NONE, "6.19");
}

TEST_F(route, small_bar_explains_a_refused_map)
{
	self->gpu.bar_size = 256 * MIB;
	REFUSE(DYNAMIC, MAP, -EOPNOTSUPP);
	EXPECT_FINDING(PP_SKIP, PP_PEER_UNREACHABLE, "BAR of 256 MiB");
}

TEST_F(route, other_errors_are_never_excused)
{
	self->route.distance = PP_UNREACHABLE;
	REFUSE(STATIC, MAP, -ENOMEM);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
	pp_route_judge_refusal(&self->route, false, PEERPROBE_ATTACH_STATIC, PEERPROBE_STAGE_ATTACH,
			       -EOPNOTSUPP, &self->finding);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
}

TEST_F(route, system_memory_never_passes_for_vram)
{
	pp_route_judge_fallback(&self->route, PEERPROBE_ATTACH_DYNAMIC, &self->finding);
	EXPECT_FINDING(PP_FAIL, PP_SYSTEM_MEMORY_FALLBACK, "system memory");
	pp_route_judge_fallback(&self->route, PEERPROBE_ATTACH_STATIC, &self->finding);
	EXPECT_FINDING(PP_SKIP, PP_SYSTEM_MEMORY_FALLBACK, "static");
	self->gpu.kernel_driver = (struct pp_text){ "i915" };
	pp_route_judge_fallback(&self->route, PEERPROBE_ATTACH_DYNAMIC, &self->finding);
	EXPECT_FINDING(PP_SKIP, PP_SYSTEM_MEMORY_FALLBACK, "i915");
}

TEST_F(route, out_of_tree_i915_has_neither_upstreams_excuse_nor_xes)
{
	self->gpu.kernel_driver = (struct pp_text){ "i915" };
	self->route.out_of_tree = true;
	self->route.linux_version = PP_LINUX(6, 1);
	pp_route_judge_fallback(&self->route, PEERPROBE_ATTACH_PINNED, &self->finding);
	EXPECT_FINDING(PP_FAIL, PP_SYSTEM_MEMORY_FALLBACK, "system memory");
}

TEST_F(route, anyones_exporter_may_decline_to_pin_but_not_to_attach)
{
	self->gpu = (struct pp_gpu_info){ .foreign = true };
	REFUSE(STATIC, ATTACH, -EOPNOTSUPP);
	EXPECT_FINDING(PP_SKIP, PP_KIND_NONE, "declines a static attachment");
	REFUSE(PINNED, PIN, -EINVAL);
	EXPECT_FINDING(PP_SKIP, PP_KIND_NONE, "declines a pinned attachment");
	REFUSE(DYNAMIC, ATTACH, -ENODEV);
	EXPECT_FINDING(PP_SKIP, PP_KIND_NONE, "revoked");
	REFUSE(PINNED, MAP, -EFAULT);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
	pp_route_judge_refusal(&self->route, false, PEERPROBE_ATTACH_DYNAMIC, PEERPROBE_STAGE_MAP,
			       -EINVAL, &self->finding);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
}

TEST_F(route, exporting_device_without_a_route_is_named)
{
	self->gpu = (struct pp_gpu_info){ .address = { "0000:04:00.0" }, .foreign = true };
	self->route.distance = PP_UNREACHABLE;
	pp_route_judge_refusal(&self->route, false, PEERPROBE_ATTACH_DYNAMIC, PEERPROBE_STAGE_MAP,
			       -EINVAL, &self->finding);
	EXPECT_FINDING(PP_SKIP, PP_PEER_UNREACHABLE, "from dma0chan0 to 0000:04:00.0");
}

TEST_F(route, ranges_that_collide_in_the_iommu_are_the_exporters_fault)
{
	REFUSE(DYNAMIC, MAP, -EADDRINUSE);
	EXPECT_FINDING(PP_FAIL, PP_IMPORT_FAILED, "refused");
	EXPECT_NE(NULL, strstr(self->finding.remedy ?: "", "d57e3a7d880d"));
	REFUSE(DYNAMIC, MAP, -EIO);
	EXPECT_EQ(NULL, self->finding.remedy);
}

TEST_HARNESS_MAIN
