/* SPDX-License-Identifier: MIT */
/* The allocation under test, live between two others so that a stray access has a victim. */
#ifndef PP_RIG_H
#define PP_RIG_H

#include "harness/sources/source.h"
#include "judge/finding.h"

#define PP_NEIGHBOURS 2

struct pp_rig {
	struct pp_buffer target;
	struct pp_buffer neighbours[PP_NEIGHBOURS];
	/* The part of the target that one dma-buf holds, and where its first byte is. */
	uint64_t part_start;
	uint64_t part_end;
	struct peerprobe_location location;
	/* A device has itself attached to the target, which may have been moved for that. */
	bool met_device;
	bool read_has_failed; /* and a case has said so */
	/* What pp_take_first_look() found for this source and size. */
	struct pp_finding first_look;
};

/*
 * Allocate, write and export. The buffers' patterns are made from @key and the two numbers after
 * it. On false, @finding says why not. Call pp_rig_fini() either way.
 */
bool pp_rig_init(struct pp_rig *rig, struct pp_workspace *workspace, const struct pp_source *source,
		 uint64_t size, uint64_t key, struct pp_finding *finding);
/* The same, but with no neighbours, and no part exported yet. */
bool pp_rig_init_bare(struct pp_rig *rig, struct pp_workspace *workspace,
		      const struct pp_source *source, uint64_t size, uint64_t key,
		      struct pp_finding *finding);
/* As that, and with the start of its pool free. */
bool pp_rig_init_lone(struct pp_rig *rig, struct pp_workspace *workspace,
		      const struct pp_source *source, uint64_t size, uint64_t key,
		      struct pp_finding *finding);
/* It may be called more than once. */
void pp_rig_fini(struct pp_rig *rig);

/* Export the part that follows. There is one while part_end is below the target's size. */
bool pp_rig_next_part(struct pp_rig *rig, struct pp_finding *finding);

/* Close its fd. The next part is then the first. */
void pp_rig_close_part(struct pp_rig *rig);

/* Share the target over and over, and see that the fds of its dma-buf stay as many. */
bool pp_rig_cycle(struct pp_rig *rig, struct pp_finding *finding);

/* Have the owner write the generation that @key stands for, or @constant if it is not 0. */
bool pp_rig_write(struct pp_buffer *buffer, uint64_t key, uint8_t constant,
		  struct pp_finding *finding);
/* The same for the generation after the last. */
bool pp_rig_rewrite(struct pp_buffer *buffer, uint8_t constant, struct pp_finding *finding);

/* Choose that generation, and leave the writing to the caller. */
void pp_rig_choose_pattern(struct pp_buffer *buffer, uint64_t key);

/* The rig's buffer that has this pattern, or NULL. */
const struct pp_buffer *pp_rig_find(const struct pp_rig *rig, struct pp_pattern pattern);

/*
 * Have the owner read everything back: the inverse pattern in the range that the peer wrote,
 * and nothing changed around it. @position receives where in the target a fault shows, if there.
 */
bool pp_rig_verify_write(struct pp_rig *rig, uint64_t offset, uint64_t length,
			 struct pp_optional *position, struct pp_finding *finding);

/* Have the owner read back what it wrote itself. */
bool pp_rig_verify_own(struct pp_rig *rig, struct pp_finding *finding);

#endif
