// SPDX-License-Identifier: GPL-2.0
/* The dma-buf contract, against an exporter that keeps VRAM, migrates or refuses as xe does. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <linux/dma-buf.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"
#include "lib/system.h"
#include "lib/xe_device.h"

#define SIZE (2 * MIB)

PROGRAM_NEEDS(lab_missing() ?: peer_access_missing());

FIXTURE(importer)
{
	struct session session;
	struct buffer vram;
	struct buffer movable;
};

FIXTURE_SETUP(importer)
{
	REQUIRE_SESSION(&self->session, true);
	ASSERT_EQ(0, buffer_from_xe(&self->vram, SIZE, XE_VRAM));
	ASSERT_EQ(0, buffer_from_xe(&self->movable, SIZE, XE_VRAM | XE_SYSTEM));
}

FIXTURE_TEARDOWN(importer)
{
	session_close(&self->session);
	lab_restore();
}

static int import(struct session *session, struct buffer *buffer, enum peerprobe_attach attach)
{
	return session_import(session, buffer->fd, attach, buffer->gpu);
}

static struct peerprobe_run first_run(struct session *session)
{
	struct peerprobe_run run = { .place = 0xff };

	if (!session_map(session))
		session_list(session, PEERPROBE_LIST_RUNS, 0, &run, 1);
	return run;
}

/* xe migrates a buffer to system memory when the CPU is about to read it. */
static int begin_cpu_read(struct buffer *buffer)
{
	struct dma_buf_sync sync = { DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ };

	return ioctl(buffer->fd, DMA_BUF_IOCTL_SYNC, &sync);
}

TEST_F(importer, vram_resolves_into_the_gpus_bar)
{
	unsigned long long start = 0, end = 0;
	struct peerprobe_run run;
	char text[256];
	FILE *resources;

	ASSERT_EQ(0, import(&self->session, &self->vram, PEERPROBE_ATTACH_DYNAMIC));
	EXPECT_EQ(1, self->session.import.out_peer2peer);
	run = first_run(&self->session);
	EXPECT_LT(1, self->session.map.out_segments);
	EXPECT_EQ(PEERPROBE_PLACE_VRAM, run.place);
	EXPECT_EQ(2, run.bar);
	snprintf(text, sizeof(text), "%04x:%02x:00.0", run.pci_domain, run.pci_id >> 8);
	EXPECT_STREQ(self->vram.gpu, text);
	EXPECT_EQ(self->session.peer.out_iommu == PEERPROBE_IOMMU_TRANSLATING,
		  run.dma_address != run.physical);

	snprintf(text, sizeof(text), "/sys/bus/pci/devices/%s/resource", self->vram.gpu);
	resources = fopen(text, "re");
	ASSERT_NE(NULL, resources);
	for (int bar = 0; bar <= 2 && fgets(text, sizeof(text), resources); bar++) {
		char *next;

		start = strtoull(text, &next, 16);
		end = strtoull(next, NULL, 16);
	}
	fclose(resources);
	EXPECT_LE(start, run.physical);
	EXPECT_GE(end, run.physical + run.length - 1);
}

TEST_F(importer, bar_of_another_device_is_never_touched)
{
	struct session *session = &self->session;

	ASSERT_EQ(0, session_import(session, self->vram.fd, PEERPROBE_ATTACH_DYNAMIC, lab_nic()));
	EXPECT_EQ(PEERPROBE_PLACE_BAR, first_run(session).place);
	for (int cpu = 0; cpu < 2; cpu++) {
		session->transfer_flags = cpu ? PEERPROBE_TRANSFER_CPU : 0;
		EXPECT_EQ(-EADDRNOTAVAIL, session_read(session, 4096, 0, 8));
		EXPECT_EQ(PEERPROBE_STAGE_TABLE, session->transfer.out_stage);
		EXPECT_EQ(4096, session->transfer.out_failed_offset);
		EXPECT_EQ(0, *(uint64_t *)session->staging);
	}
}

TEST_F(importer, static_import_of_vram_fails_at_attach)
{
	EXPECT_EQ(-EOPNOTSUPP, import(&self->session, &self->vram, PEERPROBE_ATTACH_STATIC));
	EXPECT_EQ(PEERPROBE_STAGE_ATTACH, self->session.import.out_stage);
	EXPECT_EQ(SIZE, self->session.import.out_size);
	EXPECT_EQ(0, buffer_attachments(&self->vram));
}

TEST_F(importer, static_import_shows_the_silent_migration)
{
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_STATIC));
	EXPECT_EQ(0, self->session.import.out_peer2peer);
	EXPECT_EQ(PEERPROBE_PLACE_RAM, first_run(&self->session).place);
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->movable.bytes, self->session.staging, SIZE));
}

TEST_F(importer, refusal_after_attach_names_its_stage_and_detaches)
{
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_PINNED));
	/* The core pins for a static importer, which cannot have what is pinned in VRAM. */
	EXPECT_EQ(-EINVAL, import(&self->session, &self->movable, PEERPROBE_ATTACH_STATIC));
	/* Before Linux 6.16 it does so at attach. */
	EXPECT_TRUE(self->session.import.out_stage == PEERPROBE_STAGE_MAP ||
		    self->session.import.out_stage == PEERPROBE_STAGE_ATTACH);
	EXPECT_EQ(1, buffer_attachments(&self->movable));
}

TEST_F(importer, looking_without_consent_moves_nothing)
{
	struct session *session = &self->session;
	struct peerprobe_ioc_import request;

	ASSERT_EQ(0, import(session, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	request = session->import;
	request.flags = 0;
	EXPECT_EQ(0, session_call(session, PEERPROBE_IMPORT, &request));
	for (request.attach = PEERPROBE_ATTACH_PINNED; request.attach <= PEERPROBE_ATTACH_STATIC;
	     request.attach++) {
		EXPECT_EQ(-EACCES, session_call(session, PEERPROBE_IMPORT, &request));
		EXPECT_EQ(PEERPROBE_STAGE_CONSENT, request.out_stage);
	}
	EXPECT_EQ(PEERPROBE_PLACE_VRAM, first_run(session).place);
	EXPECT_EQ(1, session->map.out_generation);
}

TEST_F(importer, peer_without_a_route_needs_consent)
{
	struct peerprobe_ioc_distance distance = { .size = sizeof(distance) };
	struct session far;

	/* The lab's console is on the root bus, away from the switch. */
	ASSERT_EQ(0, session_open(&far, PEERPROBE_PEER_PCI, "0000:00:01.0"));
	snprintf(distance.gpu, sizeof(distance.gpu), "%s", self->vram.gpu);
	ASSERT_EQ(0, session_call(&self->session, PEERPROBE_GET_DISTANCE, &distance));
	EXPECT_EQ(4, distance.out_distance);
	ASSERT_EQ(0, session_call(&far, PEERPROBE_GET_DISTANCE, &distance));
	/* Under KVM on an AMD Zen host, the kernel allows every route. */
	EXPECT_NE(4, distance.out_distance);

	far.import = (struct peerprobe_ioc_import){ sizeof(far.import), .fd = self->movable.fd };
	EXPECT_EQ(distance.out_distance < 0 ? -EACCES : 0,
		  session_call(&far, PEERPROBE_IMPORT, &far.import));
	EXPECT_EQ(distance.out_distance >= 0, buffer_attachments(&self->movable));
}

static int import_with(struct session *session, struct buffer *buffer, const char *gpu,
		       enum peerprobe_attach attach, __u32 flags)
{
	session->import = (struct peerprobe_ioc_import){ sizeof(session->import), flags, buffer->fd,
							 attach };
	snprintf(session->import.gpu, sizeof(session->import.gpu), "%s", gpu);
	return session_call(session, PEERPROBE_IMPORT, &session->import);
}

TEST_F(importer, upstream_i915_always_needs_consent)
{
	struct session *session = &self->session;
	struct buffer buffer;

	ASSERT_EQ(0, lab_set_exporter("i915"));
	ASSERT_EQ(0, buffer_from_xe(&buffer, SIZE, XE_VRAM | XE_SYSTEM));
	EXPECT_EQ(-EACCES, import_with(session, &buffer, buffer.gpu, PEERPROBE_ATTACH_DYNAMIC, 0));
	ASSERT_EQ(0, import(session, &buffer, PEERPROBE_ATTACH_DYNAMIC));
	EXPECT_EQ(PEERPROBE_PLACE_RAM, first_run(session).place);
}

TEST_F(importer, intels_i915_needs_consent_only_without_a_route)
{
	struct peerprobe_ioc_distance distance = { .size = sizeof(distance) };
	struct session *session = &self->session;
	struct buffer buffer;
	struct session far;

	ASSERT_EQ(0, lab_set_exporter("intel-i915"));
	ASSERT_EQ(0, buffer_from_xe(&buffer, SIZE, XE_VRAM | XE_SYSTEM));
	EXPECT_EQ(-EACCES, import_with(session, &buffer, "", PEERPROBE_ATTACH_DYNAMIC, 0));

	ASSERT_EQ(0, session_open(&far, PEERPROBE_PEER_PCI, "0000:00:01.0"));
	snprintf(distance.gpu, sizeof(distance.gpu), "%s", buffer.gpu);
	ASSERT_EQ(0, session_call(&far, PEERPROBE_GET_DISTANCE, &distance));
	EXPECT_EQ(distance.out_distance < 0 ? -EACCES : 0,
		  import_with(&far, &buffer, buffer.gpu, PEERPROBE_ATTACH_DYNAMIC, 0));
	session_close(&far);

	for (int attach = PEERPROBE_ATTACH_DYNAMIC; attach <= PEERPROBE_ATTACH_STATIC; attach++) {
		ASSERT_EQ(0, import_with(session, &buffer, buffer.gpu, attach, 0));
		EXPECT_EQ(PEERPROBE_PLACE_VRAM, first_run(session).place);
	}
}

TEST_F(importer, intels_i915_finds_no_private_pointer_to_misread)
{
	ASSERT_EQ(0, lab_set_exporter("intel-i915"));
	EXPECT_EQ(0, import(&self->session, &self->vram, PEERPROBE_ATTACH_DYNAMIC));
}

TEST_F(importer, intels_i915_sees_no_signal_while_it_maps)
{
	sigset_t blocked;

	ASSERT_EQ(0, lab_set_exporter("intel-i915"));
	buffer_close(&self->vram);
	ASSERT_EQ(0, buffer_from_xe(&self->vram, SIZE, XE_VRAM));
	interrupt_every(2);
	EXPECT_EQ(0, import(&self->session, &self->vram, PEERPROBE_ATTACH_DYNAMIC));
	interrupt_every(0);
	ASSERT_EQ(0, sigprocmask(SIG_BLOCK, NULL, &blocked));
	EXPECT_FALSE(sigismember(&blocked, SIGALRM));
}

TEST_F(importer, irrevocable_pin_is_refused_where_revocation_is_demanded)
{
	const __u32 flags = PEERPROBE_IMPORT_MAY_MOVE | PEERPROBE_IMPORT_IRREVOCABLE;
	struct session *session = &self->session;
	struct buffer *vram = &self->vram;

	EXPECT_EQ(-EINVAL, import_with(session, vram, vram->gpu, PEERPROBE_ATTACH_DYNAMIC, flags));
	ASSERT_EQ(0, import_with(session, vram, vram->gpu, PEERPROBE_ATTACH_PINNED, flags));
	ASSERT_EQ(0, session_read(session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(vram->bytes, session->staging, SIZE));

	ASSERT_EQ(0, lab_set_exporter("vfio-pci"));
	EXPECT_EQ(0, import(session, vram, PEERPROBE_ATTACH_PINNED));
	EXPECT_EQ(kernel_has_symbol("dma_buf_attach_revocable") ? -EOPNOTSUPP : 0,
		  import_with(session, vram, vram->gpu, PEERPROBE_ATTACH_PINNED, flags));
}

static uint64_t read_count(int counter)
{
	uint64_t count;

	return read(counter, &count, sizeof(count)) == sizeof(count) ? count : 0;
}

/* QEMU has no caches, so this counts flushes. A GPU on the root bus is an integrated one. */
TEST_F(importer, cpu_leaves_no_cache_lines_of_an_integrated_gpus_memory)
{
	int counter = count_kernel_calls("clflush_cache_range");
	struct session *session = &self->session;
	struct buffer buffer;
	uint64_t before;

	ASSERT_EQ(kernel_has_symbol("register_kprobe"), counter >= 0);
	ASSERT_EQ(0, buffer_from_xe(&buffer, SIZE, XE_SYSTEM));
	session->transfer_flags = PEERPROBE_TRANSFER_CPU;
	for (int integrated = 0; integrated < 2; integrated++) {
		ASSERT_EQ(0, session_import(session, buffer.fd, PEERPROBE_ATTACH_DYNAMIC,
					    integrated ? "0000:00:01.0" : buffer.gpu));
		memset(session->staging, 0, 100);
		/* The IOMMU's driver has flushed its tables. */
		before = read_count(counter);
		ASSERT_EQ(0, session_read(session, 7, 0, 100));
		ASSERT_EQ(0, session_write(session, 7, 0, 100));
		EXPECT_TRUE(same_bytes(buffer.bytes + 7, session->staging, 100));
		EXPECT_EQ(integrated && counter >= 0 ? 4 : 0, read_count(counter) - before);
	}
}

TEST_F(importer, move_invalidates_and_a_read_remaps)
{
	struct session *session = &self->session;
	struct peerprobe_run run;

	ASSERT_EQ(0, import(session, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, session_map(session));
	ASSERT_EQ(0, session_read(session, 0, 0, 1));
	ASSERT_EQ(0, begin_cpu_read(&self->movable));

	EXPECT_EQ(-ESTALE, session_write(session, 0, 0, 1));
	EXPECT_EQ(-ESTALE, session_list(session, PEERPROBE_LIST_RUNS, 0, &run, 1));
	ASSERT_EQ(0, session_read(session, 0, 0, SIZE));
	EXPECT_EQ(2, session->transfer.out_generation);
	EXPECT_TRUE(same_bytes(self->movable.bytes, session->staging, SIZE));
	session->transfer.out_generation = 1;
	EXPECT_EQ(-ESTALE, session_write(session, 0, 0, 1));
}

TEST_F(importer, pinned_import_stays_put_until_released)
{
	struct session *session = &self->session;

	ASSERT_EQ(0, import(session, &self->movable, PEERPROBE_ATTACH_PINNED));
	ASSERT_EQ(0, begin_cpu_read(&self->movable));
	EXPECT_EQ(PEERPROBE_PLACE_VRAM, first_run(session).place);
	EXPECT_EQ(1, session->map.out_generation);

	ASSERT_EQ(0, session_release(session));
	EXPECT_EQ(0, import(session, &self->movable, PEERPROBE_ATTACH_STATIC));
}

TEST_F(importer, cpu_path_leaves_the_buffer_in_vram)
{
	self->session.transfer_flags = PEERPROBE_TRANSFER_CPU;
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(PEERPROBE_PLACE_VRAM, first_run(&self->session).place);
	EXPECT_EQ(1, self->session.map.out_generation);
}

TEST_F(importer, read_only_dmabuf_is_never_written)
{
	struct drm_prime_handle prime = { .flags = DRM_CLOEXEC };
	struct session *session = &self->session;
	int xe = xe_open(0);
	uint8_t *bytes;

	ASSERT_EQ(0, xe_bo_create(xe, SIZE, XE_VRAM, 0, &prime.handle));
	ASSERT_EQ(0, xe_ioctl(xe, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	bytes = xe_bo_mmap(xe, prime.handle, SIZE);
	ASSERT_NE(NULL, bytes);
	bytes[0] = 7;

	ASSERT_EQ(0, session_import(session, prime.fd, PEERPROBE_ATTACH_DYNAMIC, self->vram.gpu));
	ASSERT_EQ(0, session_read(session, 0, 0, 1));
	EXPECT_EQ(7, session->staging[0]);
	EXPECT_EQ(-EROFS, session_write(session, 0, 1, 1));
	EXPECT_EQ(7, bytes[0]);
}

TEST_F(importer, refused_pin_names_its_stage_and_detaches)
{
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_PINNED));
	/* The next importer is denied peer access, and so needs the buffer where it cannot go. */
	ASSERT_EQ(0, lab_inject("peer-unreachable", 0, 0));
	EXPECT_EQ(-EINVAL, import(&self->session, &self->movable, PEERPROBE_ATTACH_PINNED));
	EXPECT_EQ(PEERPROBE_STAGE_PIN, self->session.import.out_stage);
	EXPECT_EQ(1, buffer_attachments(&self->movable));
}

TEST_F(importer, unbound_exporter_takes_its_mappings_back)
{
	struct session *session = &self->session;
	const struct buffer unbound = self->vram;

	ASSERT_EQ(0, import(session, &self->vram, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, session_read(session, 0, 0, 1));
	ASSERT_EQ(0, lab_control_driver("simgpu", "unbind", self->vram.gpu));
	EXPECT_EQ(-ESTALE, session_write(session, 0, 0, 1));
	EXPECT_EQ(-ENODEV, session_read(session, 0, 0, 1));
	EXPECT_EQ(PEERPROBE_STAGE_MAP, session->transfer.out_stage);
	EXPECT_EQ(0, session_release(session));
	EXPECT_EQ(0, buffer_attachments(&self->vram));

	buffer_close(&self->vram);
	buffer_close(&self->movable);
	ASSERT_EQ(0, lab_control_driver("simgpu", "bind", unbound.gpu));
}

struct mover {
	pthread_t thread;
	struct buffer *buffer;
	atomic_bool done;
};

static void *move(void *argument)
{
	struct mover *mover = argument;

	mover->done = !begin_cpu_read(mover->buffer);
	return NULL;
}

/* Leaves the exporter waiting for a hung transfer, with the reservation held. */
static void hang_and_move(struct __test_metadata *_metadata, struct session *session,
			  struct mover *mover)
{
	session->import.timeout_ms = 200;
	ASSERT_EQ(0, import(session, mover->buffer, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	ASSERT_EQ(0, lab_expect_quarantine());
	ASSERT_EQ(-ETIMEDOUT, session_read(session, 0, 0, SIZE));
	ASSERT_EQ(0, pthread_create(&mover->thread, NULL, move, mover));
	sleep(1);
	EXPECT_FALSE((bool)mover->done);
}

TEST_F(importer, exporter_cannot_move_a_buffer_from_under_a_hung_transfer)
{
	struct mover mover = { .buffer = &self->movable };

	hang_and_move(_metadata, &self->session, &mover);
	ASSERT_EQ(0, lab_set_engine("stall", 0));
	pthread_join(mover.thread, NULL);
	self->session.transfer_flags = PEERPROBE_TRANSFER_CPU;
	EXPECT_SOON(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(2, self->session.transfer.out_generation);
	EXPECT_TRUE(same_bytes(self->movable.bytes, self->session.staging, SIZE));
}

/* The other imports cannot be detached until the move is over, which needs the unbind. */
TEST_F(importer, unbinding_a_hung_engine_frees_a_waiting_exporter)
{
	struct mover mover = { .buffer = &self->movable };
	struct session second;

	ASSERT_EQ(0, session_open(&second, PEERPROBE_PEER_CHANNEL, "dma0chan1"));
	ASSERT_EQ(0, import(&second, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	hang_and_move(_metadata, &self->session, &mover);
	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	pthread_join(mover.thread, NULL);
	EXPECT_EQ(0, buffer_attachments(&self->movable));
	session_close(&second);
}

static void *unbind_nic(void *unused)
{
	return (void *)(long)lab_control_driver("virtio-pci", "unbind", lab_nic());
}

/* The NIC's unbind has to wait for the move. It must hold nothing that the cure needs. */
TEST_F(importer, hung_engine_can_be_unbound_while_another_peers_unbind_waits)
{
	struct mover mover = { .buffer = &self->movable };
	pthread_t unbinder;
	struct session nic;
	void *result;

	ASSERT_EQ(0, session_open(&nic, PEERPROBE_PEER_PCI, lab_nic()));
	ASSERT_EQ(0, import(&nic, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	hang_and_move(_metadata, &self->session, &mover);
	ASSERT_EQ(0, pthread_create(&unbinder, NULL, unbind_nic, NULL));
	usleep(500000);
	EXPECT_TRUE(lab_quarantined_is(LAB_CHANNEL "\n"));

	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	pthread_join(mover.thread, NULL);
	pthread_join(unbinder, &result);
	EXPECT_EQ(NULL, result);
	EXPECT_EQ(0, buffer_attachments(&self->movable));
	session_close(&nic);
}

static void *read_a_byte(void *session)
{
	return (void *)(long)session_read(session, 0, 0, 1);
}

/* A channel is removed under locks that the cure needs, and here before the quarantine begins. */
TEST_F(importer, removing_a_channel_does_not_wait_for_a_quarantine)
{
	struct mover mover = { .buffer = &self->movable };
	struct session second;
	pthread_t reader;
	void *result;

	ASSERT_EQ(0, session_open(&second, PEERPROBE_PEER_CHANNEL, "dma0chan1"));
	ASSERT_EQ(0, import(&second, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	self->session.import.timeout_ms = 1000;
	ASSERT_EQ(0, import(&self->session, &self->movable, PEERPROBE_ATTACH_DYNAMIC));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	ASSERT_EQ(0, lab_expect_quarantine());

	/* The transfer has the reservation, the exporter is next, and the removal comes last. */
	ASSERT_EQ(0, pthread_create(&reader, NULL, read_a_byte, &self->session));
	usleep(300000);
	ASSERT_EQ(0, pthread_create(&mover.thread, NULL, move, &mover));
	usleep(300000);
	ASSERT_EQ(0, lab_set_engine("channels", 1));
	pthread_join(reader, &result);
	EXPECT_EQ(-ETIMEDOUT, (long)result);

	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	pthread_join(mover.thread, NULL);
	EXPECT_EQ(0, buffer_attachments(&self->movable));
	session_close(&second);
}

TEST_HARNESS_MAIN
