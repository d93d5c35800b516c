// SPDX-License-Identifier: GPL-2.0
/* Valid requests in a random order, many of them damaged. PEERPROBE_SEED chooses the sequence. */
#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (256 * KIB)
#define PAGE 4096
#define DURATION_MS 3000
#define MIN_REQUESTS 2000
#define NUMBERS (PEERPROBE_WRITE - PEERPROBE_GET_INFO + 1)

PROGRAM_NEEDS(module_missing());

union request {
	__u32 words[PAGE / sizeof(__u32)];
	struct peerprobe_ioc_info info;
	struct peerprobe_ioc_peer peer;
	struct peerprobe_ioc_distance distance;
	struct peerprobe_ioc_staging staging;
	struct peerprobe_ioc_import import;
	struct peerprobe_ioc_release release;
	struct peerprobe_ioc_map map;
	struct peerprobe_ioc_list list;
	struct peerprobe_ioc_transfer transfer;
};

FIXTURE(fuzz)
{
	struct session session;
	struct buffer buffer;
	uint64_t state;
	union request request;
	struct peerprobe_range range;
	void *entries;
};

FIXTURE_SETUP(fuzz)
{
	if (session_open_any(&self->session, true)) {
		session_close(&self->session);
		REQUIRE_SESSION(&self->session, false);
	}
	REQUIRE_HOST_BUFFER(&self->buffer, SIZE);
	self->state = strtoull(getenv("PEERPROBE_SEED") ?: "1", NULL, 0);
	self->entries = calloc(PEERPROBE_MAX_LISTED, sizeof(struct peerprobe_run));
	ASSERT_NE(NULL, self->entries);
}

FIXTURE_TEARDOWN(fuzz)
{
	session_close(&self->session);
	free(self->entries);
}

/* checkpatch: MACRO_ARG_PRECEDENCE, since a member cannot be put in parentheses. */
#define BELOW(limit) (next_random(&self->state) % (limit))
#define MAKE(member, ...) \
	(request->member = (typeof(request->member)){ sizeof(request->member), __VA_ARGS__ })

static void make_request(FIXTURE_DATA(fuzz) * self, unsigned long number)
{
	union request *request = memset(&self->request, 0, sizeof(*request));
	__u32 id = 1 + BELOW(4);

	switch (number) {
	case PEERPROBE_GET_INFO:
		MAKE(info);
		break;
	case PEERPROBE_SET_PEER:
		request->peer = self->session.peer;
		break;
	case PEERPROBE_GET_DISTANCE:
		MAKE(distance);
		memcpy(request->distance.gpu, self->session.peer.out_device, PEERPROBE_NAME_SIZE);
		break;
	case PEERPROBE_CREATE_STAGING:
		MAKE(staging, .length = SIZE);
		break;
	case PEERPROBE_IMPORT:
		MAKE(import, .flags = BELOW(4), .fd = self->buffer.fd, .attach = BELOW(3));
		break;
	case PEERPROBE_RELEASE:
		MAKE(release, .flags = BELOW(2), .id = id);
		break;
	case PEERPROBE_MAP:
		MAKE(map, .id = id);
		break;
	case PEERPROBE_LIST_SEGMENTS:
	case PEERPROBE_LIST_RUNS:
		MAKE(list, .id = id, .first = BELOW(4), .generation = BELOW(3),
		     .entries = (uintptr_t)self->entries, .capacity = BELOW(100));
		break;
	default:
		self->range = (struct peerprobe_range){ BELOW(SIZE), BELOW(SIZE),
							BELOW(SIZE >> BELOW(16)) };
		MAKE(transfer, .flags = BELOW(2), .id = id, .count = 1,
		     .ranges = (uintptr_t)&self->range, .generation = BELOW(2));
	}
}

/* A pointer is only ever made invalid, or the module would be right to overwrite our memory. */
static void damage(FIXTURE_DATA(fuzz) * self)
{
	static const __u32 values[] = {
		0, 1, 3, 1024, 1025, 4095, 4096, 0x7fffffff, 1U << 31, ~0U
	};
	union request *request = &self->request;
	__u64 entries = request->list.entries, ranges = request->transfer.ranges;

	request->words[BELOW(request->words[0] / sizeof(__u32) + 1)] =
		values[BELOW(ARRAY_SIZE(values))];
	if (entries == (uintptr_t)self->entries && request->list.entries != entries)
		request->list.entries = BELOW(2) ? 0 : ~0ULL << 20;
	if (ranges == (uintptr_t)&self->range && request->transfer.ranges != ranges)
		request->transfer.ranges = BELOW(2) ? 0 : ~0ULL << 20;
}

static bool is_documented(int result)
{
	static const int errnos[] = { EINVAL, E2BIG,  EOPNOTSUPP, EFAULT,      ENOENT,
				      ENODEV, EBADF,  EEXIST,	  EMEDIUMTYPE, EISCONN,
				      ESTALE, ERANGE, ENXIO,	  EACCES };

	for (size_t i = 0; i < ARRAY_SIZE(errnos); i++)
		if (result == -errnos[i])
			return true;
	return !result;
}

TEST_F_TIMEOUT(fuzz, errors_are_documented_and_transfers_exact, 200)
{
	long long end = now_ms() + DURATION_MS;
	unsigned int successes[NUMBERS] = {};
	int count;

	for (count = 0; count < MIN_REQUESTS || now_ms() < end; count++) {
		unsigned long number = PEERPROBE_GET_INFO + BELOW(NUMBERS);
		struct peerprobe_range *range = &self->range;
		int result;

		make_request(self, number);
		if (!BELOW(3))
			damage(self);
		if (number >= PEERPROBE_READ)
			fill_random(self->session.staging + range->staging_offset, 64, count);
		/* A time-out of a millisecond would put a healthy engine in quarantine. */
		if (number == PEERPROBE_IMPORT && self->request.import.timeout_ms <= PAGE)
			self->request.import.timeout_ms = 0;

		result = session_call(&self->session, number, &self->request);
		ASSERT_TRUE(is_documented(result))
		TH_LOG("request %d, %#lx, gave %d", count, number, result);
		if (result)
			continue;
		successes[number - PEERPROBE_GET_INFO]++;
		if (number >= PEERPROBE_READ)
			ASSERT_TRUE(same_bytes(self->buffer.bytes + range->offset,
					       self->session.staging + range->staging_offset,
					       range->length));
		/* Keep the ids few, so that requests find them. */
		self->session.import.out_id = self->request.import.out_id;
		if (number == PEERPROBE_IMPORT && self->session.import.out_id > 4)
			ASSERT_EQ(0, session_release(&self->session));
	}

	TH_LOG("%d requests", count);
	for (unsigned long number = PEERPROBE_IMPORT; number <= PEERPROBE_WRITE; number++)
		EXPECT_LT(0, successes[number - PEERPROBE_GET_INFO]);
	session_close(&self->session);
	EXPECT_GE(0, buffer_attachments(&self->buffer));
}

TEST_HARNESS_MAIN
