// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning, from files to text, on machines that the lab cannot be. */
#include "cli/commands.h"
#include "cli/doctor/read.h"
#include "cli/doctor/report.h"

#include "fake_machine.h"
#include "kselftest_harness.h"

#define RELEASE "6.19.3"
#define CONFIG "/boot/config-" RELEASE
#define INSTALLED "/lib/modules/" RELEASE "/updates/peerprobe.ko"
#define IMAGE(release) "\177ELF..vermagic=" release " SMP preempt mod_unload "

#define HOST "0000:00:00.0"
#define ROOT_PORT "0000:00:01.0"
#define UPSTREAM "0000:01:00.0"
#define GPU_PORT "0000:02:00.0"
#define NIC_PORT "0000:02:01.0"
#define GPU "0000:03:00.0"
#define NIC "0000:04:00.0"
#define SWITCH "pci0000:00/" ROOT_PORT "/" UPSTREAM
#define ROUTE "route/" GPU "/mlx5_0"
#define FAR_ROUTE "route/" GPU "/mlx5_1"

#define DESKTOP 0x8086a700
#define HASWELL 0x80862f00
#define SAPPHIRE_RAPIDS 0x808609a2
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)
#define ISOLATING (PCI_ACS_SV | PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_UF)

FIXTURE(doctor)
{
	struct pp_machine facts;
	json_object *report;
	char *text;
};

/* A desktop on which all is well: a B580 and a NIC behind one switch. */
FIXTURE_SETUP(doctor)
{
	ASSERT_NE(NULL, mkdtemp(root));
	put(at("/proc/sys/kernel/osrelease"), RELEASE "\n");
	put(at("/proc/cpuinfo"), "vendor_id\t: GenuineIntel\ncpu family\t: 25\nflags\t: fpu\n");
	put(at(CONFIG), "CONFIG_PCI=y\nCONFIG_PCI_P2PDMA=y\nCONFIG_DMABUF_MOVE_NOTIFY=y\n");
	put(at(INSTALLED), IMAGE(RELEASE));

	add_function("pci0000:00/" HOST, DESKTOP, 0x0600, NULL);
	add_bridge("pci0000:00/" ROOT_PORT);
	add_bridge(SWITCH);
	add_bridge(SWITCH "/" GPU_PORT);
	add_bridge(SWITCH "/" NIC_PORT);
	add_function(SWITCH "/" GPU_PORT "/" GPU, 0x8086e20b, 0x0300, NULL);
	set_drm(GPU, 128, "xe", 1, 12 * GIB);
	set_bar(GPU, 64 * GIB, 16 * GIB);
	add_function(SWITCH "/" NIC_PORT "/" NIC, 0x15b31021, 0x0207, "mlx5_core");
	add_class_device(NIC, "infiniband", "mlx5_0");
}

static void forget(FIXTURE_DATA(doctor) * self)
{
	pp_machine_fini(&self->facts);
	json_object_put(self->report);
	free(self->text);
	self->report = NULL;
	self->text = NULL;
}

FIXTURE_TEARDOWN(doctor)
{
	forget(self);
	remove_tree(root);
}

static void add_device(struct pp_machine *facts, const char *name, const char *address)
{
	struct pp_gpu_info device = { .model = "Arc",
				      .runtime_version = { "1.6.1" },
				      .vram_size = GIB };

	SET_TEXT(device.name.text, name);
	SET_TEXT(device.address.text, address);
	if (pp_machine_add_device(facts, &device))
		abort();
}

static void read_files(FIXTURE_DATA(doctor) * self)
{
	forget(self);
	if (pp_machine_read(&self->facts, root))
		abort();
}

/* Every test also checks that what is not well has a remedy, and that no two names are equal. */
static void judge(FIXTURE_DATA(doctor) * self, const char *gpu, const char *peer)
{
	struct pp_diagnosis diagnosis;

	if (pp_machine_choose(&self->facts, gpu, peer) || pp_diagnose(&diagnosis, &self->facts))
		abort();
	for (const struct pp_remark *remark = diagnosis.remarks; remark; remark = remark->next) {
		assert(*remark->reason && !*remark->remedy == (remark->status == PP_STATUS_OK));
		for (const struct pp_remark *other = remark->next; other; other = other->next)
			assert(strcmp(remark->name, other->name));
	}
	self->report = pp_doctor_report(&diagnosis);
	self->text = pp_render(&pp_doctor_command.report, self->report, PP_FORMAT_TEXT,
			       (struct pp_style){});
	pp_diagnosis_fini(&diagnosis);
}

static void gather(FIXTURE_DATA(doctor) * self)
{
	read_files(self);
	add_device(&self->facts, "gpu0", GPU);
}

static void examine(FIXTURE_DATA(doctor) * self)
{
	gather(self);
	judge(self, NULL, NULL);
}

static json_object *result_of(FIXTURE_DATA(doctor) * self, const char *name)
{
	json_object *results = pp_get(self->report, "results");

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_text_is(pp_item(results, i), "name", name))
			return pp_item(results, i);
	return NULL;
}

static const char *all_of(json_object *result)
{
	return json_object_to_json_string_ext(result, JSON_C_TO_STRING_NOSLASHESCAPE);
}

#define EXPECT_IN(text, words) \
	EXPECT_NE(NULL, strstr(text, words)) TH_LOG("no '%s' in %s", words, text)
#define EXPECT_TEXT(words) EXPECT_IN(self->text, words)
#define EXPECT_NO_TEXT(words) EXPECT_EQ(NULL, strstr(self->text, words))
#define EXPECT_RESULT(name, status, words)                                          \
	do {                                                                        \
		EXPECT_STREQ(status, pp_get_text(result_of(self, name), "status")); \
		EXPECT_IN(all_of(result_of(self, name)), words);                    \
	} while (0)
#define EXPECT_ANSWER(answer, problems)                                                        \
	do {                                                                                   \
		EXPECT_STREQ(answer, pp_get_text(pp_get(self->report, "summary"), "answer"));  \
		EXPECT_EQ(problems, pp_get_number(pp_get(self->report, "summary"), "failed")); \
	} while (0)

static void add_near_nic(void)
{
	add_bridge("pci0000:00/0000:00:06.0");
	add_function("pci0000:00/0000:00:06.0/0000:09:00.0", 0x15b31021, 0x0207, "mlx5_core");
	add_class_device("0000:09:00.0", "infiniband", "mlx5_1");
}

static void add_nic_on_second_socket(uint32_t host_ids)
{
	add_function("pci0000:80/0000:80:00.0", host_ids, 0x0880, NULL);
	add_bridge("pci0000:80/0000:80:01.0");
	add_function("pci0000:80/0000:80:01.0/0000:81:00.0", 0x15b31021, 0x0207, "mlx5_core");
	add_class_device("0000:81:00.0", "infiniband", "mlx5_1");
}

static void drop_root(void)
{
	static const char *const all[] = { ROOT_PORT, UPSTREAM, GPU_PORT, NIC_PORT, GPU, NIC };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		hide_config(all[i]);
}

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

TEST_F(doctor, acs_on_the_switch_blocks_and_is_drawn)
{
	set_acs(GPU_PORT, ISOLATING);
	set_acs(NIC_PORT, PCI_ACS_EC);
	examine(self);
	EXPECT_ANSWER("no", 1);
	EXPECT_RESULT(ROUTE, "problem", "'pci=disable_acs_redir=" GPU_PORT ";" NIC_PORT "', which");
	EXPECT_TEXT("  pci0000:00                8086:a700  host bridge  <== BLOCKS: not trusted");
	EXPECT_TEXT(
		"  `- 0000:00:01.0           1000:c030  root port\n"
		"     `- 0000:01:00.0        1000:c030  bridge\n"
		"        +- 0000:02:00.0     1000:c030  bridge  <== BLOCKS: ACS ReqRedir+ CmpltRedir+\n"
		"        |  `- 0000:03:00.0  8086:e20b  GPU gpu0\n"
		"        `- 0000:02:01.0     1000:c030  bridge  <== BLOCKS: ACS EgressCtrl+\n"
		"           `- 0000:04:00.0  15b3:1021  peer mlx5_0, no route\n");
}

TEST_F(doctor, acs_counts_from_the_ends_to_where_they_meet)
{
	static const char *const counted[] = { GPU, NIC, UPSTREAM };

	set_acs(ROOT_PORT, ISOLATING);
	set_acs(GPU_PORT, PCI_ACS_SV | PCI_ACS_UF);
	examine(self);
	EXPECT_RESULT(ROUTE, "ok", "no ACS redirects");

	for (size_t i = 0; i < ARRAY_SIZE(counted); i++) {
		set_acs(counted[i], PCI_ACS_CR);
		examine(self);
		EXPECT_RESULT(ROUTE, "problem", "CmpltRedir+");
		set_acs(counted[i], 0);
	}
}

TEST_F(doctor, acs_under_a_trusted_host_only_slows)
{
	set_ids(HOST, SAPPHIRE_RAPIDS);
	set_acs(NIC_PORT, ISOLATING);
	set_iommu(NIC, 7, "DMA-FQ");
	examine(self);
	EXPECT_ANSWER("yes", 0);
	EXPECT_RESULT(ROUTE, "warning", "disable_acs_redir=" NIC_PORT "' and iommu=pt");
	EXPECT_NO_TEXT("BLOCKS");
}

TEST_F(doctor, looping_capability_list_ends)
{
	uint32_t config[1024] = { [AER_AT / 4] = AER_AT << 20 | PCI_EXT_CAP_ID_ERR };

	put_bytes(in_function(GPU_PORT, "config"), config, sizeof(config));
	examine(self);
	EXPECT_ANSWER("yes", 0);
}

TEST_F(doctor, without_root_acs_is_unknown_unless_the_host_is_trusted)
{
	drop_root();
	examine(self);
	EXPECT_ANSWER("unknown", 0);
	EXPECT_RESULT(ROUTE, "unknown", "\"remedy\":\"run 'sudo peerprobe doctor'\"");

	set_iommu(GPU_PORT, 1, "identity");
	set_iommu(GPU, 1, "identity");
	set_iommu(NIC_PORT, 2, "identity");
	set_iommu(NIC, 3, "identity");
	examine(self);
	EXPECT_RESULT(ROUTE, "unknown", "disable_acs_redir=" NIC_PORT "'");
	EXPECT_TEXT("bridge, ACS probably redirects");

	set_ids(HOST, SAPPHIRE_RAPIDS);
	examine(self);
	EXPECT_ANSWER("yes", 0);
}

TEST_F(doctor, unlisted_host_bridge_is_a_problem_only_if_no_peer_is_left)
{
	add_near_nic();
	examine(self);
	EXPECT_ANSWER("yes", 0);
	EXPECT_RESULT(FAR_ROUTE, "warning", "host bridge pci0000:00 (8086:a700)");

	gather(self);
	judge(self, NULL, "mlx5_1");
	EXPECT_ANSWER("no", 1);
	EXPECT_RESULT(FAR_ROUTE, "problem", "behind one PCIe switch");
	EXPECT_EQ(NULL, result_of(self, ROUTE));
}

TEST_F(doctor, zen_is_trusted_and_earlier_amd_is_not)
{
	add_near_nic();
	put(at("/proc/cpuinfo"), "vendor_id\t: AuthenticAMD\ncpu family\t: 23\n");
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "ok", "\"distance\":6");
	put(at("/proc/cpuinfo"), "vendor_id\t: AuthenticAMD\ncpu family\t: 22\n");
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "does not trust");
}

TEST_F(doctor, two_sockets_need_two_host_bridges_that_allow_it)
{
	set_ids(HOST, SAPPHIRE_RAPIDS);
	add_nic_on_second_socket(SAPPHIRE_RAPIDS);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "ok", "through the host bridge");
	EXPECT_TEXT("peer mlx5_0, distance 4\n  pci0000:80 ");

	set_ids("0000:80:00.0", DESKTOP);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "pci0000:80 (8086:a700)");
	EXPECT_TEXT("8086:09a2  host bridge\n");

	set_ids(HOST, HASWELL);
	set_ids("0000:80:00.0", HASWELL);
	set_acs(NIC_PORT, ISOLATING);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "slots of one CPU");
	EXPECT_RESULT(ROUTE, "warning", "\"allowed\":\"yes\"");
}

TEST_F(doctor, host_bridge_may_be_known_by_its_first_root_port)
{
	add_near_nic();
	unlink(at("/sys/bus/pci/devices/" HOST));
	set_ids(ROOT_PORT, 0x80862031);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "ok", "through the host bridge");

	put(in_function(ROOT_PORT, "class"), "0x088000\n");
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "host bridge pci0000:00, which");
}

static void answer_for_kernel(FIXTURE_DATA(doctor) * self, int distance)
{
	gather(self);
	for (size_t i = 0; i < self->facts.peer_count; i++) {
		self->facts.peers[i].distances = malloc(sizeof(distance));
		assert(self->facts.peers[i].distances);
		*self->facts.peers[i].distances = distance;
	}
	judge(self, NULL, NULL);
}

TEST_F(doctor, kernel_has_the_last_word)
{
	add_near_nic();
	answer_for_kernel(self, 6);
	EXPECT_RESULT(FAR_ROUTE, "ok", "\"evidence\":\"kernel\"");
	EXPECT_NO_TEXT("BLOCKS");
	answer_for_kernel(self, PP_UNREACHABLE);
	EXPECT_RESULT(ROUTE, "problem", "no cause that sysfs shows");
}

TEST_F(doctor, peers_that_fare_alike_share_their_lines)
{
	add_function(SWITCH "/" NIC_PORT "/0000:04:00.1", 0x15b31021, 0x0207, "mlx5_core");
	add_class_device("0000:04:00.1", "infiniband", "mlx5_1");
	examine(self);
	EXPECT_TEXT("mlx5_0, mlx5_1 to gpu0: they meet at " UPSTREAM);
}

TEST_F(doctor, nearest_function_stands_in_for_a_peer)
{
	add_near_nic();
	remove_tree(at("/sys/class/infiniband"));
	examine(self);
	EXPECT_TEXT("can work here, from " NIC " to gpu0");

	set_driver(NIC, "vfio-pci");
	gather(self);
	judge(self, NULL, "4:0.0");
	EXPECT_RESULT("route/" GPU "/" NIC, "problem", "belongs to VFIO");
	examine(self);
	EXPECT_RESULT("route/" GPU "/0000:09:00.0", "problem", "it crosses");

	set_driver(NIC, NULL);
	set_driver("0000:09:00.0", NULL);
	examine(self);
	EXPECT_RESULT("route/" GPU, "problem", "no other device");
	EXPECT_ANSWER("no", 1);
}

TEST_F(doctor, unknown_names_get_the_valid_ones)
{
	gather(self);
	EXPECT_EQ(-ENOENT, pp_machine_choose(&self->facts, "gpu1", NULL));
	EXPECT_IN(peerprobe_error(), "'gpu1'; choose from: gpu0");
	EXPECT_EQ(-ENOENT, pp_machine_choose(&self->facts, NULL, "77:00.0"));
	EXPECT_IN(peerprobe_error(), "choose mlx5_0, or a PCI address");
}

TEST_F(doctor, missing_kernel_options_are_named)
{
	put(at(CONFIG), "CONFIG_PCI=y\n# CONFIG_PCI_P2PDMA is not set\n");
	examine(self);
	EXPECT_ANSWER("no", 2);
	EXPECT_RESULT("kernel/p2pdma", "problem", "CONFIG_PCI_P2PDMA=y");
	EXPECT_RESULT("kernel/move-notify", "problem", "according to " CONFIG);
	EXPECT_RESULT(ROUTE, "warning", "CONFIG_PCI_P2PDMA");

	put(at("/proc/sys/kernel/osrelease"), "7.1.0\n");
	put(at("/lib/modules/7.1.0/config"), "CONFIG_PCI_P2PDMA=y\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "ok", "7.1");
}

TEST_F(doctor, running_kernels_own_configuration_comes_first)
{
	char command[PATH_MAX + 64];

	snprintf(command, sizeof(command), "echo CONFIG_PCI_P2PDMA=y | gzip >%s",
		 at("/proc/config.gz"));
	ASSERT_EQ(0, system(command));
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "problem", "/proc/config.gz");
}

TEST_F(doctor, without_a_configuration_symbols_tell_a_part)
{
	unlink(at(CONFIG));
	examine(self);
	EXPECT_ANSWER("unknown", 0);
	put(at("/proc/kallsyms"), "0 T pci_p2pdma_distance_many\n0 T pci_scan_bus\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "unknown", CONFIG);
	put(at("/proc/kallsyms"), "0 T pci_scan_bus\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "problem", "/proc/kallsyms");
}

TEST_F(doctor, older_kernels_have_their_limits)
{
	examine(self);
	EXPECT_EQ(NULL, result_of(self, "gpu/" GPU "/pinning"));
	put(at("/proc/sys/kernel/osrelease"), "6.18.2\n");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/pinning", "warning", "6.19");
	EXPECT_RESULT("kernel/version", "ok", "6.18.2");
	put(at("/proc/sys/kernel/osrelease"), "5.15.0-91-generic\n");
	examine(self);
	EXPECT_RESULT("kernel/version", "warning", "older than 6.1");
}

TEST_F(doctor, missing_module_stops_the_test_but_not_peer_access)
{
	unlink(at(INSTALLED));
	examine(self);
	EXPECT_ANSWER("yes", 1);
	EXPECT_RESULT("module/state", "problem", "install linux-headers-" RELEASE);
	put(at("/lib/modules/" RELEASE "/build/Makefile"), "\n");
	examine(self);
	EXPECT_RESULT("module/state", "problem", "\"remedy\":\"run 'make");
}

TEST_F(doctor, module_for_another_kernel_is_named)
{
	put(at(INSTALLED), IMAGE("6.19.2"));
	examine(self);
	EXPECT_RESULT("module/state", "problem", "built for Linux 6.19.2, and this is " RELEASE);
	unlink(at(INSTALLED));
	put(at("/lib/modules/6.12.9/updates/dkms/peerprobe.ko.xz"), "xz");
	examine(self);
	EXPECT_RESULT("module/state", "problem", "built for Linux 6.12.9,");
}

TEST_F(doctor, loaded_module_that_does_not_open)
{
	static const struct {
		int err;
		const char *status;
		const char *words;
	} cases[] = {
		{ -EPROTO, "problem", "\"reason\":\"it has ABI version 9\"" },
		{ -EPERM, "unknown", "sudo peerprobe doctor" },
		{ -ENOPKG, "problem", "no /dev/peerprobe" },
	};

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		gather(self);
		self->facts.module.open_error = cases[i].err;
		SET_TEXT(self->facts.module.open_message, "it has ABI version 9; install both");
		judge(self, NULL, NULL);
		EXPECT_RESULT("module/state", cases[i].status, cases[i].words);
	}
}

TEST_F(doctor, secure_boot_refuses_an_unsigned_module)
{
	put_bytes(at("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"),
		  "\6\0\0\0\1", 5);
	put(at("/sys/kernel/security/lockdown"), "[none] integrity confidentiality\n");
	examine(self);
	EXPECT_ANSWER("yes", 0);

	put(at("/sys/kernel/security/lockdown"), "none [integrity] confidentiality\n");
	examine(self);
	EXPECT_RESULT("module/signature", "problem", "Secure Boot refuses it");

	put(at(INSTALLED), IMAGE(RELEASE) "~Module signature appended~\n");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "the key that signed it");

	unlink(at(INSTALLED));
	examine(self);
	EXPECT_RESULT("module/signature", "warning", "mokutil --import");

	put(at(INSTALLED ".zst"), "zstd");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "signed with an enrolled key");

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	examine(self);
	EXPECT_EQ(NULL, result_of(self, "module/signature"));
}

TEST_F(doctor, other_settings_refuse_the_module_too)
{
	put(at("/sys/module/module/parameters/sig_enforce"), "Y\n");
	put(at("/proc/sys/kernel/modules_disabled"), "1\n");
	examine(self);
	EXPECT_RESULT("module/signature", "problem", "module.sig_enforce refuses");
	EXPECT_RESULT("module/state", "problem", "modules_disabled");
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
	self->facts.runtime.masked = true;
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

TEST_F(doctor, yama_limits_ipc_only)
{
	static const char *const remedies[] = { NULL, "PR_SET_PTRACER", "grant CAP_SYS_PTRACE",
						"reboot" };

	examine(self);
	EXPECT_RESULT("yama/ptrace-scope", "ok", "not in use");
	for (int scope = 0; scope <= 3; scope++) {
		put(at("/proc/sys/kernel/yama/ptrace_scope"), "%d\n", scope);
		examine(self);
		EXPECT_RESULT("yama/ptrace-scope", scope ? "warning" : "ok",
			      remedies[scope] ?: "scope 0");
		EXPECT_ANSWER("yes", 0);
	}
}

TEST_HARNESS_MAIN
