// SPDX-License-Identifier: GPL-2.0
/* Every refusal that the uAPI header documents and that needs no special device. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <linux/capability.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (64 * KIB)

PROGRAM_NEEDS(module_missing());

static const struct {
	unsigned long number;
	__u32 size;
	__u32 first_size; /* when it was first released */
} requests[] = {
	{ PEERPROBE_GET_INFO, sizeof(struct peerprobe_ioc_info), 16 },
	{ PEERPROBE_SET_PEER, sizeof(struct peerprobe_ioc_peer), 88 },
	{ PEERPROBE_GET_DISTANCE, sizeof(struct peerprobe_ioc_distance), 48 },
	{ PEERPROBE_CREATE_STAGING, sizeof(struct peerprobe_ioc_staging), 16 },
	{ PEERPROBE_IMPORT, sizeof(struct peerprobe_ioc_import), 128 },
	{ PEERPROBE_RELEASE, sizeof(struct peerprobe_ioc_release), 40 },
	{ PEERPROBE_MAP, sizeof(struct peerprobe_ioc_map), 32 },
	{ PEERPROBE_LIST_SEGMENTS, sizeof(struct peerprobe_ioc_list), 40 },
	{ PEERPROBE_LIST_RUNS, sizeof(struct peerprobe_ioc_list), 40 },
	{ PEERPROBE_READ, sizeof(struct peerprobe_ioc_transfer), 56 },
	{ PEERPROBE_WRITE, sizeof(struct peerprobe_ioc_transfer), 56 },
};

FIXTURE(uapi)
{
	struct session session;
	struct buffer buffer;
};

FIXTURE_SETUP(uapi)
{
	REQUIRE_SESSION(&self->session, false);
	REQUIRE_HOST_BUFFER(&self->buffer, SIZE);
	ASSERT_EQ(0, session_import(&self->session, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
}

FIXTURE_TEARDOWN(uapi)
{
	session_close(&self->session);
}

TEST_F(uapi, device_is_for_its_owner_with_the_capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct capabilities[2];
	struct session other;
	struct stat status;

	ASSERT_EQ(0, stat("/dev/peerprobe", &status));
	EXPECT_EQ(0600, status.st_mode & 07777);

	ASSERT_EQ(0, syscall(SYS_capget, &header, capabilities));
	capabilities[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &header, capabilities));
	EXPECT_EQ(-EPERM, session_open_bare(&other));
}

TEST_F(uapi, every_request_follows_the_size_rules)
{
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		unsigned long number = requests[i].number;
		__u32 words[64] = { requests[i].first_size - 1 };
		int exact;

		EXPECT_EQ(-EINVAL, session_call(&self->session, number, words));
		words[0] = requests[i].size;
		exact = session_call(&self->session, number, words);
		words[0] = sizeof(words);
		EXPECT_EQ(exact, session_call(&self->session, number, words));
		words[ARRAY_SIZE(words) - 1] = 1;
		EXPECT_EQ(-E2BIG, session_call(&self->session, number, words));
		words[0] = ~0U;
		EXPECT_EQ(-E2BIG, session_call(&self->session, number, words));
		words[0] = requests[i].size;
		words[1] = 1U << 31;
		EXPECT_EQ(-EOPNOTSUPP, session_call(&self->session, number, words));
		EXPECT_EQ(-EFAULT, session_call(&self->session, number, NULL));
	}
	EXPECT_EQ(-ENOTTY, session_call(&self->session, PEERPROBE_GET_INFO - 1, NULL));
	EXPECT_EQ(-ENOTTY, session_call(&self->session, _IO(0xBC, 0xff), NULL));
}

/* Makes a request of @size bytes, all else zero, of which only @usable lie before @end. */
static int call_before(struct session *session, unsigned long number, char *end, __u32 usable,
		       __u32 size)
{
	memset(end - usable, 0, usable);
	memcpy(end - usable, &size, sizeof(size));
	return session_call(session, number, end - usable);
}

TEST_F(uapi, no_request_touches_more_than_both_sides_know)
{
	char *pages = mmap(NULL, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
	struct session *session = &self->session;
	char *end = pages + SIZE;

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		unsigned long number = requests[i].number;
		__u32 size = requests[i].size;
		int exact = call_before(session, number, end, size, size);

		EXPECT_NE(-EFAULT, exact);
		/* An older program's request is as good as today's with zeros at its end. */
		ASSERT_EQ(0, mprotect(end, SIZE, PROT_NONE));
		for (__u32 older = requests[i].first_size; older <= size; older++)
			EXPECT_EQ(exact, call_before(session, number, end, older, older));
		/* The tail of a newer program's request is read, and never written. */
		ASSERT_EQ(0, mprotect(end, SIZE, PROT_READ));
		EXPECT_EQ(exact, call_before(session, number, end, size, size + 8));
	}
}

TEST_F(uapi, info_gives_the_abi_version)
{
	struct peerprobe_ioc_info info = { .size = sizeof(info), .out_kernel = ~0U };

	ASSERT_EQ(0, session_call(&self->session, PEERPROBE_GET_INFO, &info));
	EXPECT_EQ(1, info.out_abi_version);
	EXPECT_EQ(0, info.out_kernel & ~(PEERPROBE_KERNEL_P2PDMA | PEERPROBE_KERNEL_MOVE_NOTIFY));
}

TEST_F(uapi, peer_is_chosen_once_and_first)
{
	struct session bare, *session = &self->session;

	EXPECT_EQ(-EISCONN, session_call(session, PEERPROBE_SET_PEER, &session->peer));
	EXPECT_EQ(-EEXIST, session_create_staging(session));

	ASSERT_EQ(0, session_open_bare(&bare));
	EXPECT_EQ(-ENOTCONN, session_create_staging(&bare));
	EXPECT_EQ(-ENOTCONN, session_import(&bare, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(-ENODEV, session_set_peer(&bare, PEERPROBE_PEER_CHANNEL, "nothing"));
	EXPECT_EQ(-ENODEV, session_set_peer(&bare, PEERPROBE_PEER_PCI, "ffff:ff:1f.7"));
	EXPECT_EQ(-EOPNOTSUPP, session_set_peer(&bare, 2, ""));
	memset(bare.peer.name, 'x', sizeof(bare.peer.name));
	EXPECT_EQ(-EINVAL, session_call(&bare, PEERPROBE_SET_PEER, &bare.peer));

	ASSERT_EQ(0, session_set_peer(&bare, PEERPROBE_PEER_PCI, session->peer.name));
	ASSERT_EQ(0, session_import(&bare, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(-ENOBUFS, session_read(&bare, 0, 0, 1));
}

TEST_F(uapi, staging_is_cleared_and_bounded)
{
	struct peerprobe_ioc_staging request = { .size = sizeof(request), .length = 100 };
	static const uint8_t zeros[STAGING_SIZE];

	EXPECT_TRUE(same_bytes(zeros, self->session.staging, STAGING_SIZE));
	EXPECT_EQ(-EINVAL, session_call(&self->session, PEERPROBE_CREATE_STAGING, &request));
	request.length = PEERPROBE_MAX_STAGING + MIB;
	EXPECT_EQ(-E2BIG, session_call(&self->session, PEERPROBE_CREATE_STAGING, &request));
}

TEST_F(uapi, import_describes_the_dmabuf)
{
	EXPECT_STREQ(access("/dev/udmabuf", F_OK) ? "drm" : "udmabuf",
		     self->session.import.out_exporter);
	EXPECT_EQ(SIZE, self->session.import.out_size);
	EXPECT_EQ(1, self->session.import.out_id);
	EXPECT_EQ(PEERPROBE_STAGE_NONE, self->session.import.out_stage);
}

TEST_F(uapi, import_refuses_bad_arguments)
{
	struct session *session = &self->session;

	EXPECT_EQ(-EBADF, session_import(session, -1, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(-EMEDIUMTYPE, session_import(session, session->fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(-EOPNOTSUPP, session_import(session, self->buffer.fd, 3, ""));
	EXPECT_EQ(-ENODEV, session_import(session, self->buffer.fd, 0, "ffff:ff:1f.7"));
	session->import.timeout_ms = PEERPROBE_MAX_TIMEOUT_MS + 1;
	EXPECT_EQ(-EINVAL, session_import(session, self->buffer.fd, 0, ""));
	EXPECT_EQ(0, session->import.out_id);
}

TEST_F(uapi, import_that_could_not_be_reported_is_not_made)
{
	struct peerprobe_ioc_import *request = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
						    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*request = self->session.import;
	ASSERT_EQ(0, mprotect(request, SIZE, PROT_READ));
	EXPECT_EQ(-EFAULT, session_call(&self->session, PEERPROBE_IMPORT, request));
	ASSERT_EQ(0, session_import(&self->session, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(2, self->session.import.out_id);
}

TEST_F(uapi, released_import_is_gone)
{
	EXPECT_EQ(0, session_release(&self->session));
	EXPECT_EQ(-ENOENT, session_release(&self->session));
	EXPECT_EQ(-ENOENT, session_map(&self->session));
	EXPECT_EQ(-ENOENT, session_read(&self->session, 0, 0, 1));
}

TEST_F(uapi, range_must_fit_both_sides)
{
	struct session *session = &self->session;

	EXPECT_EQ(0, session_read(session, SIZE - 1, STAGING_SIZE - 1, 1));
	EXPECT_EQ(-EINVAL, session_read(session, 0, 0, 0));
	EXPECT_EQ(-ERANGE, session_read(session, SIZE - 1, 0, 2));
	EXPECT_EQ(-ERANGE, session_read(session, 0, STAGING_SIZE - 1, 2));
	EXPECT_EQ(-ERANGE, session_read(session, ~0ULL, 0, 2));
	EXPECT_EQ(-ERANGE, session_read(session, 2, 2, ~0ULL));
}

TEST_F(uapi, transfer_refuses_bad_arguments)
{
	struct session *session = &self->session;

	ASSERT_EQ(0, session_read(session, 0, 0, 1));
	EXPECT_EQ(-EFAULT, session_call(session, PEERPROBE_READ, &session->transfer));
	session->transfer.count = PEERPROBE_MAX_RANGES + 1;
	EXPECT_EQ(-E2BIG, session_call(session, PEERPROBE_READ, &session->transfer));
	session->transfer.count = 0;
	EXPECT_EQ(-EINVAL, session_call(session, PEERPROBE_READ, &session->transfer));
	session->transfer.reserved = 1;
	EXPECT_EQ(-EOPNOTSUPP, session_call(session, PEERPROBE_READ, &session->transfer));
	session->transfer_flags = 0;
	EXPECT_EQ(-ENXIO, session_read(session, 0, 0, 1));
}

TEST_F(uapi, write_needs_a_read_through_the_same_mapping)
{
	struct session *session = &self->session;
	uint8_t before = self->buffer.bytes[0];

	session->staging[0] = ~before;
	EXPECT_EQ(-ESTALE, session_write(session, 0, 0, 1));
	session->transfer.out_generation = 1;
	EXPECT_EQ(-ESTALE, session_write(session, 0, 0, 1));
	EXPECT_EQ(before, self->buffer.bytes[0]);

	ASSERT_EQ(0, session_read(session, 0, 1, 1));
	EXPECT_EQ(0, session_write(session, 0, 0, 1));
	EXPECT_EQ((uint8_t)~before, self->buffer.bytes[0]);
}

TEST_F(uapi, release_refuses_bad_arguments)
{
	struct session *session = &self->session;
	struct peerprobe_ioc_release request = { sizeof(request), .id = 1, .reserved = 1 };

	EXPECT_EQ(-EOPNOTSUPP, session_call(session, PEERPROBE_RELEASE, &request));
	request = (struct peerprobe_ioc_release){ sizeof(request), .id = 0 };
	EXPECT_EQ(-ENOENT, session_call(session, PEERPROBE_RELEASE, &request));
	request.id = ~0U;
	EXPECT_EQ(-ENOENT, session_call(session, PEERPROBE_RELEASE, &request));

	/* This peer's own driver uses its domain, so there is no telling. */
	EXPECT_EQ(0, session_release_and_audit(session));
	EXPECT_EQ(0, session->release.out_audited_pages);
}

TEST_F(uapi, distance_refuses_bad_arguments)
{
	struct peerprobe_ioc_distance request = { sizeof(request), .gpu = "ffff:ff:1f.7" };
	struct session bare;

	ASSERT_EQ(0, session_open_bare(&bare));
	EXPECT_EQ(-ENOTCONN, session_call(&bare, PEERPROBE_GET_DISTANCE, &request));
	EXPECT_EQ(-ENODEV, session_call(&self->session, PEERPROBE_GET_DISTANCE, &request));
	memset(request.gpu, '0', sizeof(request.gpu));
	EXPECT_EQ(-EINVAL, session_call(&self->session, PEERPROBE_GET_DISTANCE, &request));
	request.reserved = 1;
	EXPECT_EQ(-EOPNOTSUPP, session_call(&self->session, PEERPROBE_GET_DISTANCE, &request));
}

TEST_F(uapi, list_refuses_bad_arguments)
{
	struct session *session = &self->session;
	struct peerprobe_run run;

	EXPECT_EQ(-ESTALE, session_list(session, PEERPROBE_LIST_RUNS, 0, &run, 1));
	ASSERT_EQ(0, session_map(session));
	EXPECT_EQ(-EFAULT, session_list(session, PEERPROBE_LIST_RUNS, 0, NULL, 1));
	EXPECT_EQ(0, session_list(session, PEERPROBE_LIST_RUNS, 0, NULL, 0));
	EXPECT_EQ(0, session_list(session, PEERPROBE_LIST_RUNS, ~0U, &run, ~0U));
	session->map.out_generation++;
	EXPECT_EQ(-ESTALE, session_list(session, PEERPROBE_LIST_SEGMENTS, 0, &run, 1));
	session->import.out_id++;
	EXPECT_EQ(-ENOENT, session_list(session, PEERPROBE_LIST_SEGMENTS, 0, &run, 1));
}

static bool is_zero_padded(const char *name)
{
	static const char zeros[PEERPROBE_NAME_SIZE];

	return same_bytes(zeros, name + strlen(name), PEERPROBE_NAME_SIZE - strlen(name));
}

TEST_F(uapi, every_output_byte_is_defined)
{
	const size_t outputs = offsetof(struct peerprobe_ioc_import, out_stage);
	struct peerprobe_ioc_import request = self->session.import, expected;
	struct peerprobe_run runs[2][2];

	EXPECT_TRUE(is_zero_padded(self->session.peer.out_device));
	EXPECT_TRUE(is_zero_padded(request.out_exporter));

	request.fd = -1;
	expected = request;
	memset((char *)&expected + outputs, 0, sizeof(expected) - outputs);
	memset((char *)&request + outputs, 0xff, sizeof(request) - outputs);
	EXPECT_EQ(-EBADF, session_call(&self->session, PEERPROBE_IMPORT, &request));
	EXPECT_TRUE(same_bytes(&expected, &request, sizeof(request)));

	/* The whole of one entry is written, with no holes, and nothing after it. */
	ASSERT_EQ(0, session_map(&self->session));
	for (int i = 0; i < 2; i++) {
		memset(runs[i], i ? 0xff : 0, sizeof(runs[i]));
		ASSERT_EQ(1, session_list(&self->session, PEERPROBE_LIST_RUNS, 0, runs[i], 1));
	}
	EXPECT_TRUE(same_bytes(&runs[0][0], &runs[1][0], sizeof(runs[0][0])));
	EXPECT_EQ(0, runs[0][0].pci_domain | runs[0][0].pci_id | runs[0][0].bar);
	EXPECT_EQ(~0ULL, runs[1][1].offset);
}

TEST_F(uapi, staging_maps_only_shared_and_from_its_start)
{
	struct peerprobe_ioc_staging request = { .size = sizeof(request), .length = SIZE };
	struct rlimit files, none;
	struct session other;
	int fd;

	ASSERT_EQ(0, session_open_bare(&other));
	ASSERT_EQ(0, session_set_peer(&other, PEERPROBE_PEER_PCI, self->session.peer.name));
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &files));
	none = (struct rlimit){ 0, files.rlim_max };
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &none));
	EXPECT_EQ(-EMFILE, session_call(&other, PEERPROBE_CREATE_STAGING, &request));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));

	fd = session_call(&other, PEERPROBE_CREATE_STAGING, &request);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2 * SIZE, PROT_READ, MAP_SHARED, fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, SIZE / 2, PROT_READ, MAP_SHARED, fd, SIZE / 2));
	EXPECT_NE(MAP_FAILED, mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0));
}

TEST_F_TIMEOUT(uapi, limits_can_be_reached_and_not_passed, 400)
{
	struct peerprobe_ioc_staging largest = { sizeof(largest), .length = PEERPROBE_MAX_STAGING };
	struct session *session = &self->session, other;
	struct buffer page = { .fd = -1 };

	for (int held = 1; held < PEERPROBE_MAX_IMPORTS; held++) {
		/* The kernel's DMA checker can follow only seven mappings of a page. */
		if (held % 6 == 1) {
			buffer_close(&page);
			ASSERT_EQ(0, buffer_from_host(&page, 4096));
		}
		ASSERT_EQ(0, session_import(session, page.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	}
	EXPECT_EQ(-ENOSPC, session_import(session, page.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	session->import.out_id = 7;
	ASSERT_EQ(0, session_release(session));
	EXPECT_EQ(0, session_import(session, page.fd, PEERPROBE_ATTACH_DYNAMIC, ""));
	EXPECT_EQ(7, session->import.out_id);

	ASSERT_EQ(0, session_open_bare(&other));
	ASSERT_EQ(0, session_set_peer(&other, PEERPROBE_PEER_PCI, session->peer.name));
	EXPECT_LE(0, session_call(&other, PEERPROBE_CREATE_STAGING, &largest));
}

TEST_HARNESS_MAIN
