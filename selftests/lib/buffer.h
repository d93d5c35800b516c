/* SPDX-License-Identifier: GPL-2.0 */
/* A dma-buf full of seeded noise, with a CPU view that does not involve the module. */
#ifndef SELFTESTS_BUFFER_H
#define SELFTESTS_BUFFER_H

#include <stddef.h>
#include <stdint.h>

struct buffer {
	int fd;
	uint8_t *bytes;
	size_t size;
	char gpu[16]; /* "" for host memory */
};

#define REQUIRE_HOST_BUFFER(buffer, size)                           \
	do {                                                        \
		if (buffer_from_host(buffer, size))                 \
			SKIP(return, "needs /dev/udmabuf or vgem"); \
	} while (0)

/* These return 0 or -errno. @placement is as for xe_bo_create(). */
int buffer_from_udmabuf(struct buffer *buffer, size_t size);
int buffer_from_xe(struct buffer *buffer, size_t size, unsigned int placement);
/* udmabuf, or else vgem. */
int buffer_from_host(struct buffer *buffer, size_t size);
/* An xe object that may lie in VRAM or system memory; host memory if the kernel has no simgpu. */
int buffer_for_lab(struct buffer *buffer, size_t size);
void buffer_close(struct buffer *buffer);

/* From debugfs; negative if that cannot be read, or the dma-buf is not there. */
int buffer_attachments(const struct buffer *buffer);

uint64_t next_random(uint64_t *state);
void fill_random(void *data, size_t length, uint64_t seed);

#endif
