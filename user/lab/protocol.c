// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "protocol.h"

#define FRAME_HEADER offsetof(struct frame, data)

int write_all(int fd, const void *data, size_t length)
{
	const char *next = data;

	while (length) {
		ssize_t done = write(fd, next, length);

		if (done >= 0) {
			next += done;
			length -= done;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return -errno;
		}
	}
	return 0;
}

static int read_all(int fd, void *data, size_t length)
{
	char *next = data;

	while (length) {
		ssize_t done = read(fd, next, length);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return -EPIPE;
		next += done;
		length -= done;
	}
	return 0;
}

int frame_send(int fd, enum frame_type type, const void *data, size_t length)
{
	static struct frame frame;

	if (length > FRAME_MAX)
		return -E2BIG;
	frame.type = type;
	frame.length = length;
	if (length)
		memcpy(frame.data, data, length);
	return write_all(fd, &frame, FRAME_HEADER + length);
}

int frame_send_text(int fd, enum frame_type type, const char *text)
{
	return frame_send(fd, type, text, strlen(text) + 1);
}

int frame_receive(int fd, struct frame *frame)
{
	int err = read_all(fd, frame, FRAME_HEADER);

	if (err)
		return err;
	if (frame->length > FRAME_MAX)
		return -EPROTO;
	return read_all(fd, frame->data, frame->length);
}
