// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about routes from peers to GPUs. */
#include "doctor_fixture.h"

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

TEST_F(doctor, common_bridge_is_the_lowest)
{
	const char *beside = add_function(SWITCH "/" NIC_PORT "/0000:04:00.1", 0, 0x0207, NULL);

	add_near_nic();
	EXPECT_STREQ(UPSTREAM, pp_pci_common_bridge(root, GPU, NIC).text);
	EXPECT_STREQ(NIC_PORT, pp_pci_common_bridge(root, beside, NIC).text);
	EXPECT_STREQ("", pp_pci_common_bridge(root, GPU, "0000:09:00.0").text);
	EXPECT_STREQ("", pp_pci_common_bridge(root, HOST, ROOT_PORT).text);
	EXPECT_STREQ("", pp_pci_common_bridge(root, GPU, "").text);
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

#define AUDIO "0000:04:00.0"

/* As every Arc card is built: the switch is its own, and the other port has its HDMI audio. */
static void make_switch_the_cards(uint16_t class)
{
	remove_tree(at("/sys/class/infiniband"));
	set_ids(UPSTREAM, 0x8086e2ff);
	add_function(SWITCH "/" NIC_PORT "/" AUDIO, 0x8086e2f7, class, "snd_hda_intel");
	add_bridge("pci0000:00/0000:00:06.0");
	add_function("pci0000:00/0000:00:06.0/0000:09:00.0", 0x144da80c, 0x0108, "nvme");
}

/* Whether check and the library could choose it unasked. */
static bool is_candidate(const char *name)
{
	struct pp_candidates list;
	bool found = false;

	if (pp_candidates_list(root, &list))
		abort();
	for (size_t i = 0; i < list.count; i++)
		found |= !strcmp(list.items[i].name, name) && !list.items[i].unlikely;
	free(list.items);
	return found;
}

TEST_F(doctor, part_of_the_gpus_own_card_is_no_peer)
{
	static const uint16_t classes[] = { 0x0403, 0x0c03 };

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		make_switch_the_cards(classes[i]);
		EXPECT_FALSE(is_candidate(AUDIO));
		EXPECT_TRUE(is_candidate("0000:09:00.0"));
		examine(self);
		EXPECT_ANSWER("no", 1);
		EXPECT_RESULT("route/" GPU "/0000:09:00.0", "problem", "it crosses");
	}

	set_acs(GPU_PORT, ISOLATING);
	examine(self);
	EXPECT_NO_TEXT("disable_acs_redir");
	gather(self);
	judge(self, NULL, AUDIO);
	EXPECT_ANSWER("unknown", 0);
	EXPECT_RESULT("route/" GPU "/" AUDIO, "unknown", "own card");
}

TEST_F(doctor, card_in_a_guest_has_no_switch)
{
	add_function(SWITCH "/" GPU_PORT "/0000:03:00.2", 0x80861234, 0x0c03, "xhci_hcd");
	add_function("pci0000:00/0000:00:07.0", 0x8086e2f7, 0x0403, "snd_hda_intel");
	EXPECT_FALSE(is_candidate("0000:03:00.2"));
	EXPECT_FALSE(is_candidate("0000:00:07.0"));
	EXPECT_TRUE(is_candidate(NIC));
}

/* Thunderbolt's switch is Intel's too, and so is the root port. */
TEST_F(doctor, switch_above_the_cards_own_is_the_machines)
{
	add_function(SWITCH "/" GPU_PORT "/" GPU, 0x8086e2ff, 0x0604, "pcieport");
	add_bridge(SWITCH "/" GPU_PORT "/" GPU "/0000:05:01.0");
	add_function(SWITCH "/" GPU_PORT "/" GPU "/0000:05:01.0/0000:06:00.0", 0x8086e20b, 0x0300,
		     "xe");
	set_ids(UPSTREAM, 0x808615ef);
	set_ids(ROOT_PORT, 0x8086a70d);
	EXPECT_TRUE(is_candidate(NIC));
}

TEST_F(doctor, accelerator_is_a_trusted_host_from_7_2_and_perhaps_before)
{
	static const uint32_t hosts[] = { 0x80860b25, 0x80860cfe, 0x808611fb, 0x80864948,
					  0x1ae00001 };

	set_ids(HOST, SAPPHIRE_RAPIDS);
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		add_nic_on_second_socket(hosts[i]);
		put(at("/proc/sys/kernel/osrelease"), "7.2.0\n");
		examine(self);
		EXPECT_RESULT(FAR_ROUTE, "ok", "through the host bridge");
		put(at("/proc/sys/kernel/osrelease"), RELEASE "\n");
		examine(self);
		EXPECT_RESULT(FAR_ROUTE, "unknown", "which Linux trusts from 7.");
	}
	answer_for_kernel(self, PP_UNREACHABLE);
	EXPECT_RESULT(FAR_ROUTE, "problem", "\"boot that release");
	EXPECT_NO_TEXT("Xeon");

	set_ids(HOST, DESKTOP);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "(8086:a700), which the kernel does not trust");
	set_ids(HOST, 0x80860b25);
	set_ids("0000:80:00.0", 0x80864941);
	examine(self);
	EXPECT_RESULT(FAR_ROUTE, "warning", "(8086:4941), which the kernel does not trust");
	EXPECT_NO_TEXT("Xeon");
}

TEST_F(doctor, remedies_for_a_route_leave_out_what_is_already_so)
{
	set_acs(GPU_PORT, ISOLATING);
	set_acs(NIC_PORT, ISOLATING);
	boot_with("pci=disable_acs_redir=02:00.0");
	examine(self);
	EXPECT_RESULT(ROUTE, "problem", "added to disable_acs_redir=");
	boot_with("pci=disable_acs_redir=02:00.0;02:01.0");
	examine(self);
	EXPECT_RESULT(ROUTE, "problem", "had no effect");

	drop_root();
	gather(self);
	self->facts.stack.is_root = true;
	judge(self, NULL, NULL);
	EXPECT_RESULT(ROUTE, "unknown", "\"run this with CAP_SYS_ADMIN");

	add_function("pci0000:00/0000:00:17.0", 0x80867a62, 0x0106, "ahci");
	gather(self);
	self->facts.stack.is_root = true;
	judge(self, NULL, "00:17.0");
	EXPECT_RESULT("route/" GPU "/0000:00:17.0", "problem",
		      "put the GPU and a NIC or drive behind");
	EXPECT_NO_TEXT("use sudo");
}

TEST_HARNESS_MAIN
