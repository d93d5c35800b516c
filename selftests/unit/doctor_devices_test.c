// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about GPUs, IOMMUs and DMA engines. */
#include "doctor_fixture.h"

TEST_F(doctor, sound_machine_has_no_problem)
{
	examine(self);
	EXPECT_ANSWER("yes", 0);
	EXPECT_RESULT(ROUTE, "ok", "\"distance\":4");
	EXPECT_RESULT("gpu/" GPU "/bar", "ok", "BAR of 16 GiB covers its 12 GiB");
	EXPECT_RESULT("module/state", "ok", INSTALLED);
	EXPECT_TEXT("Peer-to-peer can work here, from mlx5_0 to gpu0.");
}

TEST_F(doctor, empty_root_is_diagnosed_too)
{
	remove_tree(root);
	read_files(self);
	SET_TEXT(self->facts.runtime.message, "there is no loader; install libze1");
	judge(self, NULL, NULL);
	EXPECT_ANSWER("no", 3);
	EXPECT_RESULT("gpu/discrete", "problem", "no Intel GPU");
	EXPECT_RESULT("runtime/level-zero", "problem", "\"remedy\":\"install libze1\"");
}

TEST_F(doctor, unknown_names_get_the_valid_ones)
{
	gather(self);
	EXPECT_EQ(-ENOENT, pp_machine_choose(&self->facts, "gpu1", NULL));
	EXPECT_IN(peerprobe_error(), "'gpu1'; choose from: gpu0");
	EXPECT_EQ(-ENOENT, pp_machine_choose(&self->facts, NULL, "77:00.0"));
	EXPECT_IN(peerprobe_error(), "choose mlx5_0, or a PCI address");
}

TEST_F(doctor, small_bar_is_a_problem)
{
	set_bar(GPU, 64 * GIB, 8 * GIB);
	examine(self);
	EXPECT_ANSWER("no", 1);
	EXPECT_RESULT("gpu/" GPU "/bar", "problem", "only 8 GiB of its 12 GiB of VRAM");
	EXPECT_TEXT("Resizable BAR");
	set_bar(GPU, 0, 16 * GIB);
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/bar", "problem", "no address");
}

TEST_F(doctor, closed_render_node_leaves_the_bar_to_tell)
{
	unlink(at("/dev/dri/renderD128"));
	read_files(self);
	SET_TEXT(self->facts.runtime.message, "there is no GPU; load xe");
	judge(self, NULL, NULL);
	EXPECT_RESULT("gpu/" GPU "/device", "problem", "cannot open /dev/dri/renderD128");
	EXPECT_RESULT("gpu/" GPU "/driver", "ok", "xe");
	EXPECT_RESULT("gpu/" GPU "/bar", "unknown", "16 GiB");

	set_bar(GPU, 64 * GIB, 256 * MIB);
	read_files(self);
	SET_TEXT(self->facts.runtime.message, "no permission; use sudo");
	self->facts.gpus[0].open_error = -EACCES;
	judge(self, NULL, NULL);
	EXPECT_RESULT("gpu/" GPU "/device", "problem", "group 'render'");
	EXPECT_RESULT("gpu/" GPU "/bar", "problem", "only 256 MiB of its VRAM");
}

TEST_F(doctor, upstream_i915_never_exports_vram)
{
	set_ids(GPU, 0x808656a0);
	set_drm(GPU, 128, "i915", 1, 16 * GIB);
	put(at("/sys/module/i915/taint"), "\n");
	examine(self);
	EXPECT_ANSWER("no", 1);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "never exports VRAM");
	EXPECT_TEXT("'i915.force_probe=!56a0 xe.force_probe=56a0'");
}

TEST_F(doctor, out_of_tree_i915_is_only_untested)
{
	set_drm(GPU, 128, "i915", 2, 8 * GIB);
	put(at("/sys/module/i915/taint"), "OE\n");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "unknown", "unknown origin");

	put(in_function(GPU, "drm/card1/prelim_uapi_version"), "2.0\n");
	put(at(CONFIG), "CONFIG_PCI=y\n");
	set_acs(GPU_PORT, ISOLATING);
	examine(self);
	EXPECT_ANSWER("unknown", 0);
	EXPECT_RESULT("gpu/" GPU "/driver", "unknown", "Intel's out-of-tree i915");
	EXPECT_RESULT("gpu/" GPU "/bar", "ok", "its 16 GiB of VRAM");
	EXPECT_TEXT("untested");
	EXPECT_NO_TEXT("never");
}

TEST_F(doctor, gpu_without_its_driver)
{
	remove_tree(in_function(GPU, "drm"));
	set_driver(GPU, "vfio-pci");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "bound to vfio-pci");
	set_driver(GPU, NULL);
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "xe.force_probe=e20b");
	set_ids(GPU, 0x80860bd5);
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "out-of-tree i915");
}

TEST_F(doctor, integrated_foreign_and_virtual_gpus_do_no_harm)
{
	add_function(SWITCH "/" GPU_PORT "/0000:03:00.1", 0x8086e20b, 0x0300, "vfio-pci");
	put_link(in_function("0000:03:00.1", "physfn"), "/sys/bus/pci/devices/" GPU);
	set_drm(add_function("pci0000:00/0000:00:02.1", 0x8086a780, 0x0300, NULL), 129, "i915", 0,
		0);
	set_drm(add_function("pci0000:00/0000:00:03.0", 0x1002744c, 0x0300, NULL), 130, "amdgpu", 0,
		0);
	examine(self);
	EXPECT_ANSWER("yes", 0);
	EXPECT_RESULT("gpu/0000:00:02.1/device", "ok", "integrated");
	EXPECT_NO_TEXT("0000:00:03.0");

	gather(self);
	judge(self, "00:02.1", NULL);
	EXPECT_RESULT("gpu/discrete", "problem", "only a discrete GPU");
}

TEST_F(doctor, level_zero_is_matched_by_address)
{
	const char *second = add_function(SWITCH "/" GPU_PORT "/0000:03:01.0", 0x80860bd5, 0x0380,
					  NULL);

	set_drm(second, 127, "xe", 2, 64 * GIB);
	set_bar(second, 256 * GIB, 128 * GIB);
	examine(self);
	EXPECT_RESULT("gpu/0000:03:01.0/device", "problem", "Level Zero does not list");
	gather(self);
	SET_TEXT(self->facts.stack.mask, "ZE_AFFINITY_MASK=0");
	judge(self, NULL, NULL);
	EXPECT_RESULT("gpu/0000:03:01.0/device", "warning", "ZE_AFFINITY_MASK");

	gather(self);
	add_device(&self->facts, "gpu1.0", second);
	add_device(&self->facts, "gpu1.1", second);
	add_device(&self->facts, "gpu2", "0000:77:00.0");
	judge(self, "GPU1.1", NULL);
	EXPECT_RESULT("gpu/0000:03:01.0/device", "ok", "tile gpu1.1");
	EXPECT_RESULT("runtime/gpu2", "unknown", "not among the PCI devices");
	EXPECT_TEXT("gpu1: its BAR of 128 GiB covers its 128 GiB");
	EXPECT_NO_TEXT("gpu0");
}

TEST_F(doctor, iommu_mode_is_the_peers)
{
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "\"off:");
	set_iommu(GPU, 1, "DMA");
	set_iommu(NIC, 2, "identity");
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "\"passthrough:");
	set_iommu(NIC, 2, "DMA-FQ");
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "\"translating:");
}

TEST_F(doctor, dsa_without_a_kernel_queue_gets_the_steps)
{
	const char *dsa = add_function("pci0000:00/0000:00:08.0", 0x80860b25, 0x0880, NULL);

	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "'sudo modprobe idxd'");

	set_driver(dsa, "idxd");
	put(at("/sys/bus/dsa/devices/dsa0/state"), "enabled\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "stop its present queues");
	/* Scripts rely on this key, and no saved report in selftests/release has it. */
	EXPECT_RESULT("dma/channels", "warning", "\"commands\":[\"");
	EXPECT_TEXT("echo dsa0 >/sys/bus/dsa/drivers/idxd/unbind\n");
	EXPECT_NO_TEXT("driver_name");

	put(at("/sys/bus/dsa/devices/dsa2/state"), "disabled\n");
	put(at("/sys/bus/dsa/devices/wq2.0/driver_name"), "\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning",
		      "kernel >wq2.0/type\",\"echo peerprobe >wq2.0/name");
	EXPECT_RESULT("dma/channels", "warning", "dmaengine >wq2.0/driver_name\",\"echo dsa2 >");
	EXPECT_RESULT("dma/channels", "warning", "wq2.0 >/sys/bus/dsa/drivers/dmaengine/bind\"]");
	EXPECT_NO_TEXT("unbind");

	add_class_device(dsa, "dma", "dma0chan0");
	put(at("/sys/bus/dsa/drivers/dmaengine/wq2.0"), "\n");
	put(at("/sys/bus/dsa/devices/wq2.0/max_transfer_size"), "65536\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "ok", "dma0chan0");
	EXPECT_RESULT("dma/wq2.0", "warning", "above 64 KiB");
}

TEST_F(doctor, serial_and_busy_channels_are_of_no_use)
{
	add_class_device(add_function("pci0000:00/0000:00:15.0", 0x80867acc, 0x0c80, "intel-lpss"),
			 "dma", "dma0chan0");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "there is no DMA channel");

	add_class_device(add_function("pci0000:00/0000:00:04.0", 0x80862021, 0x0880, "ioatdma"),
			 "dma", "dma1chan0");
	put(at("/sys/class/dma/dma1chan0/in_use"), "1\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "every channel is in use");
}

TEST_HARNESS_MAIN
