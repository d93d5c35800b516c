/* SPDX-License-Identifier: MIT */
/*
 * A mover moves bytes between a dma-buf and the peer's staging area. It judges nothing, and need
 * not know where the bytes lie: that is for a witness to say.
 */
#ifndef PP_MOVER_H
#define PP_MOVER_H

#include "base/evidence.h"

#define PP_EVERY_ATTACH_MODE (~0U)

enum pp_peer_type {
	PP_PEER_CHANNEL,
	PP_PEER_NIC,
	PP_PEER_FUNCTION,
	PP_PEER_GPU,
};

/* What a mover can do on one device. */
struct pp_limits {
	uint32_t alignment; /* of a range's offsets and length; a power of 2 up to 2 KiB */
	uint64_t largest_transfer; /* a multiple of that; a longer range is split for the mover */
	unsigned int attach_modes; /* a bit for each enum peerprobe_attach that it can be told */
	struct pp_optional own_attach; /* the mode that its driver chooses, if that is known */
};

/* The part of a dma-buf that a NIC is given, and the address that it gives the first byte. */
struct pp_region {
	uint64_t offset;
	uint64_t length;
	uint64_t iova;
	bool local_key; /* the NIC reaches it as the requester, and not as the responder */
};

struct pp_binding {
	int fd; /* stays the caller's, who may close it after the call */
	struct pp_region region; /* a mover may make more than this reachable */
	enum peerprobe_attach attach; /* how the module attaches */
	unsigned int flags; /* PEERPROBE_IMPORT_* */
	const char *gpu; /* the PCI address of the device whose VRAM it may be, or "" */
};

/*
 * Each returns 0 or a negative errno. open() and stage() leave a message. The others set the
 * import's failed_stage, for a transfer its failed_offset, and if they know more its complaint.
 * From those, import.c writes a message. close() and unbind() are called after a failed open()
 * and bind() too.
 */
struct pp_mover {
	enum pp_engine engine;
	unsigned int peer_types; /* a bit for each enum pp_peer_type that it can drive */
	/* It refuses with -ESTALE once the buffer has moved, so no witness need be asked. */
	bool notices_moves;
	/* The device's own driver attaches, in a mode of its choice. It needs no module. */
	bool attaches_itself;

	/*
	 * Take the device that the peer's id names, and set the peer's limits. -EOPNOTSUPP says
	 * that it cannot move data on this machine, with the message "cause; remedy".
	 */
	int (*open)(struct peerprobe_peer *peer);
	/* Set the peer's staging to @size bytes that the device can reach, until close(). */
	int (*stage)(struct peerprobe_peer *peer, size_t size);
	/* Optional: give the staging area up before that, since the user may lock only so much. */
	void (*unstage)(struct peerprobe_peer *peer);
	void (*close)(struct peerprobe_peer *peer);

	int (*bind)(struct peerprobe_import *import, const struct pp_binding *binding);
	/* Move up to PEERPROBE_MAX_RANGES, and wait. Offsets count from the dma-buf's start. */
	int (*transfer)(struct peerprobe_import *import, bool write,
			const struct peerprobe_range *ranges, size_t count);
	/* Return once earlier writes have arrived. @written is part of one, and may be read. */
	int (*flush)(struct peerprobe_import *import, const struct peerprobe_range *written);
	void (*unbind)(struct peerprobe_import *import);
};

#endif
