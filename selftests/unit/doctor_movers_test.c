// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about movers, and about the shortest way to a verdict. */
#include "doctor_fixture.h"

#define CARD "0000:05:00.0"
#define CARD_PORT "0000:02:02.0"
#define CARD_ROUTE "route/" GPU "/" CARD
#define RDMA "mover/rdma/mlx5_0"
#define DYNAMIC pp_known(PEERPROBE_ATTACH_DYNAMIC)
#define PINNED pp_known(PEERPROBE_ATTACH_PINNED)
#define STATIC pp_known(PEERPROBE_ATTACH_STATIC)
#define ANY_MODE ((struct pp_optional){})

#define EXPECT_WAY(mover, next)                                         \
	do {                                                            \
		json_object *summary = pp_get(self->report, "summary"); \
		EXPECT_STREQ(mover, pp_get_text(summary, "mover"));     \
		EXPECT_STREQ(next, pp_get_text(summary, "next"));       \
	} while (0)
#define EXPECT_NO_WAY() EXPECT_WAY("", "sudo peerprobe check")

static void let_move(FIXTURE_DATA(doctor) * self, const char *name, struct pp_optional attach,
		     enum pp_trial trial)
{
	struct pp_peer_facts *peer = self->facts.peers;

	while (strcmp(peer->id.name, name) != 0)
		peer++;
	peer->moves = true;
	peer->own_attach = attach;
	peer->trials = calloc(self->facts.gpu_count, sizeof(*peer->trials));
	assert(peer->trials);
	for (size_t i = 0; i < self->facts.gpu_count; i++)
		peer->trials[i] = trial;
}

static void examine_nic(FIXTURE_DATA(doctor) * self, struct pp_optional attach, enum pp_trial trial)
{
	gather(self);
	let_move(self, "mlx5_0", attach, trial);
	judge(self, NULL, NULL);
}

static void add_card(void)
{
	add_bridge(SWITCH "/" CARD_PORT);
	add_function(SWITCH "/" CARD_PORT "/" CARD, 0x8086e20b, 0x0300, NULL);
	set_drm(CARD, 129, "xe", 1, 12 * GIB);
	set_bar(CARD, 128 * GIB, 16 * GIB);
}

static void gather_cards(FIXTURE_DATA(doctor) * self, struct pp_optional attach)
{
	gather(self);
	add_device(&self->facts, "gpu1", CARD);
	let_move(self, "gpu0", attach, PP_NOT_TRIED);
	let_move(self, "gpu1", attach, PP_NOT_TRIED);
}

static void add_channel(const char *path)
{
	add_class_device(add_function(path, 0x80862021, 0x0880, "ioatdma"), "dma", "dma0chan0");
}

static const char *engine_of(FIXTURE_DATA(doctor) * self, size_t peer)
{
	return pp_get_text(pp_item(pp_get(pp_get(self->report, "machine"), "peers"), peer),
			   "engine");
}

TEST_F(doctor, nic_gives_a_verdict_without_the_module)
{
	unlink(at(INSTALLED));
	put(at("/sys/module/module/parameters/sig_enforce"), "Y\n");
	examine_nic(self, DYNAMIC, PP_NOT_TRIED);
	EXPECT_ANSWER("yes", 0);
	EXPECT_WAY("rdma", "peerprobe check");
	EXPECT_TEXT("from mlx5_0 to gpu0. Next: peerprobe check\n");
	EXPECT_RESULT(RDMA, "ok", "no module or root");
	EXPECT_RESULT("mover/dma", "note", "no DMA channel is free");
	EXPECT_RESULT("mover/gpu", "note", "no second card");
	EXPECT_RESULT("mover/cpu", "note", "the module cannot be used");
	EXPECT_RESULT("module/state", "warning", "the segment table and its audit");
	EXPECT_RESULT("dma/channels", "note", "so an RDMA NIC will move the data");
	EXPECT_NO_TEXT("CPU will");
	EXPECT_STREQ("rdma", engine_of(self, 0));

	put(at(INSTALLED), IMAGE(RELEASE));
	examine_nic(self, DYNAMIC, PP_NOT_TRIED);
	EXPECT_RESULT("module/signature", "warning", "the segment table and its audit");
}

TEST_F(doctor, unusable_nics_have_their_cause_and_share_a_line)
{
	add_function(SWITCH "/" NIC_PORT "/0000:04:00.1", 0x15b31021, 0x0207, "mlx5_core");
	add_class_device("0000:04:00.1", "infiniband", "mlx5_1");
	unlink(at(INSTALLED));
	examine(self);
	EXPECT_NO_WAY();
	EXPECT_RESULT("mover/rdma/mlx5_1", "warning", "\"kind\":\"peer-unavailable\"");
	EXPECT_RESULT(RDMA, "warning", "\"remedy\":\"connect its cable\"");
	EXPECT_TEXT("rdma by mlx5_0, mlx5_1: the port of the NIC is down\n");
	EXPECT_RESULT("module/state", "problem", "neither loaded nor installed");
	EXPECT_RESULT("dma/channels", "warning", "so the CPU will move the data");
	EXPECT_TEXT("No mover can prove it yet.");
	EXPECT_STREQ("cpu", engine_of(self, 0));
}

TEST_F(doctor, channel_needs_root_and_makes_up_for_the_nic)
{
	add_channel(SWITCH "/" NIC_PORT "/0000:04:00.1");
	gather(self);
	self->facts.stack.is_root = false;
	judge(self, NULL, NULL);
	EXPECT_WAY("dma", "sudo peerprobe check");
	EXPECT_RESULT("mover/dma", "note", "you are not root");
	EXPECT_RESULT(RDMA, "note", "is down");
	EXPECT_STREQ("", engine_of(self, 1));

	gather(self);
	self->facts.stack.is_root = true;
	judge(self, NULL, NULL);
	EXPECT_RESULT("mover/dma", "ok", "the VRAM of gpu0");
	EXPECT_RESULT("mover/cpu", "ok", "never peer-to-peer");
}

TEST_F(doctor, nic_that_pins_needs_linux_6_19)
{
	examine_nic(self, PINNED, PP_NOT_TRIED);
	EXPECT_WAY("rdma", "peerprobe check");

	put(at("/proc/sys/kernel/osrelease"), "6.18.0\n");
	put(at("/boot/config-6.18.0"), "CONFIG_PCI_P2PDMA=y\nCONFIG_DMABUF_MOVE_NOTIFY=y\n");
	examine_nic(self, PINNED, PP_NOT_TRIED);
	EXPECT_NO_WAY();
	EXPECT_RESULT(RDMA, "warning", "before Linux 6.19");
	examine_nic(self, ANY_MODE, PP_NOT_TRIED);
	EXPECT_RESULT(RDMA, "unknown", "most NICs pin");
	examine_nic(self, ANY_MODE, PP_TRIAL_REFUSED);
	EXPECT_NO_WAY();
	/* A backport shows in the trial. */
	examine_nic(self, PINNED, PP_TRIAL_ACCEPTED);
	EXPECT_WAY("rdma", "peerprobe check");
	examine_nic(self, DYNAMIC, PP_NOT_TRIED);
	EXPECT_WAY("rdma", "peerprobe check");
}

TEST_F(doctor, nothing_is_promised_without_a_route_or_move_notification)
{
	set_acs(GPU_PORT, ISOLATING);
	examine_nic(self, DYNAMIC, PP_NOT_TRIED);
	EXPECT_NO_WAY();
	EXPECT_RESULT(RDMA, "warning", "no route to gpu0");

	set_acs(GPU_PORT, 0);
	put(at(CONFIG), "CONFIG_PCI=y\nCONFIG_PCI_P2PDMA=y\n");
	examine_nic(self, DYNAMIC, PP_NOT_TRIED);
	EXPECT_NO_WAY();
	EXPECT_RESULT(RDMA, "warning", "this kernel lets no peer reach VRAM");
}

TEST_F(doctor, trial_decides_a_route_that_sysfs_cannot)
{
	ASSERT_EQ(0, truncate(in_function(GPU_PORT, "config"), 64));
	examine_nic(self, DYNAMIC, PP_TRIAL_ACCEPTED);
	EXPECT_RESULT(ROUTE, "ok", "\"evidence\":\"trial\"");
	EXPECT_ANSWER("yes", 0);

	examine_nic(self, DYNAMIC, PP_TRIAL_REFUSED);
	EXPECT_RESULT(ROUTE, "unknown", "\"evidence\":\"sysfs\"");
	EXPECT_RESULT(RDMA, "warning", "gpu0 refused it a buffer in VRAM");
	EXPECT_NO_WAY();
}

TEST_F(doctor, second_card_is_a_peer)
{
	add_card();
	remove_tree(at("/sys/class/infiniband"));
	gather_cards(self, DYNAMIC);
	judge(self, NULL, NULL);
	EXPECT_WAY("gpu", "peerprobe check");
	EXPECT_TEXT("from gpu1 to gpu0. Next");
	EXPECT_RESULT(CARD_ROUTE, "ok", "\"peer\":\"gpu1\"");
	EXPECT_RESULT("route/" CARD "/" GPU, "ok", "\"peer\":\"gpu0\"");
	EXPECT_RESULT("mover/rdma", "note", "there is no RDMA NIC");
	EXPECT_RESULT("dma/channels", "note", "so a second card will move the data");
	/* Earlier releases have this result, and diff would miss it. */
	EXPECT_RESULT("route/" GPU "/" NIC, "ok", "they meet");

	gather_cards(self, DYNAMIC);
	judge(self, NULL, "5:0.0");
	EXPECT_ANSWER("yes", 0);
	EXPECT_STREQ("gpu", engine_of(self, 0));
	gather_cards(self, DYNAMIC);
	judge(self, NULL, "gpu0");
	EXPECT_WAY("gpu", "peerprobe check --device gpu1 --peer gpu0");
}

TEST_F(doctor, card_that_attaches_statically_proves_nothing)
{
	add_card();
	gather_cards(self, STATIC);
	judge(self, NULL, NULL);
	EXPECT_NO_WAY();
	EXPECT_ANSWER("yes", 0);
	EXPECT_RESULT("mover/gpu", "warning", "a static attachment is never given VRAM");

	gather_cards(self, STATIC);
	judge(self, NULL, "gpu1");
	EXPECT_ANSWER("no", 1);
}

TEST_F(doctor, tile_is_no_second_card)
{
	read_files(self);
	add_device(&self->facts, "gpu0.0", GPU);
	add_device(&self->facts, "gpu0.1", GPU);
	judge(self, NULL, "gpu0.1");
	EXPECT_RESULT("route/" GPU, "problem", "no PCIe peers");
	EXPECT_IN(all_of(result_of(self, "mover/gpu")), "no second card");
}

TEST_F(doctor, peer_is_named_where_check_would_take_another)
{
	add_card();
	gather_cards(self, DYNAMIC);
	let_move(self, "mlx5_0", DYNAMIC, PP_TRIAL_REFUSED);
	judge(self, NULL, NULL);
	EXPECT_WAY("gpu", "peerprobe check --peer gpu1");

	add_channel("pci0000:00/0000:00:04.0");
	for (int is_root = 0; is_root < 2; is_root++) {
		gather_cards(self, DYNAMIC);
		self->facts.stack.is_root = is_root;
		judge(self, NULL, NULL);
		EXPECT_WAY("gpu", is_root ? "peerprobe check --peer gpu1" : "peerprobe check");
	}
}

TEST_HARNESS_MAIN
