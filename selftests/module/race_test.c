// SPDX-License-Identifier: GPL-2.0
/* Things happen while transfers run. Each read is right or refused, and nothing is left behind. */
#include <pthread.h>
#include <stdatomic.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"

#define READERS 3
#define SIZE (512 * KIB)
#define TIMEOUT 120

PROGRAM_NEEDS(lab_missing());

struct reader {
	pthread_t thread;
	struct session session; /* a copy: the same fd, import and staging area */
	size_t staging_offset;
	const uint8_t *expected;
	atomic_int reads;
	atomic_int result; /* why it stopped: an errno, or -EILSEQ for wrong bytes */
	atomic_bool stop;
};

FIXTURE(race)
{
	struct session session;
	struct buffer buffer;
	uint8_t expected[SIZE];
	struct reader readers[READERS];
};

FIXTURE_SETUP(race)
{
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	ASSERT_EQ(0, buffer_for_lab(&self->buffer, SIZE));
	memcpy(self->expected, self->buffer.bytes, SIZE);
	ASSERT_EQ(0, session_import(&self->session, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC,
				    self->buffer.gpu));
}

FIXTURE_TEARDOWN(race)
{
	session_close(&self->session);
	EXPECT_SOON(0, lab_module_references("peerprobe"));
	lab_restore();
	EXPECT_EQ(0, lab_channel_in_use());
	if (self->buffer.fd >= 0)
		EXPECT_EQ(0, buffer_attachments(&self->buffer));
}

static void *keep_reading(void *argument)
{
	struct reader *reader = argument;
	uint8_t *staged = reader->session.staging + reader->staging_offset;

	while (!reader->stop && !reader->result) {
		int err;

		memset(staged, 0, SIZE);
		err = session_read(&reader->session, 0, reader->staging_offset, SIZE);
		reader->result = err ?: same_bytes(reader->expected, staged, SIZE) ? 0 : -EILSEQ;
		reader->reads++;
	}
	return NULL;
}

static void await_reads(FIXTURE_DATA(race) * self, int more)
{
	for (struct reader *reader = self->readers; reader < self->readers + READERS; reader++)
		for (int goal = reader->reads + more; reader->reads < goal && !reader->result;)
			usleep(1000);
}

/* The last reader uses the CPU. */
static void start_readers(struct __test_metadata *_metadata, FIXTURE_DATA(race) * self)
{
	for (size_t i = 0; i < READERS; i++) {
		struct reader *reader = &self->readers[i];

		reader->session = self->session;
		reader->session.transfer_flags = i == READERS - 1 ? PEERPROBE_TRANSFER_CPU : 0;
		reader->staging_offset = i * SIZE;
		reader->expected = self->expected;
		ASSERT_EQ(0, pthread_create(&reader->thread, NULL, keep_reading, reader));
	}
	await_reads(self, 2);
}

/* With @result 0 they are told to stop. Otherwise they must come to that errno by themselves. */
static void join_readers(struct __test_metadata *_metadata, FIXTURE_DATA(race) * self, int result)
{
	for (struct reader *reader = self->readers; reader < self->readers + READERS; reader++) {
		reader->stop = !result;
		pthread_join(reader->thread, NULL);
		EXPECT_EQ(result, (int)reader->result);
	}
}

TEST_F_TIMEOUT(race, threads_share_an_import, TIMEOUT)
{
	start_readers(_metadata, self);
	await_reads(self, 10);
	join_readers(_metadata, self, 0);
}

TEST_F_TIMEOUT(race, release_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	EXPECT_EQ(0, session_release(&self->session));
	join_readers(_metadata, self, -ENOENT);
}

TEST_F_TIMEOUT(race, audit_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	EXPECT_EQ(0, session_release_and_audit(&self->session));
	EXPECT_EQ(0, self->session.release.out_leaked_pages);
	join_readers(_metadata, self, -ENOENT);
}

TEST_F_TIMEOUT(race, close_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	close(self->session.fd);
	self->session.fd = -1;
	join_readers(_metadata, self, -EBADF);
}

TEST_F_TIMEOUT(race, buffer_freed_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	buffer_close(&self->buffer);
	/* This would get its memory, if that had been freed. */
	ASSERT_EQ(0, buffer_for_lab(&self->buffer, SIZE));
	memset(self->buffer.bytes, 0, SIZE);
	await_reads(self, 3);
	join_readers(_metadata, self, 0);
}

/* Where the kernel allows peer access, each round is a move to system memory and one back. */
TEST_F_TIMEOUT(race, other_importers_come_and_go_during_transfers, TIMEOUT)
{
	struct session nic;

	ASSERT_EQ(0, session_open(&nic, PEERPROBE_PEER_PCI, lab_nic()));
	start_readers(_metadata, self);
	for (int round = 0; round < 5; round++) {
		EXPECT_EQ(0, session_import(&nic, self->buffer.fd, PEERPROBE_ATTACH_STATIC, ""));
		await_reads(self, 2);
		EXPECT_EQ(0, session_release(&nic));
		EXPECT_EQ(0, session_import(&nic, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
		EXPECT_EQ(0, session_release(&nic));
		await_reads(self, 2);
	}
	join_readers(_metadata, self, 0);
	session_close(&nic);
	ASSERT_EQ(0, session_map(&self->session));
	EXPECT_EQ(self->session.import.out_peer2peer && *self->buffer.gpu ? 11 : 1,
		  self->session.map.out_generation);
}

TEST_F_TIMEOUT(race, channel_freed_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	EXPECT_EQ(0, lab_set_engine("channels", 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	join_readers(_metadata, self, -ENODEV);
}

TEST_F_TIMEOUT(race, engine_unbound_during_transfers, TIMEOUT)
{
	start_readers(_metadata, self);
	EXPECT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	join_readers(_metadata, self, -ENODEV);
}

static void __attribute__((noreturn)) live_until_killed(struct buffer *buffer)
{
	struct session session;

	for (int round = 0;; round++) {
		if (session_open(&session, PEERPROBE_PEER_CHANNEL, "dma0chan1") ||
		    session_import(&session, buffer->fd, round % 2, buffer->gpu) ||
		    session_read(&session, 0, 0, SIZE) || session_write(&session, 0, 0, SIZE))
			_exit(1);
		session_close(&session);
	}
}

TEST_F_TIMEOUT(race, killed_at_any_point, TIMEOUT)
{
	uint64_t seed = 1;

	session_close(&self->session);
	for (int i = 0; i < 40; i++) {
		pid_t child = fork();
		int status;

		if (!child)
			live_until_killed(&self->buffer);
		/* From well under a millisecond to 130, since kernels differ that much in speed. */
		usleep(next_random(&seed) % (1024 << i % 8));
		kill(child, SIGKILL);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_TRUE(WIFSIGNALED(status));
		EXPECT_SOON(0, lab_module_references("peerprobe"));
		ASSERT_EQ(0, buffer_attachments(&self->buffer));
	}
	EXPECT_EQ(0, lab_module_references("simdma"));
	EXPECT_TRUE(same_bytes(self->expected, self->buffer.bytes, SIZE));
}

/* A caller can only start again, so a batch that a profiler's timer stopped would never end. */
TEST_F_TIMEOUT(race, batch_that_fits_the_staging_area_outlasts_signals, TIMEOUT)
{
	static struct peerprobe_range ranges[STAGING_SIZE / SIZE];
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.id = self->session.import.out_id,
		.count = ARRAY_SIZE(ranges),
		.ranges = (uintptr_t)ranges,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i] = (struct peerprobe_range){ 0, i * SIZE, SIZE };
	for (int cpu = 0; cpu < 2; cpu++) {
		request.flags = cpu ? PEERPROBE_TRANSFER_CPU : 0;
		memset(self->session.staging, 0, STAGING_SIZE);
		interrupt_every(2);
		EXPECT_EQ(0, session_call(&self->session, PEERPROBE_READ, &request));
		interrupt_every(0);
		for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
			ASSERT_TRUE(
				same_bytes(self->expected, self->session.staging + i * SIZE, SIZE));
	}
}

TEST_F_TIMEOUT(race, repeating_a_larger_batch_ends_it_under_a_periodic_signal, TIMEOUT)
{
	static struct peerprobe_range ranges[2 * STAGING_SIZE / SIZE];
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.id = self->session.import.out_id,
		.count = ARRAY_SIZE(ranges),
		.ranges = (uintptr_t)ranges,
	};
	int err = -EINTR;

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i].length = SIZE;
	interrupt_every(2);
	for (int tries = 0; err == -EINTR && tries < 9; tries++)
		err = session_call(&self->session, PEERPROBE_READ, &request);
	interrupt_every(0);
	EXPECT_EQ(0, err);
	EXPECT_TRUE(same_bytes(self->expected, self->session.staging, SIZE));
}

/* Half a gigabyte, which takes the lab far longer than the signal does. */
TEST_F_TIMEOUT(race, long_transfer_is_interrupted, TIMEOUT)
{
	static struct peerprobe_range ranges[PEERPROBE_MAX_RANGES];
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.id = self->session.import.out_id,
		.count = ARRAY_SIZE(ranges),
		.ranges = (uintptr_t)ranges,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i].length = SIZE;
	for (int cpu = 0; cpu < 2; cpu++) {
		request.flags = cpu ? PEERPROBE_TRANSFER_CPU : 0;
		for (int ms = 5; ms <= 20; ms *= 2) {
			interrupt_every(ms);
			EXPECT_EQ(-EINTR, session_call(&self->session, PEERPROBE_READ, &request));
			interrupt_every(0);
		}
	}
	EXPECT_EQ(0, session_read(&self->session, 0, 0, SIZE));
}

TEST_HARNESS_MAIN
