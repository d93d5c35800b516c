// SPDX-License-Identifier: GPL-2.0
/* Every allocation and every user access of every request fails in turn. */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (128 * KIB)
#define NO_ORDER 64
#define FAIL_NTH "/proc/thread-self/fail-nth"
#define STACK_FILTER "/sys/kernel/debug/failslab/reject-start"

static const char *injection_missing(void)
{
	if (access(FAIL_NTH, W_OK))
		return "needs CONFIG_FAULT_INJECTION";
	return access(STACK_FILTER, W_OK) ? "needs CONFIG_FAULT_INJECTION_STACKTRACE_FILTER" : NULL;
}

PROGRAM_NEEDS(lab_missing() ?: injection_missing());

/* In the order of a session. The harness's fixtures have one variant for each. */
enum step {
	OPEN,
	SET_PEER,
	STAGING,
	IMPORT,
	LIST,
	READ,
	WRITE,
	RELEASE,
	STEPS
};

struct trial {
	struct session session;
	struct buffer buffer;
	int fail_nth;
};

static int take_step(struct trial *trial, enum step step)
{
	struct peerprobe_ioc_staging staging = { sizeof(staging), .length = SIZE };
	struct session *session = &trial->session;
	struct peerprobe_run runs[4];
	int result;

	switch (step) {
	case OPEN:
		return session_open_bare(session);
	case SET_PEER:
		return session_set_peer(session, PEERPROBE_PEER_CHANNEL, LAB_CHANNEL);
	case STAGING:
		result = session_call(session, PEERPROBE_CREATE_STAGING, &staging);
		return result < 0 ? result : close(result);
	case IMPORT:
		return session_import(session, trial->buffer.fd, PEERPROBE_ATTACH_PINNED,
				      trial->buffer.gpu);
	case LIST:
		result = session_map(session) ?:
				 session_list(session, PEERPROBE_LIST_RUNS, 0, runs, 4);
		return result < 0 ? result : !result;
	case READ:
		return session_read(session, 0, 0, SIZE / 2);
	case WRITE:
		session->transfer.out_generation = session->map.out_generation;
		return session_write(session, SIZE / 2, 0, SIZE / 2);
	default:
		return session_release_and_audit(session);
	}
}

/* Returns whether the @nth chance to fail came. */
static bool take_step_failing(struct trial *trial, enum step step, int nth, int *result)
{
	char text[16];
	bool came;

	if (write(trial->fail_nth, text, snprintf(text, sizeof(text), "%d", nth)) < 0)
		abort();
	*result = take_step(trial, step);
	/* The count stays at 0 once it has struck. This read is itself a chance. */
	came = pread(trial->fail_nth, text, sizeof(text), 0) > 0 && text[0] == '0';
	while (write(trial->fail_nth, "0", 1) < 0)
		;
	return came;
}

/* Sets @start and @end, which must be 0, to the bounds of its code, if this kernel has it. */
static int find_kernel_function(const char *name, uint64_t *start, uint64_t *end)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024], wanted[64];

	if (!symbols)
		return -errno;
	snprintf(wanted, sizeof(wanted), " %s\n", name);
	while (!*end && fgets(line, sizeof(line), symbols)) {
		if (*start)
			*end = strtoull(line, NULL, 16);
		else if (strstr(line, wanted))
			*start = strtoull(line, NULL, 16);
	}
	fclose(symbols);
	return 0;
}

/* CONFIG_DMA_API_DEBUG allocates while we map, and turns itself off for good if that fails. */
static int spare_dma_debugger(void)
{
	uint64_t start = 0, end = 0;
	int err = find_kernel_function("add_dma_entry", &start, &end);

	err = err ?: lab_set_debugfs("failslab/reject-start", start);
	err = err ?: lab_set_debugfs("failslab/reject-end", end);
	err = err ?: lab_set_debugfs("fail_page_alloc/reject-start", start);
	return err ?: lab_set_debugfs("fail_page_alloc/reject-end", end);
}

FIXTURE(allocation)
{
	struct trial trial;
};

FIXTURE_VARIANT(allocation)
{
	enum step step;
	int failures; /* at least so many must reach the caller */
	bool pages;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(allocation, open) { OPEN, 3 };
FIXTURE_VARIANT_ADD(allocation, set_peer) { SET_PEER, 4 };
FIXTURE_VARIANT_ADD(allocation, staging) { STAGING, 3 };
FIXTURE_VARIANT_ADD(allocation, staging_pages) { STAGING, 2, true };
FIXTURE_VARIANT_ADD(allocation, import) { IMPORT, 8 };
FIXTURE_VARIANT_ADD(allocation, import_pages) { IMPORT, 2, true };
FIXTURE_VARIANT_ADD(allocation, list) { LIST, 8 };
FIXTURE_VARIANT_ADD(allocation, read) { READ, 7 };
FIXTURE_VARIANT_ADD(allocation, write) { WRITE, 7 };
FIXTURE_VARIANT_ADD(allocation, release) { RELEASE, 3 };
/* clang-format on */

FIXTURE_SETUP(allocation)
{
	static const char *const switches[] = {
		"failslab/ignore-gfp-wait",	   "failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/verbose",	   "fail_usercopy/verbose",
	};

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		ASSERT_EQ(0, lab_set_debugfs(switches[i], 0));
	ASSERT_EQ(0, spare_dma_debugger());
	/* Slabs take pages only now and then, which shifts the count and so skips some places. */
	ASSERT_EQ(0, lab_set_debugfs("fail_page_alloc/min-order", variant->pages ? 0 : NO_ORDER));
	ASSERT_EQ(0, buffer_for_lab(&self->trial.buffer, SIZE));
	self->trial.fail_nth = open(FAIL_NTH, O_RDWR | O_CLOEXEC);
	ASSERT_LE(0, self->trial.fail_nth);
}

FIXTURE_TEARDOWN(allocation)
{
	session_close(&self->trial.session);
}

TEST_F_TIMEOUT(allocation, fails_cleanly_and_can_be_repeated, 200)
{
	struct trial *trial = &self->trial;
	uint8_t *bytes = trial->buffer.bytes;
	int failures = 0, nth;
	bool came = true;

	/* The first round injects nothing, so that none of our own page faults is struck. */
	for (nth = 0; came; nth++) {
		int result = 0;

		memset(bytes + SIZE / 2, 0, SIZE / 2);
		for (enum step step = OPEN; step < STEPS && !result; step++) {
			if (step != variant->step) {
				ASSERT_EQ(0, take_step(trial, step));
				continue;
			}
			came = take_step_failing(trial, step, nth, &result);
			failures += !!result;
			if (result == -ENOMEM) {
				EXPECT_EQ(step > IMPORT, buffer_attachments(&trial->buffer));
				result = take_step(trial, step);
			}
		}
		ASSERT_TRUE(!result || result == -EFAULT)
		TH_LOG("failure %d gave %d", nth, result);
		if (!result)
			ASSERT_TRUE(same_bytes(bytes, bytes + SIZE / 2, SIZE / 2));

		session_close(&trial->session);
		ASSERT_EQ(0, buffer_attachments(&trial->buffer));
		ASSERT_EQ(0, lab_channel_in_use());
		ASSERT_EQ(0, lab_module_references("peerprobe"));
	}
	TH_LOG("%d of %d injected failures reached the caller", failures, nth - 2);
	EXPECT_LE(variant->failures, failures);
}

TEST_HARNESS_MAIN
