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

TEST_HARNESS_MAIN
