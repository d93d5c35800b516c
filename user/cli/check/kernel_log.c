// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel_log.h"

#define KMSG "/dev/kmsg"
/* LOG_NOTICE. At a warning's level, a mark would fail the jobs that look for those. */
#define MARK "<5>peerprobe check: "

void kernel_log_open(struct kernel_log *log)
{
	*log = (struct kernel_log){ open(KMSG, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
				    .takes_marks = true };
	if (log->fd >= 0 && lseek(log->fd, 0, SEEK_END) >= 0)
		return;
	log->open_error = -errno;
	kernel_log_close(log);
}

void kernel_log_close(struct kernel_log *log)
{
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
}

const char *kernel_log_read(struct kernel_log *log, uint64_t *time_ns)
{
	while (log->fd >= 0) {
		ssize_t length = read(log->fd, log->record, sizeof(log->record) - 1);
		char *line = log->record, *fields;

		if (length < 0 && errno == EPIPE) {
			log->overflowed = true;
			continue;
		}
		if (length <= 0)
			break;
		/* "priority,sequence,microseconds,flags;line\n" */
		log->record[length] = '\0';
		*strchrnul(line, '\n') = '\0';
		fields = strsep(&line, ";");
		strsep(&fields, ",");
		strsep(&fields, ",");
		*time_ns = fields ? strtoull(fields, NULL, 10) * 1000 : 0;
		if (line)
			return line;
	}
	return NULL;
}

/* The kernel drops all but ten lines in five seconds from one open file, so each has its own. */
void kernel_log_mark(struct kernel_log *log, const char *format, ...)
{
	int fd = log->takes_marks ? open(KMSG, O_WRONLY | O_CLOEXEC) : -1;
	char text[512];
	va_list args;

	log->takes_marks = fd >= 0;
	if (fd < 0)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(fd, MARK "%s\n", text);
	close(fd);
}
