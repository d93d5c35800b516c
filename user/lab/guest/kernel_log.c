// SPDX-License-Identifier: MIT
/* Tell the launcher about every kernel message of warning level or worse. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "guest.h"

/* A test writes this to /dev/kmsg, followed by part of the one message that it will provoke. */
#define EXPECT "peerprobe-lab: expect "
#define MAX_EXPECTED 64

/* What any out-of-tree module, a busy host under an emulated CPU, or IGT brings about. */
static const char *const harmless[] = {
	"loading out-of-tree module taints kernel",
	"loading test module taints kernel",
	"module verification failed",
	"hrtimer: interrupt took",
	"clocksource: ",
	"tsc: Marking TSC unstable",
	"TSC found unstable after boot",
	"sched: DL replenish lagged",
	/* Linux 6.1 counts a pause of QEMU against simdma's real-time interrupt thread. */
	"sched: RT throttling activated",
	"hogged CPU for",
	/* VFIO resets a device whenever it is opened or closed. */
	".0: resetting",
	".0: reset done",
	"unlocked secondary bus reset",
	/* IGT's programs look for the tracing files under debugfs. */
	"Automounting of tracing to debugfs",
};

static char *expected[MAX_EXPECTED];

int kernel_log_open(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	must(fd >= 0 && lseek(fd, 0, SEEK_END) >= 0, "read the kernel log");
	return fd;
}

static void expect(const char *text)
{
	for (int i = 0; i < MAX_EXPECTED; i++) {
		if (!expected[i]) {
			expected[i] = strdup(text);
			return;
		}
	}
}

static bool is_excused(const char *message)
{
	for (int i = 0; i < MAX_EXPECTED; i++) {
		if (expected[i] && strstr(message, expected[i])) {
			free(expected[i]);
			expected[i] = NULL;
			return true;
		}
	}
	for (size_t i = 0; i < sizeof(harmless) / sizeof(*harmless); i++)
		if (strstr(message, harmless[i]))
			return true;
	return false;
}

void kernel_log_report(int fd)
{
	static char record[8192];

	for (;;) {
		ssize_t length = read(fd, record, sizeof(record) - 1);
		char *message;
		long priority;

		if (length < 0 && errno == EPIPE) {
			frame_send_text(launcher, FRAME_KERNEL_WARNING, "the log overflowed");
			continue;
		}
		if (length <= 0)
			return;

		/* "priority,sequence,time,flags;message\n" */
		record[length] = '\0';
		*strchrnul(record, '\n') = '\0';
		priority = strtol(record, NULL, 10);
		message = strchr(record, ';');
		if (!message++)
			continue;

		if (!strncmp(message, EXPECT, strlen(EXPECT)))
			expect(message + strlen(EXPECT));
		else if (priority <= LOG_WARNING && !is_excused(message))
			frame_send_text(launcher, FRAME_KERNEL_WARNING, message);
	}
}
