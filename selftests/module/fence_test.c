// SPDX-License-Identifier: GPL-2.0
/* A transfer follows the exporter's work as implicit synchronisation says, and not for ever. */
#include <pthread.h>

#include "kselftest_harness.h"
#include "lib/program.h"
#include "lib/session.h"
#include "lib/vgem.h"

#define SIZE (64 * KIB)
#define SHORT_TIMEOUT_MS 100

PROGRAM_NEEDS(module_missing());

FIXTURE(fence)
{
	struct session session;
	struct vgem_object object;
	uint8_t *bytes;
	int fence;
};

FIXTURE_SETUP(fence)
{
	REQUIRE_SESSION(&self->session, false);
	if (vgem_create(&self->object, SIZE))
		SKIP(return, "needs vgem");
	self->bytes = self->object.bytes;
	self->bytes[0] = 1;
}

FIXTURE_TEARDOWN(fence)
{
	session_close(&self->session);
	close(self->object.device);
}

/* checkpatch: SPACING, since it takes FIXTURE_DATA() for a value. */
static int import(FIXTURE_DATA(fence) * self, bool writable, unsigned int timeout_ms)
{
	self->session.import.timeout_ms = timeout_ms;
	return session_import(&self->session, vgem_export(&self->object, writable),
			      PEERPROBE_ATTACH_DYNAMIC, "");
}

static void *finish_writing(void *argument)
{
	FIXTURE_DATA(fence) *self = argument;

	usleep(300000);
	self->bytes[0] = 2;
	vgem_signal_fence(&self->object, self->fence);
	return NULL;
}

TEST_F(fence, read_sees_what_the_writer_left)
{
	pthread_t writer;

	ASSERT_EQ(0, import(self, true, 0));
	self->fence = vgem_attach_fence(&self->object, true);
	ASSERT_LT(0, self->fence);
	ASSERT_EQ(0, pthread_create(&writer, NULL, finish_writing, self));
	EXPECT_EQ(0, session_read(&self->session, 0, 0, 1));
	EXPECT_EQ(2, self->session.staging[0]);
	pthread_join(writer, NULL);
}

TEST_F(fence, stuck_writer_times_the_read_out)
{
	ASSERT_EQ(0, import(self, true, SHORT_TIMEOUT_MS));
	ASSERT_LT(0, vgem_attach_fence(&self->object, true));
	EXPECT_EQ(-ETIMEDOUT, session_read(&self->session, 0, 0, 1));
	EXPECT_EQ(PEERPROBE_STAGE_FENCE_WAIT, self->session.transfer.out_stage);
	EXPECT_EQ(0, self->session.staging[0]);
}

TEST_F(fence, reader_holds_up_only_a_write)
{
	ASSERT_EQ(0, import(self, true, SHORT_TIMEOUT_MS));
	self->fence = vgem_attach_fence(&self->object, false);
	ASSERT_EQ(0, session_read(&self->session, 0, 0, 1));
	EXPECT_EQ(-ETIMEDOUT, session_write(&self->session, 0, 1, 1));
	EXPECT_EQ(1, self->bytes[0]);

	ASSERT_EQ(0, vgem_signal_fence(&self->object, self->fence));
	EXPECT_EQ(0, session_write(&self->session, 0, 1, 1));
	EXPECT_EQ(0, self->bytes[0]);
}

TEST_F(fence, signal_interrupts_the_wait)
{
	ASSERT_EQ(0, import(self, true, PEERPROBE_MAX_TIMEOUT_MS));
	ASSERT_LT(0, vgem_attach_fence(&self->object, true));
	interrupt_every(200);
	EXPECT_EQ(-EINTR, session_read(&self->session, 0, 0, 1));
	interrupt_every(0);
	EXPECT_EQ(PEERPROBE_STAGE_NONE, self->session.transfer.out_stage);
}

TEST_F(fence, repeated_read_times_out_under_a_periodic_signal)
{
	int err = -EINTR;

	ASSERT_EQ(0, import(self, true, 3 * SHORT_TIMEOUT_MS));
	ASSERT_LT(0, vgem_attach_fence(&self->object, true));
	interrupt_every(20);
	for (int tries = 0; err == -EINTR && tries < 9; tries++)
		err = session_read(&self->session, 0, 0, 1);
	interrupt_every(0);
	EXPECT_EQ(-ETIMEDOUT, err);
}

TEST_F(fence, read_only_dmabuf_is_never_written)
{
	ASSERT_EQ(0, import(self, false, 0));
	ASSERT_EQ(0, session_read(&self->session, 0, 0, 1));
	EXPECT_EQ(-EROFS, session_write(&self->session, 0, 1, 1));
	EXPECT_EQ(1, self->bytes[0]);
}

TEST_HARNESS_MAIN
