// SPDX-License-Identifier: GPL-2.0
/* The module stays while anything needs it, and can come and go any number of times. */
#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (64 * KIB)

PROGRAM_NEEDS(lab_missing());

FIXTURE(unload)
{
	struct session session;
	struct buffer buffer;
};

FIXTURE_SETUP(unload)
{
	ASSERT_EQ(0, buffer_for_lab(&self->buffer, SIZE));
}

FIXTURE_TEARDOWN(unload)
{
	session_close(&self->session);
	lab_restore();
}

static int use(struct session *session, struct buffer *buffer)
{
	int err = session_open(session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL);

	session->import.timeout_ms = 1000;
	err = err ?: session_import(session, buffer->fd, PEERPROBE_ATTACH_DYNAMIC, buffer->gpu);
	err = err ?: session_read(session, 0, 0, SIZE);
	return err ?: same_bytes(buffer->bytes, session->staging, SIZE) ? 0 : -EILSEQ;
}

TEST_F(unload, refused_while_open_or_mapped)
{
	ASSERT_EQ(0, use(&self->session, &self->buffer));
	EXPECT_EQ(-EAGAIN, lab_unload_module("peerprobe"));
	EXPECT_EQ(-EAGAIN, lab_unload_module("simdma"));
	close(self->session.fd);
	self->session.fd = -1;
	EXPECT_EQ(-EAGAIN, lab_unload_module("peerprobe"));
	session_close(&self->session);
	EXPECT_EQ(0, lab_unload_module("peerprobe"));
	EXPECT_EQ(-ENOENT, session_open_bare(&self->session));
}

TEST_F(unload, refused_until_a_quarantine_ends)
{
	ASSERT_EQ(0, use(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	ASSERT_EQ(0, lab_expect_quarantine());
	ASSERT_EQ(-ETIMEDOUT, session_read(&self->session, 0, 0, SIZE));
	session_close(&self->session);
	EXPECT_EQ(-EAGAIN, lab_unload_module("peerprobe"));
	ASSERT_EQ(0, lab_set_engine("stall", 0));
	EXPECT_SOON(0, lab_module_references("peerprobe"));
	EXPECT_EQ(0, lab_unload_module("peerprobe"));
	/* This walks the buffer's fences, none of which may lead into the module. */
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
}

TEST_F_TIMEOUT(unload, twenty_cycles, 200)
{
	for (int cycle = 0; cycle < 20; cycle++) {
		ASSERT_EQ(0, lab_unload_module("peerprobe"));
		ASSERT_EQ(0, lab_load_module("peerprobe"));
		ASSERT_EQ(0, use(&self->session, &self->buffer));
		session_close(&self->session);
	}
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, lab_channel_in_use());
}

TEST_F(unload, channel_that_comes_later_is_found_and_watched)
{
	ASSERT_EQ(0, lab_unload_module("peerprobe"));
	ASSERT_EQ(0, lab_set_engine("channels", 0));
	ASSERT_EQ(0, lab_load_module("peerprobe"));
	EXPECT_EQ(-ENODEV, use(&self->session, &self->buffer));
	session_close(&self->session);

	ASSERT_EQ(0, lab_set_engine("channels", 2));
	ASSERT_EQ(0, use(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("channels", 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
}

TEST_HARNESS_MAIN
