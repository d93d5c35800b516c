// SPDX-License-Identifier: GPL-2.0
/* The RDMA mover on NICs that the lab does not have, and the cases of a check with it. */
#include <sys/resource.h>

#include "fake_nic.h"
#include "harness/matrix.h"
#include "peer/rdma/nic.h"

#include "kselftest_harness.h"

static struct pp_gpu_info gpu = { .name = { "gpu0" }, .kernel_driver = { "xe" } };
static struct pp_route route = { &gpu,
				 .distance = PP_UNREACHABLE,
				 PP_LINUX(7, 2),
				 .peer_name = "fake_0",
				 .attaches_itself = true,
				 .unasked = true,
				 .trial = PP_TRIAL_ACCEPTED };
static const char *driver = "";
static const struct pp_witness *witness = &fake_accounting;
static uint64_t patience_ns;

static struct tally {
	unsigned int verdicts[PP_SKIP + 1], peer_to_peer;
	struct pp_result first_failure, first_skip, last;
	struct pp_result wanted; /* the one with this name */
	bool complete;
} seen;

static bool count(void *name, const struct pp_result *result)
{
	enum pp_verdict verdict = result->finding.verdict;

	if (verdict && !seen.verdicts[verdict])
		*(verdict == PP_FAIL ? &seen.first_failure : &seen.first_skip) = *result;
	seen.verdicts[verdict]++;
	seen.peer_to_peer += !verdict && pp_is_peer_to_peer(result->engine, result->placement);
	seen.last = *result;
	if (name && !strcmp(name, result->name))
		seen.wanted = *result;
	return true;
}

/* As pp_peer_create(), but with a driver that sysfs does not have. */
static int open_nic(void)
{
	struct peerprobe_peer *peer = calloc(1, sizeof(*peer));
	int err;

	*peer = (struct peerprobe_peer){ { PP_PEER_NIC, "fake_0" },
					 .mover = &pp_rdma_mover,
					 witness,
					 .max_segment = UINT32_MAX,
					 .lanes = 1,
					 .session = -1 };
	snprintf(peer->driver.text, sizeof(peer->driver.text), "%s", driver);
	err = pp_rdma_mover.open(peer);
	route.peer = peer;
	if (err)
		peerprobe_peer_close(peer);
	else if (patience_ns)
		((struct pp_nic *)peer->mover_state)->loop.patience_ns = patience_ns;
	return err;
}

/* Keeps the case of this @name, if it is not NULL. */
static void check(const char *memory, const char *size, const char *name)
{
	struct pp_plan plan = {};
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { count, (void *)name } };

	seen = (struct tally){ .complete = true };
	if (open_nic() || pp_plan_add_memory(&plan, memory) || pp_plan_add_sizes(&plan, size) ||
	    pp_plan_complete(&plan))
		abort();
	route.peer->lanes = 4;
	for (size_t i = 0; seen.complete && i < plan.sources.count; i++)
		seen.complete = pp_matrix_run(&matrix,
					      fake_source(&pp_sources[plan.sources.items[i]]));
	peerprobe_peer_close(route.peer);
	assert(!used.objects);
}

/* Six offsets read and written, a fill, and six more ways read and written. */
#define CASES 25
#define AND_MMAP (CASES + 1)

#define EXPECT_HEALTHY(size)                                     \
	do {                                                     \
		check("device/pooled", size, NULL);              \
		EXPECT_EQ(CASES, seen.peer_to_peer)              \
		TH_LOG("%s", seen.first_failure.finding.reason); \
	} while (0)

static bool says(const char *cause, const char *remedy)
{
	const char *message = peerprobe_error(), *semicolon = strstr(message, "; ");

	return semicolon && memmem(message, semicolon - message, cause, strlen(cause)) &&
	       strstr(semicolon, remedy);
}

#define EXPECT_REFUSAL(cause, remedy)                                             \
	do {                                                                      \
		ASSERT_EQ(-EOPNOTSUPP, open_nic());                               \
		EXPECT_TRUE(says(cause, remedy)) TH_LOG("%s", peerprobe_error()); \
		EXPECT_EQ(0, used.objects);                                       \
	} while (0)

TEST(region_is_read_and_written_by_both_of_its_keys)
{
	EXPECT_HEALTHY("64K");
	check("device/pooled", "64K", "device/pooled/64K/pool-zero/+1021/write");
	EXPECT_STREQ("accounting", seen.wanted.placement_evidence);
	for (int local = 0; local <= 1; local++)
		for (int write = 0; write <= 1; write++)
			EXPECT_LT(0, used.by_key[local][write]);
}

/* The allocation lies at 64 KiB of a pool of 4 MiB, and the range ends 61 bytes before it does. */
TEST(each_way_registers_what_its_name_says)
{
	static const struct {
		const char *name;
		uint64_t offset, length;
		int64_t iova; /* from the pointer, unless it is zero-based */
	} ways[] = {
		{ "exact/+1021", 64 * KIB + 1021, 64 * KIB - 1021 - 61, 1021 },
		{ "exact-zero/+0", 64 * KIB, 64 * KIB, 0 },
		{ "exact-local/+1021", 64 * KIB + 1021, 64 * KIB - 1021 - 61, 1021 },
		{ "pages/+1021", 64 * KIB, 64 * KIB, 0 },
		{ "pages-zero/+1021", 64 * KIB, 64 * KIB, 0 },
		{ "pool/+1021", 0, FAKE_POOL, -64 * (int64_t)KIB },
		{ "pool-zero/+1021", 0, FAKE_POOL, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		const struct pp_region *region = &seen.wanted.region;
		char name[64];

		snprintf(name, sizeof(name), "device/pooled/64K/%s/write", ways[i].name);
		check("device/pooled", "64K", name);
		ASSERT_STREQ(name, seen.wanted.name);
		EXPECT_EQ(ways[i].offset, region->offset);
		EXPECT_EQ(ways[i].length, region->length);
		EXPECT_EQ(ways[i].iova +
				  (strstr(name, "zero") ? 0 : (uintptr_t)seen.wanted.pointer),
			  region->iova);
		EXPECT_EQ(!!strstr(name, "local"), region->local_key);
	}
}

TEST(attach_mode_is_reported_only_for_a_known_driver)
{
	check("device/pooled", "4K", NULL);
	EXPECT_FALSE(seen.last.attach.known);
	driver = "mlx5_core";
	check("device/pooled", "4K", NULL);
	EXPECT_TRUE(seen.last.attach.known);
	EXPECT_EQ(PEERPROBE_ATTACH_DYNAMIC, seen.last.attach.value);
	driver = "ice";
	check("device/pooled", "4K", NULL);
	EXPECT_EQ(PEERPROBE_ATTACH_PINNED, seen.last.attach.value);
}

TEST(requests_are_in_flight_together_within_the_limits)
{
	nic.limits.max_qp_wr = 3;
	nic.limits.max_qp_init_rd_atom = 2;
	nic.port.max_msg_sz = 4000;
	EXPECT_HEALTHY("1M");
	EXPECT_EQ(3, used.most_in_flight);
}

TEST(nic_that_gives_no_largest_message_still_works)
{
	nic.port.max_msg_sz = 0;
	EXPECT_HEALTHY("64K");
}

TEST(region_beyond_the_nics_largest_is_a_skip)
{
	nic.limits.max_mr_size = MIB;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(0, seen.verdicts[PP_FAIL]);
	EXPECT_EQ(4, seen.verdicts[PP_SKIP]);
	EXPECT_NE(NULL, strstr(seen.first_skip.finding.reason, "max_mr_size"));
}

TEST(infiniband_is_addressed_by_lid_in_a_full_partition)
{
	nic.port.link_layer = IBV_LINK_LAYER_INFINIBAND;
	nic.pkeys[0] = 0x7fff;
	nic.pkeys[1] = 0x8001;
	EXPECT_HEALTHY("64K");
	nic.port.flags = IBV_QPF_GRH_REQUIRED;
	EXPECT_HEALTHY("64K");
}

TEST(roce_tries_ipv4_first_and_then_the_other_gids)
{
	EXPECT_HEALTHY("64K");
	EXPECT_EQ(1, used.connections);
	for (nic.working_gid = 0; nic.working_gid < 2; nic.working_gid++)
		EXPECT_HEALTHY("64K");
}

TEST(second_port_serves_if_the_first_is_down)
{
	nic.limits.phys_port_cnt = 2;
	nic.working_port = 2;
	EXPECT_HEALTHY("64K");
}

TEST(staging_shrinks_to_the_memlock_limit)
{
	nic.lockable = 8 * MIB;
	check("device/export", "9M", NULL);
	EXPECT_EQ(CASES, seen.peer_to_peer);
}

TEST(no_dmabuf_support_is_a_refusal)
{
	nic.no_dmabufs = true;
	EXPECT_REFUSAL("takes no dma-bufs", "update the kernel and rdma-core");
}

TEST(mlx5_without_paging_is_not_taken_for_a_missing_route)
{
	driver = "mlx5_core";
	nic.no_paging = true;
	EXPECT_REFUSAL("on-demand paging", "CONFIG_INFINIBAND_ON_DEMAND_PAGING");
}

TEST(port_that_is_not_active_is_a_refusal)
{
	nic.port.state = IBV_PORT_DOWN;
	EXPECT_REFUSAL("is down", "ip link set");
	nic.port.state = IBV_PORT_INIT;
	EXPECT_REFUSAL("no subnet manager", "opensm");
}

TEST(port_that_cannot_reach_itself_is_a_refusal)
{
	nic.working_gid = 2;
	EXPECT_REFUSAL("even host memory to itself (transport retry", "ibv_rc_pingpong");
	memset(nic.gids, 0, sizeof(nic.gids));
	EXPECT_REFUSAL("has no GID", "an IP address");
}

TEST(memlock_limit_is_a_refusal)
{
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 64 * KIB, 64 * KIB }));
	nic.lockable = 64 * KIB;
	EXPECT_REFUSAL("memlock limit of 64 KiB", "'ulimit -l' to 8192");
}

TEST(transport_without_rc_is_a_refusal)
{
	nic.no_rc = true;
	EXPECT_REFUSAL("no RC queue pairs", "another --peer");
	nic.device.transport_type = IBV_TRANSPORT_UNSPECIFIED; /* efa */
	EXPECT_REFUSAL("transport of fake_0 has no RC", "another --peer");
	nic.device.transport_type = IBV_TRANSPORT_IWARP;
	EXPECT_REFUSAL("iWARP", "RoCE");
}

TEST(missing_provider_is_a_refusal)
{
	nic.unlisted = true;
	EXPECT_REFUSAL("no provider", "ibverbs-providers");
}

TEST(refused_vram_is_a_fault_only_if_other_vram_was_accepted)
{
	fault.kind = FAULT_PEER_UNREACHABLE;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(PP_PEER_UNREACHABLE, seen.first_failure.finding.kind);

	for (route.trial = PP_NOT_TRIED; route.trial <= PP_TRIAL_REFUSED; route.trial += 2) {
		check("device/pooled,host/pooled", "64K", NULL);
		EXPECT_EQ(AND_MMAP, seen.verdicts[PP_SKIP]);
		EXPECT_EQ(AND_MMAP, seen.verdicts[PP_PASS]);
		EXPECT_EQ(PP_PEER_UNREACHABLE, seen.first_skip.finding.kind);
	}
}

TEST(pinning_nic_is_told_that_an_old_xe_cannot_pin_in_vram)
{
	fault.kind = FAULT_PEER_UNREACHABLE;
	route.trial = PP_TRIAL_REFUSED;
	route.linux_version = PP_LINUX(6, 18);
	driver = "bnxt_en";
	check("device/pooled", "64K", NULL);
	EXPECT_STREQ("use a kernel with the xe of Linux 6.19", seen.first_skip.finding.remedy);
	driver = "mlx5_core";
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(PP_PEER_UNREACHABLE, seen.first_skip.finding.kind);
}

/* The module's dynamic attachment finds the buffer where the NIC's pin has put it. */
TEST(buffer_that_an_old_xe_moved_for_the_nic_is_no_alarm)
{
	route = (struct pp_route){ &gpu,	  .distance = 4,	 PP_LINUX(6, 18),
				   .kernel = ~0U, .peer_name = "fake_0", .attaches_itself = true };
	witness = &fake_table;
	driver = "ice";
	nic.attach = PEERPROBE_ATTACH_STATIC; /* which the fake GPU treats as that xe does a pin */
	check("xe/movable", "64K", NULL);
	EXPECT_EQ(0, seen.verdicts[PP_FAIL]) TH_LOG("%s", seen.first_failure.name);
	EXPECT_EQ(PP_SYSTEM_MEMORY_FALLBACK, seen.first_skip.finding.kind);
}

TEST(fallback_is_named_and_is_a_fault_only_where_there_is_a_route)
{
	fault.kind = FAULT_SYSTEM_MEMORY_FALLBACK;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(PP_SYSTEM_MEMORY_FALLBACK, seen.first_failure.finding.kind);
	route.trial = PP_TRIAL_REFUSED;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(AND_MMAP, seen.verdicts[PP_SKIP]);
}

TEST(dropped_pool_offset_is_found_beyond_the_exact_registration)
{
	fault.forget_pool_offset = true;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(PP_OFFSET_WRONG, seen.first_failure.finding.kind);
	/* The check takes another allocation for the first, which seems to start the pool. */
	EXPECT_EQ(128 * KIB, seen.first_failure.true_offset.value);
	EXPECT_EQ(0, seen.verdicts[PP_PASS]);
}

/* The ranges that start at the last byte do not touch the bad page. */
TEST(pairs_recover_after_an_error)
{
	fault.kind = FAULT_PEER_READ_FAILED;
	check("device/export", "1M", "device/export/1M/exact/+1048575/write");
	EXPECT_EQ(PP_PEER_READ_FAILED, seen.first_failure.finding.kind);
	EXPECT_TRUE(seen.complete);
	EXPECT_EQ(2, seen.peer_to_peer);

	fault.kind = FAULT_PEER_WRITE_FAILED;
	check("device/export", "1M", NULL);
	EXPECT_EQ(PP_PEER_WRITE_FAILED, seen.first_failure.finding.kind);
	EXPECT_EQ(11, seen.verdicts[PP_FAIL]);
	EXPECT_EQ(CASES - 11, seen.peer_to_peer);
}

TEST(nic_that_hangs_is_one_failure_and_the_last)
{
	patience_ns = 1000000;
	nic.hang_after = 5;
	check("device/pooled", "64K", NULL);
	EXPECT_FALSE(seen.complete);
	EXPECT_EQ(1, seen.verdicts[PP_FAIL]);
	EXPECT_EQ(PP_PEER_LOST, seen.last.finding.kind);
}

TEST(port_that_goes_down_is_not_blamed_on_the_route)
{
	nic.down_after = 5;
	check("device/pooled", "64K", NULL);
	EXPECT_EQ(1, seen.verdicts[PP_FAIL]);
	EXPECT_STREQ("the port of fake_0 has gone down", seen.last.finding.reason);
}

TEST_HARNESS_MAIN
