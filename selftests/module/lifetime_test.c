// SPDX-License-Identifier: GPL-2.0
/* What is released, and when: closing, dying, hung engines and peers that go away. */
#include <fcntl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (2 * MIB)
#define SHORT_TIMEOUT_MS 200

PROGRAM_NEEDS(lab_missing());

FIXTURE(lifetime)
{
	struct session session;
	struct buffer buffer;
};

FIXTURE_SETUP(lifetime)
{
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	ASSERT_EQ(0, buffer_for_lab(&self->buffer, SIZE));
}

FIXTURE_TEARDOWN(lifetime)
{
	session_close(&self->session);
	lab_restore();
	EXPECT_SOON(0, lab_module_references("peerprobe"));
}

static int import(struct session *session, struct buffer *buffer)
{
	return session_import(session, buffer->fd, PEERPROBE_ATTACH_DYNAMIC, buffer->gpu);
}

static int module_references(void)
{
	return lab_module_references("peerprobe");
}

/* Leave a read of the whole buffer in quarantine. */
static int hang(struct session *session, struct buffer *buffer)
{
	int err;

	session->import.timeout_ms = SHORT_TIMEOUT_MS;
	err = import(session, buffer) ?: lab_set_engine("stall", 1);
	return err ?: lab_expect_quarantine() ?: session_read(session, 0, 0, SIZE);
}

TEST_F(lifetime, close_releases_everything_though_staging_is_mapped)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, session_import(&self->session, self->buffer.fd, PEERPROBE_ATTACH_PINNED, ""));
	EXPECT_EQ(2, buffer_attachments(&self->buffer));
	EXPECT_EQ(1, lab_channel_in_use());

	close(self->session.fd);
	self->session.fd = -1;
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, lab_channel_in_use());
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
		if (!session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL) &&
		    !import(&self->session, &self->buffer))
			raise(SIGSTOP);
		_exit(1);
	}
	ASSERT_EQ(child, waitpid(child, &status, WUNTRACED));
	EXPECT_EQ(1, buffer_attachments(&self->buffer));
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, lab_channel_in_use());
	EXPECT_EQ(0, module_references());
}

TEST_F(lifetime, sessions_share_a_channel)
{
	struct session second;

	ASSERT_EQ(0, session_open(&second, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	session_close(&self->session);
	ASSERT_EQ(0, import(&second, &self->buffer));
	ASSERT_EQ(0, session_read(&second, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->buffer.bytes, second.staging, SIZE));
	session_close(&second);
	EXPECT_EQ(0, lab_channel_in_use());
}

TEST_F(lifetime, engines_alignment_is_enforced_before_it_sees_anything)
{
	session_close(&self->session);
	ASSERT_EQ(0, lab_set_engine("alignment", 4));
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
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
	EXPECT_EQ(1, lab_channel_in_use());
	EXPECT_LT(0, module_references());

	ASSERT_EQ(0, lab_set_engine("stall", 0));
	EXPECT_SOON(0, module_references());
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, lab_channel_in_use());
}

/* How many of the unread messages in @log come from the kernel, and match. */
static int count_warnings(int log, const char *cause, const char *cure)
{
	char record[1024];
	ssize_t length;
	int count = 0;

	while ((length = read(log, record, sizeof(record) - 1)) > 0) {
		record[length] = '\0';
		count += !strncmp(record, "4,", 2) && strstr(record, cause) && strstr(record, cure);
	}
	return count;
}

TEST_F(lifetime, quarantine_is_logged_once_and_listed_while_it_lasts)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;

	ASSERT_LE(0, lseek(log, 0, SEEK_END));
	ASSERT_EQ(0, stat("/sys/class/misc/peerprobe/quarantined", &file));
	EXPECT_EQ(0444, file.st_mode & 0777);
	EXPECT_TRUE(lab_quarantined_is(""));

	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	EXPECT_EQ(-EBUSY, session_read(&self->session, 0, 0, 1));
	session_close(&self->session);
	EXPECT_EQ(1, count_warnings(log, LAB_CHANNEL " is quarantined", "unbind"));
	EXPECT_TRUE(lab_quarantined_is(LAB_CHANNEL "\n"));

	ASSERT_EQ(0, lab_set_engine("stall", 0));
	EXPECT_SOON(true, lab_quarantined_is(""));
}

TEST_F(lifetime, unbinding_the_engine_ends_a_quarantine)
{
	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	EXPECT_TRUE(lab_quarantined_is(""));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(-ENODEV, session_read(&self->session, 0, 0, 1));
	session_close(&self->session);
	EXPECT_SOON(0, module_references());
}

TEST_F(lifetime, freeing_the_channel_ends_a_quarantine)
{
	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("channels", 0));
	EXPECT_TRUE(lab_quarantined_is(""));
	EXPECT_SOON(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(-ENODEV, session_read(&self->session, 0, 0, 1));
}

TEST_F(lifetime, audit_leaves_a_quarantined_mapping_alone)
{
	ASSERT_EQ(-ETIMEDOUT, hang(&self->session, &self->buffer));
	ASSERT_EQ(0, session_release_and_audit(&self->session));
	EXPECT_EQ(0, self->session.release.out_audited_pages);
	EXPECT_EQ(1, buffer_attachments(&self->buffer));
}

TEST_F(lifetime, audit_finds_a_healthy_mapping_gone)
{
	bool translating = self->session.peer.out_iommu == PEERPROBE_IOMMU_TRANSLATING;

	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, session_release_and_audit(&self->session));
	EXPECT_EQ(translating ? SIZE / 4096 : 0, self->session.release.out_audited_pages);
	EXPECT_EQ(0, self->session.release.out_leaked_pages);
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
}

TEST_F(lifetime, killed_process_does_not_wait_for_a_hung_engine)
{
	pid_t child;
	int status;

	self->session.import.timeout_ms = PEERPROBE_MAX_TIMEOUT_MS;
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	ASSERT_EQ(0, lab_expect_quarantine());
	child = fork();
	if (!child)
		_exit(!session_read(&self->session, 0, 0, SIZE));
	sleep(1);
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(-EBUSY, session_read(&self->session, 0, 0, 1));
}

/* Twice as many descriptors as the engine's ring holds. */
static int read_many(struct session *session, __u32 id)
{
	static struct peerprobe_range ranges[16] = { [0 ... 15] = { .length = 4 } };
	struct peerprobe_ioc_transfer many = { sizeof(many), .id = id, .count = ARRAY_SIZE(ranges),
					       .ranges = (uintptr_t)ranges };

	return session_call(session, PEERPROBE_READ, &many);
}

/* The engine's driver would sleep until there is room, and there never is. */
TEST_F(lifetime, hung_engine_with_a_full_ring_times_out)
{
	self->session.import.timeout_ms = SHORT_TIMEOUT_MS;
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	ASSERT_EQ(0, lab_expect_quarantine());
	EXPECT_EQ(-ETIMEDOUT, read_many(&self->session, 1));
}

TEST_F(lifetime, ae4dma_is_given_one_copy_at_a_time)
{
	struct buffer other;
	pid_t child;
	int status;

	session_close(&self->session);
	ASSERT_EQ(0, lab_control_driver("simdma", "unbind", lab_engine()));
	ASSERT_EQ(0, lab_control_driver("ae4dma", "bind", lab_engine()));
	ASSERT_EQ(0, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	EXPECT_EQ(4, self->session.peer.out_alignment);
	ASSERT_EQ(0, buffer_for_lab(&other, SIZE));
	ASSERT_EQ(0, import(&self->session, &other));
	ASSERT_EQ(0, import(&self->session, &self->buffer));

	/* Two buffers, since a reservation would keep the transfers apart. */
	child = fork();
	status = 0;
	for (int i = 0; i < 10 && !status; i++)
		status = read_many(&self->session, child ? 1 : 2);
	if (!child)
		_exit(-status);
	EXPECT_EQ(0, status);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);

	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->buffer.bytes, self->session.staging, SIZE));
}

TEST_F(lifetime, ring_that_another_session_fills_times_out)
{
	struct buffer other;
	pid_t child;
	int status;

	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, buffer_for_lab(&other, SIZE));
	self->session.import.timeout_ms = SHORT_TIMEOUT_MS;
	ASSERT_EQ(0, import(&self->session, &other));
	ASSERT_EQ(0, lab_set_engine("stall", 1));
	child = fork();
	if (!child)
		_exit(-read_many(&self->session, 1));
	sleep(1);

	/* Nothing of this one reached the engine, so it needs no quarantine. */
	EXPECT_EQ(-EIO, session_read(&self->session, 5, 0, 1));
	EXPECT_EQ(5, self->session.transfer.out_failed_offset);
	ASSERT_EQ(0, lab_set_engine("stall", 0));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_F(lifetime, refused_descriptor_fails_only_its_transfer)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("refusals", 1));
	EXPECT_EQ(-EIO, session_read(&self->session, 8, 0, 8));
	EXPECT_EQ(PEERPROBE_STAGE_COPY, self->session.transfer.out_stage);
	EXPECT_EQ(8, self->session.transfer.out_failed_offset);
	EXPECT_EQ(0, session_read(&self->session, 8, 0, 8));
}

/* Some of the lab's RAM lies above 4 GiB. Only an IOMMU that translates spares it the bounce. */
TEST_F(lifetime, bouncing_peer_is_refused)
{
	int expected = self->session.peer.out_iommu == PEERPROBE_IOMMU_TRANSLATING ? 0 : -ERANGE;

	session_close(&self->session);
	ASSERT_EQ(0, lab_set_engine("address_bits", 32));
	EXPECT_EQ(expected, session_open(&self->session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL));
	EXPECT_EQ(!expected, lab_channel_in_use());
	session_close(&self->session);
	EXPECT_EQ(expected, session_open(&self->session, PEERPROBE_PEER_PCI, lab_engine()));
}

TEST_F(lifetime, address_beyond_the_engines_mask_is_refused)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("address_bits", 24));
	EXPECT_EQ(-EADDRNOTAVAIL, session_read(&self->session, 0, 0, SIZE));
	EXPECT_EQ(PEERPROBE_STAGE_TABLE, self->session.transfer.out_stage);
	ASSERT_EQ(0, lab_set_engine("address_bits", 64));
}

TEST_F(lifetime, freed_channel_is_given_back_and_its_imports_revoked)
{
	ASSERT_EQ(0, import(&self->session, &self->buffer));
	ASSERT_EQ(0, lab_set_engine("channels", 0));
	EXPECT_EQ(0, buffer_attachments(&self->buffer));
	EXPECT_EQ(0, lab_module_references("simdma"));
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
