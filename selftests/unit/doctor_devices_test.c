// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about GPUs and IOMMUs. */
#include "doctor_fixture.h"
#include "level_zero/devices.h"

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
	SET_TEXT(self->facts.gpus[0].group.text, "video");
	judge(self, NULL, NULL);
	EXPECT_RESULT("gpu/" GPU "/device", "problem", "group 'video'");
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
	EXPECT_NO_TEXT("never exports");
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
	EXPECT_NO_TEXT("gpu/" GPU);
	EXPECT_NO_TEXT("to gpu0");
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

#ifndef PP_NO_LEVEL_ZERO
TEST(tile_is_known_by_a_uuid_that_starts_with_telemetry)
{
	ze_device_properties_t max = { .vendorId = PP_VENDOR_INTEL,
				       .uuid = { { 0x5a, 0x3c, [15] = 2 } } };

	EXPECT_EQ(1, pp_ze_tile_number(&max));
	max.uuid.id[15] = 0;
	EXPECT_EQ(-1, pp_ze_tile_number(&max));
	max.uuid.id[15] = 2;
	max.vendorId = 0x1002;
	EXPECT_EQ(-1, pp_ze_tile_number(&max));
}
#endif

#define COMPRESSION "gpu/" GPU "/compression"

static void examine_stack(FIXTURE_DATA(doctor) * self, const char *runtime, const char *kernel)
{
	put(at("/proc/sys/kernel/osrelease"), "%s\n", kernel);
	gather(self);
	SET_TEXT(self->facts.runtime.devices[0].runtime_version.text, runtime);
	SET_TEXT(self->facts.stack.runtime_version.text, runtime);
	judge(self, NULL, NULL);
}

TEST_F(doctor, compression_goes_by_gpu_runtime_and_kernel)
{
	examine_stack(self, "1.14.37020", "7.0.0");
	EXPECT_RESULT(COMPRESSION, "warning", "stays compressed");
	EXPECT_RESULT(COMPRESSION, "warning", "26.09.37435.10 or later and the xe of Linux 7.1");
	EXPECT_RESULT(COMPRESSION, "warning", "\"kind\":\"memory-compressed\"");
	EXPECT_RESULT(COMPRESSION, "warning", "ze_external_memory_export_desc_t");
	EXPECT_RESULT(COMPRESSION, "warning",
		      "NEOReadDebugKeys=1 RenderCompressedBuffersEnabled=0");
	examine_stack(self, "1.15.39122", "7.0.0");
	EXPECT_RESULT(COMPRESSION, "warning", "with the xe of Linux 7.1 or later\"");
	examine_stack(self, "1.14.37020", "7.2.0");
	EXPECT_RESULT(COMPRESSION, "warning", "with runtime 26.09.37435.10 or later\"");
	examine_stack(self, "1.15.39122", "7.2.0");
	EXPECT_RESULT(COMPRESSION, "warning", "until it is shared");

	gather(self);
	self->facts.runtime.compression_off = true;
	judge(self, NULL, NULL);
	EXPECT_RESULT(COMPRESSION, "ok", "turns compression off");

	set_ids(GPU, 0x8086b080);
	examine_stack(self, "1.15.39122", "7.2.0");
	EXPECT_RESULT(COMPRESSION, "warning", "no runtime decompresses");
	set_ids(GPU, 0x808656a0);
	examine_stack(self, "1.14.37020", "7.0.0");
	EXPECT_EQ(NULL, result_of(self, COMPRESSION));
}

TEST_F(doctor, move_to_xe_comes_with_what_else_it_needs)
{
	set_ids(GPU, 0x808656a0);
	set_drm(GPU, 128, "i915", 1, 16 * GIB);
	examine_stack(self, "1.3.27642", "6.8.0");
	EXPECT_RESULT("gpu/" GPU "/driver", "problem",
		      "release 24.13 or later, and use xe: boot with");
	examine_stack(self, "1.3.29138", "6.5.0");
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "\"use xe: boot a kernel that has it");
	boot_with("i915.force_probe=!56a0 xe.force_probe=56a0");
	examine_stack(self, "1.3.29138", "6.5.0");
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "this one ignores");
	set_ids(GPU, 0x80860bd5);
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "install Intel's out-of-tree i915");
}

TEST_F(doctor, remedies_for_a_gpu_leave_out_what_is_already_so)
{
	set_bar(GPU, 3 * GIB, 256 * MIB);
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/bar", "problem",
		      "Above 4G Decoding in the firmware, or boot with pci=realloc");
	set_bar(GPU, 64 * GIB, 256 * MIB);
	boot_with("pci=realloc");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/bar", "problem", "\"enable Resizable BAR in the firmware\"");

	gather(self);
	self->facts.gpus[0].open_error = -EACCES;
	self->facts.stack.is_root = true;
	judge(self, NULL, NULL);
	EXPECT_RESULT("gpu/" GPU "/device", "problem", "confines root");

	remove_tree(in_function(GPU, "drm"));
	set_driver(GPU, NULL);
	put(at("/sys/module/xe/initstate"), "live\n");
	examine(self);
	EXPECT_NO_TEXT("modprobe xe");
	boot_with("xe.force_probe=e20b");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "why xe did not take it");
	boot_with("nomodeset");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "without nomodeset");
	set_ids(GPU, 0x80860bd5);
	put(at("/sys/module/i915/taint"), "OE\n");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/driver", "problem", "why i915 did not take it");
}

TEST_F(doctor, advice_on_the_iommu_fits_how_it_was_booted)
{
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "boot with intel_iommu=on");
	boot_with("intel_iommu=on");
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "in the firmware");
	boot_with("intel_iommu=on iommu=pt");
	set_iommu(NIC, 2, "identity");
	examine(self);
	EXPECT_RESULT("iommu/mode", "ok", "in place of iommu=pt");
	set_iommu(NIC, 2, "DMA");
	examine(self);
	EXPECT_NO_TEXT("iommu=pt");
}

TEST_HARNESS_MAIN
