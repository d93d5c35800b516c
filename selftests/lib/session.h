/* SPDX-License-Identifier: GPL-2.0 */
/* The module by raw ioctls, with no library in between. Functions return 0 or -errno. */
#ifndef SELFTESTS_SESSION_H
#define SELFTESTS_SESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/peerprobe.h>

#define KIB 1024UL
#define MIB (1024 * KIB)
#define STAGING_SIZE (8 * MIB)

struct session {
	int fd;
	struct peerprobe_ioc_peer peer;
	__u32 transfer_flags;
	uint8_t *staging;
	/* The last requests, with their outputs. */
	struct peerprobe_ioc_import import;
	struct peerprobe_ioc_release release;
	struct peerprobe_ioc_map map;
	struct peerprobe_ioc_transfer transfer;
};

/* For a fixture's set-up: a session on any peer, or on a channel if @dma; else skip. */
#define REQUIRE_SESSION(session, dma)                                 \
	do {                                                          \
		const char *missing = session_open_any(session, dma); \
		if (missing)                                          \
			SKIP(return, "%s", missing);                  \
	} while (0)

/* For PROGRAM_NEEDS(). The first loads the module if it is installed. */
const char *module_missing(void);
const char *peer_access_missing(void);

/* Returns what the ioctl does, or -errno. */
int session_call(struct session *session, unsigned long number, void *request);

/* With no peer yet. */
int session_open_bare(struct session *session);
int session_set_peer(struct session *session, enum peerprobe_peer_type type, const char *name);
int session_create_staging(struct session *session);
/* All three. */
int session_open(struct session *session, enum peerprobe_peer_type type, const char *name);
/* Returns NULL, or what this machine lacks. Without @dma, transfers use the CPU. */
const char *session_open_any(struct session *session, bool dma);
void session_close(struct session *session);

/* Those that follow are about this import. Its flags are PEERPROBE_IMPORT_MAY_MOVE. */
int session_import(struct session *session, int fd, enum peerprobe_attach attach, const char *gpu);
int session_release(struct session *session);
int session_release_and_audit(struct session *session);
int session_map(struct session *session);
/* Returns how many entries it listed. */
int session_list(struct session *session, unsigned long number, __u32 first, void *entries,
		 __u32 capacity);
int session_read(struct session *session, __u64 offset, __u64 staging_offset, __u64 length);
/* Through the mapping that the last transfer used. */
int session_write(struct session *session, __u64 offset, __u64 staging_offset, __u64 length);

#endif
