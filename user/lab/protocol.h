/* SPDX-License-Identifier: MIT */
/*
 * What the launcher and the guest's init say to each other. One virtio port
 * carries everything, so that the exit status cannot overtake the output.
 */
#ifndef LAB_PROTOCOL_H
#define LAB_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

#define FRAME_MAX 32000

/* Mount tags: the guest's root, its kernel's modules, and the directory with bin/peerprobe. */
#define TAG_ROOT "root"
#define TAG_MODULES "modules"
#define TAG_PREFIX "prefix"
/* Only with --module. */
#define TAG_OWN "own"
/* The other shares are numbered in the order of their frames. */
#define TAG_SHARE "share%d"

/* The user-space half of the NIC, under the prefix. */
#define NIC_PROVIDER "lib/peerprobe/lab-nic.so"

enum frame_type {
	/* To the guest, describing the job. Text includes its NUL. */
	FRAME_ARGUMENT,
	FRAME_ENVIRONMENT,
	FRAME_MODULE_OPTIONS, /* "module options" */
	FRAME_SHARE_READ_ONLY,
	FRAME_SHARE_WRITABLE,
	FRAME_DIRECTORY,
	FRAME_NIC, /* empty */
	FRAME_OWN_MODULES, /* empty */
	FRAME_START, /* struct terminal */
	/* To the guest, while the job runs. */
	FRAME_STDIN, /* one for each FRAME_STDIN_WANTED; empty at the end of input */
	FRAME_SIGNAL, /* int */
	/* To the launcher. */
	FRAME_BOOTED,
	FRAME_STDIN_WANTED,
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_KERNEL_WARNING,
	FRAME_FAILED, /* why the job could not start */
	FRAME_EXITED, /* int */
};

struct frame {
	uint32_t type;
	uint32_t length;
	char data[FRAME_MAX];
};

/* Which standard streams are terminals on the host, and so should be in the guest. */
struct terminal {
	uint8_t is_terminal[3];
	uint16_t rows;
	uint16_t columns;
};

int write_all(int fd, const void *data, size_t length);
int frame_send(int fd, enum frame_type type, const void *data, size_t length);
int frame_send_text(int fd, enum frame_type type, const char *text);
int frame_receive(int fd, struct frame *frame);

#endif
