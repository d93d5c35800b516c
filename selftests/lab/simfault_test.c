// SPDX-License-Identifier: GPL-2.0
/* Each fault strikes exactly where it is told to, and the module stays safe under it. */
#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"
#include "lib/xe_device.h"

#define PAGE 4096UL
#define SIZE MIB
#define START (15 * PAGE) /* the range crosses from one block into the next */
#define LENGTH (3 * PAGE)
#define END (START + LENGTH)
#define DISTANCE (8 * PAGE)
#define MAX_RUNS 512

/* GPU addresses. */
#define BATCH 0x10000U
#define OBJECT 0x1000000U
#define HOST 0x2000000U

PROGRAM_NEEDS(lab_missing() ?: peer_access_missing());

static uint8_t host[SIZE] __attribute__((aligned(PAGE)));
static __u32 batch[PAGE / sizeof(__u32)] __attribute__((aligned(PAGE)));
static struct peerprobe_run runs[MAX_RUNS];

FIXTURE(fault)
{
	struct session session;
	struct session nic;
	struct buffer buffer;
	int xe;
	__u32 queue;
};

FIXTURE_SETUP(fault)
{
	struct drm_xe_vm_bind_op binds[] = {
		{ .op = DRM_XE_VM_BIND_OP_MAP, .addr = OBJECT, .range = SIZE },
		{ .op = DRM_XE_VM_BIND_OP_MAP_USERPTR,
		  .userptr = (uintptr_t)host,
		  .addr = HOST,
		  .range = SIZE },
		{ .op = DRM_XE_VM_BIND_OP_MAP_USERPTR,
		  .userptr = (uintptr_t)batch,
		  .addr = BATCH,
		  .range = PAGE },
	};
	__u32 vm;

	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	ASSERT_EQ(0, session_open(&self->nic, PEERPROBE_PEER_PCI, lab_nic()));
	ASSERT_EQ(0, buffer_from_xe(&self->buffer, SIZE, XE_VRAM | XE_SYSTEM));
	self->xe = xe_open(0);
	ASSERT_EQ(0, xe_bo_import(self->xe, self->buffer.fd, &binds[0].obj));
	ASSERT_EQ(0, xe_vm_create(self->xe, &vm));
	ASSERT_EQ(0, xe_queue_create(self->xe, vm, &self->queue));
	for (size_t i = 0; i < ARRAY_SIZE(binds); i++)
		ASSERT_EQ(0, xe_vm_bind(self->xe, vm, &binds[i]));
	ASSERT_EQ(0, lab_set_debugfs("simfault/distance", DISTANCE));
}

FIXTURE_TEARDOWN(fault)
{
	session_close(&self->session);
	session_close(&self->nic);
	lab_restore();
}

/* A MEM_COPY of the whole object, and MI_BATCH_BUFFER_END. */
static int gpu_copy(FIXTURE_DATA(fault) * self, __u32 to, __u32 from)
{
	const __u32 commands[] = { 0x56800008, SIZE - 1, 0, 0, 0, from, 0, to, 0, 0, 0x05000000 };

	memcpy(batch, commands, sizeof(commands));
	return xe_exec(self->xe, self->queue, BATCH, BATCH + PAGE / 2, 1);
}

static int import(FIXTURE_DATA(fault) * self, enum peerprobe_attach attach)
{
	return session_import(&self->session, self->buffer.fd, attach, self->buffer.gpu);
}

static int import_under(FIXTURE_DATA(fault) * self, const char *kind)
{
	return lab_inject(kind, START, LENGTH) ?: import(self, PEERPROBE_ATTACH_DYNAMIC);
}

static int list_runs(struct session *session)
{
	return session_map(session) ?:
				      session_list(session, PEERPROBE_LIST_RUNS, 0, runs, MAX_RUNS);
}

/* Whether the two differ in the first and last bytes of the range, and nowhere outside it. */
static bool differ_in(const uint8_t *left, const uint8_t *right, size_t start, size_t end)
{
	static uint8_t mended[SIZE];

	/* One comparison, so that its offset counts from the start of the buffer. */
	memcpy(mended, right, SIZE);
	memcpy(mended + start, left + start, end - start);
	return same_bytes(left, mended, SIZE) && left[start] != right[start] &&
	       left[end - 1] != right[end - 1];
}

static void expect_refusal(struct __test_metadata *_metadata, struct session *session, int err)
{
	static const uint8_t zeros[SIZE];

	for (int cpu = 0; cpu < 2; cpu++) {
		session->transfer_flags = cpu ? PEERPROBE_TRANSFER_CPU : 0;
		EXPECT_EQ(err, session_read(session, 0, 0, SIZE));
		EXPECT_EQ(PEERPROBE_STAGE_TABLE, session->transfer.out_stage);
		EXPECT_EQ(START, session->transfer.out_failed_offset);
		EXPECT_TRUE(same_bytes(zeros, session->staging, SIZE));
		EXPECT_EQ(0, session_read(session, 0, SIZE, START));
		EXPECT_EQ(err, session_write(session, START - 1, 0, 2));
	}
}

static __u64 bytes_in(struct session *session, enum peerprobe_place place)
{
	__u64 total = 0;

	for (int i = list_runs(session); i-- > 0;)
		total += runs[i].place == place ? runs[i].length : 0;
	return total;
}

TEST_F(fault, unknown_kind_is_refused)
{
	EXPECT_EQ(-EINVAL, lab_inject("table", 0, 0));
}

TEST_F(fault, table_short)
{
	ASSERT_EQ(0, import_under(self, "table-short"));
	EXPECT_EQ(START, bytes_in(&self->session, PEERPROBE_PLACE_VRAM));
	expect_refusal(_metadata, &self->session, -ENODATA);
}

TEST_F(fault, outside_bar)
{
	ASSERT_EQ(0, import_under(self, "outside-bar"));
	EXPECT_EQ(SIZE - LENGTH, bytes_in(&self->session, PEERPROBE_PLACE_VRAM));
	expect_refusal(_metadata, &self->session, -EADDRNOTAVAIL);
}

TEST_F(fault, segment_unmapped_is_hidden_without_translation)
{
	bool translating = self->session.peer.out_iommu == PEERPROBE_IOMMU_TRANSLATING;

	ASSERT_EQ(0, import_under(self, "segment-unmapped"));
	EXPECT_EQ(translating ? LENGTH : 0, bytes_in(&self->session, PEERPROBE_PLACE_UNMAPPED));
	if (translating)
		expect_refusal(_metadata, &self->session, -EADDRNOTAVAIL);
}

TEST_F(fault, table_overlap)
{
	uint8_t *read = self->session.staging, *bytes = self->buffer.bytes;

	ASSERT_EQ(0, import_under(self, "table-overlap"));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(differ_in(read, bytes, START, END));
	EXPECT_TRUE(same_bytes(bytes + START - DISTANCE, read + START, LENGTH));
}

TEST_F(fault, pages_misplaced)
{
	uint8_t *bytes = self->buffer.bytes;

	memcpy(host, bytes, SIZE);
	memcpy(host + START, bytes + START - DISTANCE, LENGTH);
	memcpy(host + START - DISTANCE, bytes + START, LENGTH);
	ASSERT_EQ(0, import_under(self, "pages-misplaced"));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(host, self->session.staging, SIZE));
}

TEST_F(fault, segment_unaligned_still_carries_the_right_bytes)
{
	ASSERT_EQ(0, import_under(self, "segment-unaligned"));
	ASSERT_LT(2, list_runs(&self->session));
	EXPECT_EQ(START + PAGE - 1, runs[2].offset);
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->buffer.bytes, self->session.staging, SIZE));
}

TEST_F(fault, segment_too_long)
{
	EXPECT_EQ(64 * KIB, self->session.peer.out_max_segment);
	session_close(&self->session);
	ASSERT_EQ(0, lab_inject("segment-too-long", 0, LENGTH));
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	EXPECT_EQ(LENGTH, self->session.peer.out_max_segment);
}

TEST_F(fault, data_stale_is_one_write_behind)
{
	static uint8_t earlier[SIZE];

	ASSERT_EQ(0, import_under(self, "data-stale"));
	for (int round = 0; round < 2; round++) {
		memcpy(earlier, round ? host : self->buffer.bytes, SIZE);
		memset(host, 1 + round, SIZE);
		ASSERT_EQ(0, gpu_copy(self, OBJECT, HOST));
		ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
		EXPECT_TRUE(differ_in(host, self->session.staging, START, END));
		EXPECT_TRUE(same_bytes(earlier + START, self->session.staging + START, LENGTH));
	}
}

TEST_F(fault, compressed_bytes_are_right_only_for_the_gpu)
{
	ASSERT_EQ(0, import_under(self, "data-corrupt"));
	memset(host, 7, SIZE);
	ASSERT_EQ(0, gpu_copy(self, OBJECT, HOST));
	memset(host, 0, SIZE);
	ASSERT_EQ(0, gpu_copy(self, HOST, OBJECT));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(7, host[START]);
	EXPECT_TRUE(differ_in(host, self->session.staging, START, END));
}

TEST_F(fault, one_bit_of_the_last_byte)
{
	ASSERT_EQ(0, lab_set_debugfs("simfault/bits", 0x10));
	ASSERT_EQ(0, lab_inject("data-corrupt", SIZE - 1, 1));
	ASSERT_EQ(0, import(self, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, gpu_copy(self, OBJECT, HOST));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	host[SIZE - 1] ^= 0x10;
	EXPECT_TRUE(same_bytes(host, self->session.staging, SIZE));
}

TEST_F(fault, write_lost)
{
	ASSERT_EQ(0, import_under(self, "write-lost"));
	ASSERT_EQ(0, gpu_copy(self, OBJECT, HOST));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(host, self->session.staging, SIZE));
	memset(self->session.staging, 9, SIZE);
	ASSERT_EQ(0, session_write(&self->session, 0, 0, SIZE));
	ASSERT_EQ(0, gpu_copy(self, HOST, OBJECT));
	EXPECT_TRUE(differ_in(host, self->session.staging, START, END));
}

TEST_F(fault, write_overrun)
{
	memset(self->buffer.bytes, 1, SIZE);
	ASSERT_EQ(0, lab_inject("write-overrun", 0, 0));
	ASSERT_EQ(0, import(self, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, session_read(&self->session, 0, SIZE, 1));
	EXPECT_EQ(0, self->session.staging[SIZE + 1]);
	ASSERT_EQ(0, session_write(&self->session, 100, 100, 1));
	memset(host, 1, SIZE);
	EXPECT_TRUE(differ_in(host, self->buffer.bytes, 100, 128));
}

TEST_F(fault, route_carries_only_writes)
{
	ASSERT_EQ(0, import_under(self, "peer-read-failed"));
	EXPECT_EQ(-EIO, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(PEERPROBE_STAGE_COPY, self->session.transfer.out_stage);
	EXPECT_EQ(START, self->session.transfer.out_failed_offset);
	EXPECT_EQ(0, session_read(&self->session, END, END, SIZE - END));
	EXPECT_EQ(0, session_write(&self->session, 0, 0, SIZE));
}

TEST_F(fault, route_carries_only_reads)
{
	ASSERT_EQ(0, import_under(self, "peer-write-failed"));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(-EIO, session_write(&self->session, 0, SIZE, SIZE));
	EXPECT_EQ(START, self->session.transfer.out_failed_offset);
	EXPECT_TRUE(same_bytes(self->buffer.bytes + START, self->session.staging + START, LENGTH));
}

TEST_F(fault, system_memory_fallback)
{
	ASSERT_EQ(0, import_under(self, "system-memory-fallback"));
	EXPECT_EQ(1, self->session.import.out_peer2peer);
	EXPECT_EQ(SIZE, bytes_in(&self->session, PEERPROBE_PLACE_RAM));
}

TEST_F(fault, peer_unreachable)
{
	ASSERT_EQ(0, import_under(self, "peer-unreachable"));
	EXPECT_EQ(0, self->session.import.out_peer2peer);
}

TEST_F(fault, move_not_notified)
{
	ASSERT_EQ(0, import_under(self, "move-not-notified"));
	ASSERT_EQ(0, session_import(&self->nic, self->buffer.fd, PEERPROBE_ATTACH_STATIC, ""));
	EXPECT_EQ(SIZE, bytes_in(&self->nic, PEERPROBE_PLACE_RAM));
	EXPECT_EQ(SIZE, bytes_in(&self->session, PEERPROBE_PLACE_VRAM));
	EXPECT_EQ(1, self->session.map.out_generation);

	self->buffer.bytes[0]++;
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(differ_in(self->buffer.bytes, self->session.staging, 0, 1));
}

TEST_F(fault, moved_while_pinned)
{
	ASSERT_EQ(0, lab_inject("moved-while-pinned", 0, 0));
	ASSERT_EQ(0, import(self, PEERPROBE_ATTACH_PINNED));
	EXPECT_EQ(SIZE, bytes_in(&self->session, PEERPROBE_PLACE_VRAM));
	ASSERT_EQ(0, session_import(&self->nic, self->buffer.fd, PEERPROBE_ATTACH_STATIC, ""));
	EXPECT_EQ(SIZE, bytes_in(&self->session, PEERPROBE_PLACE_RAM));
	EXPECT_EQ(2, self->session.map.out_generation);
}

TEST_F(fault, mapping_leak_is_found_where_it_can_be_judged)
{
	bool translating = self->session.peer.out_iommu == PEERPROBE_IOMMU_TRANSLATING;
	struct peerprobe_ioc_release *audit = &self->session.release;

	ASSERT_EQ(0, import_under(self, "mapping-leak"));
	ASSERT_EQ(0, session_release_and_audit(&self->session));
	EXPECT_EQ(translating ? SIZE / PAGE : 0, audit->out_audited_pages);
	EXPECT_EQ(translating ? LENGTH / PAGE : 0, audit->out_leaked_pages);
	EXPECT_EQ(translating ? START : 0, audit->out_leak_offset);
}

TEST_F(fault, seeded_layouts_differ_and_are_legal)
{
	__u32 segments[4];

	for (size_t seed = 0; seed < ARRAY_SIZE(segments); seed++) {
		ASSERT_EQ(0, lab_set_debugfs("simfault/layout_seed", seed));
		ASSERT_EQ(0, buffer_from_xe(&self->buffer, SIZE, XE_VRAM));
		ASSERT_EQ(0, import(self, PEERPROBE_ATTACH_DYNAMIC));
		for (int i = list_runs(&self->session); i-- > 0;)
			EXPECT_EQ(0, (runs[i].dma_address | runs[i].length) % PAGE);
		segments[seed] = self->session.map.out_segments;
		ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
		EXPECT_TRUE(same_bytes(self->buffer.bytes, self->session.staging, SIZE));
	}
	EXPECT_TRUE(segments[1] != segments[0] && segments[2] != segments[0]);
	EXPECT_TRUE(segments[1] != segments[2] || segments[1] != segments[3]);
}

TEST_HARNESS_MAIN
