/* SPDX-License-Identifier: GPL-2.0 */
/* The fault that the lab's devices are to act out. See Documentation/fault-injection.rst. */
#ifndef SIMFAULT_H
#define SIMFAULT_H

#include <linux/list.h>
#include <linux/types.h>

#include "kinds.h"

/* checkpatch: MACRO_ARG_UNUSED, since each use of the list of kinds takes one column. */
#define SIMFAULT_CONSTANT(constant, name) SIMFAULT_##constant,
enum simfault_kind {
	SIMFAULT_KINDS(SIMFAULT_CONSTANT)
};

/**
 * struct simfault - the switches, fitted to one buffer
 * @kind: What goes wrong.
 * @start: The first byte that it strikes.
 * @end: The byte after the last.
 * @other: Where the bytes lie that it confuses with these; @start if the buffer has no room.
 * @bits: What it flips in each byte.
 */
struct simfault {
	enum simfault_kind kind;
	u64 start;
	u64 end;
	u64 other;
	u8 bits;
};

/* Physical memory that the engine is to fail on. The GPU says where that is. */
struct simfault_target {
	struct list_head link;
	phys_addr_t start;
	u64 size;
};

struct simfault simfault_for(u64 buffer_size);
bool simfault_is(enum simfault_kind kind);
u64 simfault_size(u64 fallback);
void simfault_count_hit(void);
bool simfault_strikes_rarely(enum simfault_kind kind);

/* For a place in the code that does misbehave if this returns true. */
static inline bool simfault_strikes(enum simfault_kind kind)
{
	if (!simfault_is(kind))
		return false;
	simfault_count_hit();
	return true;
}

void simfault_target_add(struct simfault_target *target);
void simfault_target_remove(struct simfault_target *target);
bool simfault_is_target(phys_addr_t address);

u32 simfault_layout(u64 key);

#endif
