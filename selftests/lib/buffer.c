// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/udmabuf.h>

#include "buffer.h"
#include "vgem.h"
#include "xe_device.h"

uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state ^ *state >> 32;
}

void fill_random(void *data, size_t length, uint64_t seed)
{
	uint8_t *bytes = data;
	size_t at = 0;

	for (; at + sizeof(seed) <= length; at += sizeof(seed)) {
		uint64_t word = next_random(&seed);

		memcpy(bytes + at, &word, sizeof(word));
	}
	for (; at < length; at++)
		bytes[at] = next_random(&seed);
}

static int finish(struct buffer *buffer, void *bytes, size_t size)
{
	if (buffer->fd < 0 || !bytes || bytes == MAP_FAILED)
		return -EIO;
	buffer->bytes = bytes;
	buffer->size = size;
	fill_random(bytes, size, buffer->fd);
	return 0;
}

int buffer_from_udmabuf(struct buffer *buffer, size_t size)
{
	struct udmabuf_create create = { .flags = UDMABUF_FLAGS_CLOEXEC, .size = size };
	int device = open("/dev/udmabuf", O_RDWR | O_CLOEXEC), memory;
	void *bytes;

	if (device < 0)
		return -errno;
	memory = memfd_create("buffer", MFD_ALLOW_SEALING | MFD_CLOEXEC);
	*buffer = (struct buffer){ .fd = -1 };
	create.memfd = memory;
	if (!ftruncate(memory, (off_t)size) && !fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK))
		buffer->fd = ioctl(device, UDMABUF_CREATE, &create);
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
	close(memory);
	close(device);
	return finish(buffer, bytes, size);
}

int buffer_from_xe(struct buffer *buffer, size_t size, unsigned int placement)
{
	int xe = xe_open(0), err;
	__u32 handle;

	if (xe < 0)
		return xe;
	err = xe_pci_name(xe, buffer->gpu) ?: xe_bo_create(xe, size, placement, 0, &handle);
	if (!err) {
		buffer->fd = xe_bo_export(xe, handle);
		err = finish(buffer, xe_bo_mmap(xe, handle, size), size);
	}
	close(xe);
	return err;
}

int buffer_from_host(struct buffer *buffer, size_t size)
{
	struct vgem_object object;
	int err = buffer_from_udmabuf(buffer, size);

	if (err != -ENOENT)
		return err;
	err = vgem_create(&object, size);
	if (err)
		return err;
	*buffer = (struct buffer){ .fd = vgem_export(&object, true) };
	close(object.device);
	return finish(buffer, object.bytes, size);
}

int buffer_for_lab(struct buffer *buffer, size_t size)
{
	if (access("/sys/module/simgpu", F_OK))
		return buffer_from_host(buffer, size);
	return buffer_from_xe(buffer, size, XE_VRAM | XE_SYSTEM);
}

void buffer_close(struct buffer *buffer)
{
	munmap(buffer->bytes, buffer->size);
	close(buffer->fd);
	*buffer = (struct buffer){ .fd = -1 };
}

int buffer_attachments(const struct buffer *buffer)
{
	FILE *info = fopen("/sys/kernel/debug/dma_buf/bufinfo", "re");
	char line[256], inode[32];
	bool ours = false;
	struct stat status;
	int count = -1;

	if (!info)
		return -1;
	fstat(buffer->fd, &status);
	snprintf(inode, sizeof(inode), "\t%08lu\t", status.st_ino);
	while (count < 0 && fgets(line, sizeof(line), info)) {
		char *last_field = strrchr(line, '\t');

		/* The inode is the last field but one. */
		if (last_field && last_field + 1 - line >= (long)strlen(inode))
			ours |= !strncmp(last_field + 1 - strlen(inode), inode, strlen(inode));
		if (ours && !strncmp(line, "Total ", strlen("Total ")))
			count = (int)strtol(line + strlen("Total "), NULL, 10);
	}
	fclose(info);
	return count;
}
