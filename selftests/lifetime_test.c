// SPDX-License-Identifier: GPL-2.0
/* What is released, and when: closing, dying, hung engines and peers that go away. */
#include <pthread.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/session.h"
#include "lib/xe_device.h"

#define SIZE (2 * MIB)
#define SHORT_TIMEOUT_MS 200

/* The module ends a quarantine from a workqueue. */
#define EXPECT_SOON(expected, expression)                                       \
	do {                                                                    \
		for (int i_ = 0; i_ < 1000 && (expression) != (expected); i_++) \
			usleep(10000);                                          \
		EXPECT_EQ(expected, expression);                                \
	} while (0)

FIXTURE(lifetime)
{
	struct session session;
	struct buffer buffer;
};

FIXTURE_SETUP(lifetime)
{
	REQUIRE_LAB();
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, "dma0chan0"));
	ASSERT_EQ(0, buffer_from_xe(&self->buffer, SIZE, XE_VRAM | XE_SYSTEM));
}

FIXTURE_TEARDOWN(lifetime)
{
	session_close(&self->session);
	lab_control_driver("simdma", "bind", lab_engine());
	lab_control_driver("virtio-pci", "bind", lab_nic());
	lab_set_engine("stall", 0);
	lab_set_engine("channels", 2);
	lab_set_engine("alignment", 1);
}

static int import(struct session *session, struct buffer *buffer)
{
	return session_import(session, buffer->fd, PEERPROBE_ATTACH_DYNAMIC, buffer->gpu);
}

static int read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[32] = "-1";

	if (file && fgets(line, sizeof(line), file))
		fclose(file);
	return (int)strtol(line, NULL, 10);
}

static int channel_in_use(void)
{
	return read_number("/sys/class/dma/dma0chan0/in_use");
}

static int module_references(void)
{
	return read_number("/sys/module/peerprobe/refcnt");
}

/* Leave a read of the whole buffer in quarantine. */
static int hang(struct session *session, struct buffer *buffer)
{
	session->import.timeout_ms = SHORT_TIMEOUT_MS;
	return import(session, buffer)		  ?:
		       lab_set_engine("stall", 1) ?:
						    session_read(session, 0, 0, SIZE);
}

TEST_F(lifetime, close_releases_everything_though_staging_is_mapped)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, session_import(&self->session, self->buffer.fd, PEERPROBE_ATTACH_PINNED, ""));
	EXPECT_EQ(2, buffer_attachments(&self->buffer));
	EXPECT_EQ(1, channel_in_use());

	close(self->session.fd);
	self->session.fd = -1;
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, channel_in_use());
	self->session.staging[0] = 1;
	session_close(&self->session);
	EXPECT_EQ(0, module_references());
}

TEST_F(lifetime, death_releases_everything)
{
	pid_t child;
	int status;

	session_close(&self->session);
	child = fork();
	if (!child) {
		if (!session_open(&self->session, PEERPROBE_PEER_CHANNEL, "dma0chan0") &&
		    !import(&self->session, &self->buffer))
			raise(SIGSTOP);
		_exit(1);
	}
	ASSERT_EQ(child, waitpid(child, &status, WUNTRACED));
	EXPECT_EQ(1, buffer_attachments(&self->buffer));
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, channel_in_use());
	EXPECT_EQ(0, module_references());
}

TEST_F(lifetime, sessions_share_a_channel)
{
	struct session second;

	ASSERT_EQ(0, session_open(&second, PEERPROBE_PEER_CHANNEL, "dma0chan0"));
	session_close(&self->session);
	ASSERT_EQ(0, import(&second, &self->buffer));
	ASSERT_EQ(0, session_read(&second, 0, 0, SIZE));
	EXPECT_EQ(0, memcmp(self->buffer.bytes, second.staging, SIZE));
	session_close(&second);
	EXPECT_EQ(0, channel_in_use());
}

TEST_F(lifetime, engines_alignment_is_enforced_before_it_sees_anything)
{
	session_close(&self->session);
	ASSERT_EQ(0, lab_set_engine("alignment", 4));
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, "dma0chan0"));
	EXPECT_EQ(4, self->session.peer.out_alignment);
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	EXPECT_EQ(0, session_read(&self->session, 4, 8, 12));
	EXPECT_EQ(-EINVAL, session_read(&self->session, 4, 8, 13));
	EXPECT_EQ(PEERPROBE_STAGE_ALIGNMENT, self->session.transfer.out_stage);
}

TEST_F(lifetime, hung_transfer_is_quarantined_until_it_ends)
{
	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	EXPECT_EQ(PEERPROBE_STAGE_COPY, self->session.transfer.out_stage);
	EXPECT_EQ(-EBUSY, session_read(&self->session, 0, 0, 1));

	session_close(&self->session);
	EXPECT_EQ(1, buffer_attachments(&self->buffer));
	EXPECT_EQ(1, channel_in_use());
	EXPECT_LT(0, module_references());

	ASSERT_EQ(0, lab_set_engine("stall", 0));
	EXPECT_SOON(0, module_references());
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, channel_in_use());
}

struct mover {
	struct buffer *buffer;
	int result;
	bool done;
};

static void *move_to_system_memory(void *argument)
{
	struct mover *mover = argument;
	struct session nic;

	mover->result = session_open(&nic, PEERPROBE_PEER_PCI, lab_nic()) ?:
				session_import(&nic, mover->buffer->fd, PEERPROBE_ATTACH_STATIC,
					       "");
	__atomic_store_n(&mover->done, true, __ATOMIC_SEQ_CST);
	session_close(&nic);
	return NULL;
}

TEST_F(lifetime, exporter_cannot_move_a_buffer_from_under_a_hung_transfer)
{
	struct mover mover = { &self->buffer };
	pthread_t thread;

	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	ASSERT_EQ(0, pthread_create(&thread, NULL, move_to_system_memory, &mover));
	sleep(1);
	EXPECT_FALSE(__atomic_load_n(&mover.done, __ATOMIC_SEQ_CST));

	ASSERT_EQ(0, lab_set_engine("stall", 0));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, mover.result);
	EXPECT_SOON(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(2, self->session.transfer.out_generation);
	EXPECT_EQ(0, memcmp(self->buffer.bytes, self->session.staging, SIZE));
}

TEST_F(lifetime, unbinding_the_engine_ends_a_quarantine)
{
	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(-ENODEV, session_read(&self->session, 0, 0, 1));
	session_close(&self->session);
	EXPECT_EQ(0, module_references());
}

TEST_F(lifetime, freed_channel_is_given_back_and_its_imports_revoked)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("channels", 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, read_number("/sys/module/simdma/refcnt"));
	EXPECT_EQ(-ENODEV, session_read(&self->session, 0, 0, 1));
	EXPECT_EQ(0, session_release(&self->session));
	EXPECT_EQ(-ENODEV, import(&self->session, &self->buffer));
}

TEST_F(lifetime, unbound_function_is_revoked_and_then_refused)
{
	struct session nic;

	ASSERT_EQ(0, session_open(&nic, PEERPROBE_PEER_PCI, lab_nic()));
	ASSERT_EQ(0, import(&nic, &self->buffer));
	ASSERT_EQ(0, lab_control_driver("virtio-pci", "unbind", lab_nic()));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(-ENODEV, session_map(&nic));
	session_close(&nic);
	EXPECT_EQ(-ENXIO, session_open(&nic, PEERPROBE_PEER_PCI, lab_nic()));
	session_close(&nic);
}

TEST_HARNESS_MAIN
