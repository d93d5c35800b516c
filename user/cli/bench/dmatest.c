// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "bench.h"
#include "dmatest.h"

#define PARAMETER "/sys/module/dmatest/parameters/%s"
#define SILENCE_MS 120000

struct setting {
	const char *name;
	struct pp_text value;
	struct pp_text saved;
};

bool pp_dmatest_is_ready(void)
{
	char running[8];

	return pp_read_line(running, sizeof(running), PARAMETER, "run") && *running == 'N';
}

static int set_parameter(const char *name, const char *value)
{
	char path[128];
	int fd, err = 0;

	snprintf(path, sizeof(path), PARAMETER, name);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || dprintf(fd, "%s\n", value) < 0)
		err = pp_fail(-errno, "cannot set %s to '%s': %s; unload dmatest", path, value,
			      strerror(errno));
	if (fd >= 0)
		close(fd);
	return err;
}

/* Its 'wait' parameter returns at once if the thread has yet to start, so watch the log. */
static int wait_for_summary(int log, unsigned int transfers)
{
	struct pollfd ready = { .fd = log, .events = POLLIN };
	char record[1024], passed[64];

	snprintf(passed, sizeof(passed), "summary %u tests, 0 failures", transfers);
	while (poll(&ready, 1, SILENCE_MS) > 0) {
		ssize_t length = read(log, record, sizeof(record) - 1);

		record[length > 0 ? length : 0] = '\0';
		if (strstr(record, passed))
			return 0;
		if (strstr(record, "dmatest: ") && strstr(record, "summary"))
			break;
	}
	return pp_fail(-EIO, "dmatest did not pass; see the kernel's log, or unload it");
}

/* By the clock: the speed that dmatest itself reports leaves out filling and verifying. */
static int run_timed(struct pp_dmatest *dmatest, const char *channel)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC), err;
	uint64_t start;

	if (log < 0)
		return pp_fail(-errno, "cannot read /dev/kmsg: %s; run as root", strerror(errno));
	lseek(log, 0, SEEK_END);
	err = set_parameter("channel", channel);
	start = pp_now_ns();
	err = err ?: set_parameter("run", "1");
	err = err ?: wait_for_summary(log, dmatest->transfers);
	dmatest->bytes_per_second =
		pp_rate_since(start, (uint64_t)dmatest->transfers * dmatest->transfer_size);
	/* This gives the channel back. */
	set_parameter("run", "0");
	close(log);
	return err;
}

int pp_dmatest_run(const char *channel, struct pp_dmatest *dmatest)
{
	struct setting settings[] = {
		{ "test_buf_size" },	 { "iterations" },	  { "transfer_size", { "0" } },
		{ "norandom", { "Y" } }, { "noverify", { "N" } }, { "threads_per_chan", { "1" } },
		{ "dmatest", { "0" } },	 { "polled", { "N" } },	  { "timeout", { "10000" } },
	};
	size_t changed = 0;
	int err = 0;

	snprintf(settings[0].value.text, sizeof(struct pp_text), "%zu", dmatest->transfer_size);
	snprintf(settings[1].value.text, sizeof(struct pp_text), "%u", dmatest->transfers);
	for (; !err && changed < ARRAY_SIZE(settings); changed += !err) {
		struct setting *setting = &settings[changed];

		pp_read_line(setting->saved.text, sizeof(setting->saved), PARAMETER, setting->name);
		err = set_parameter(setting->name, setting->value.text);
	}
	err = err ?: run_timed(dmatest, channel);
	while (changed--)
		set_parameter(settings[changed].name, settings[changed].saved.text);
	return err;
}
