// SPDX-License-Identifier: GPL-2.0
/* Commands for control flow, registers, and signalling through memory. */

#include <linux/bitfield.h>
#include <linux/jiffies.h>

#include "simgpu_drv.h"
#include "simgpu_engine.h"
#include "simgpu_queue.h"

/* Nothing simulated can end a loop, so this many jumps means that it is one. */
#define SIMGPU_MAX_JUMPS 16384
#define SIMGPU_WAIT_SECONDS 10

#define REGISTER_ADDRESS GENMASK(22, 2)
#define REGISTER_RELATIVE BIT(19)
#define REGISTER_SOURCE_RELATIVE BIT(18)

/* Offsets in an engine's register page. */
#define REG_PARTITION_ID 0x21c
#define REG_TIMESTAMP 0x358
#define REG_CONTEXT_TIMESTAMP 0x3a8
#define REG_PARTITION_STRIDE 0x3b4

/* The render, first compute and first copy engine: all mean "this engine". */
static const u32 register_pages[] = { 0x2000, 0x1a000, 0x22000 };

#define POST_SYNC GENMASK(15, 14)

enum {
	POST_SYNC_NONE = 0,
	POST_SYNC_IMMEDIATE = 1,
	POST_SYNC_TIMESTAMP = 3,
};

/* Returns the offset in the engine's page, or -1 for any other register. */
static int register_offset(u32 dw, bool relative)
{
	u32 addr = dw & REGISTER_ADDRESS;
	unsigned int i;

	if (relative)
		return addr < SIMGPU_REGISTER_BYTES ? addr : -1;

	for (i = 0; i < ARRAY_SIZE(register_pages); i++)
		if (addr - register_pages[i] < SIMGPU_REGISTER_BYTES)
			return addr - register_pages[i];
	return -1;
}

static int register_read(struct simgpu_engine *engine, u32 dw, bool relative, u32 *value)
{
	int offset = register_offset(dw, relative);

	switch (offset) {
	case -1:
		return simgpu_engine_refuse(engine, "no register %#x", dw);
	case REG_TIMESTAMP:
	case REG_CONTEXT_TIMESTAMP:
		*value = lower_32_bits(simgpu_timestamp());
		break;
	case REG_TIMESTAMP + 4:
	case REG_CONTEXT_TIMESTAMP + 4:
		*value = upper_32_bits(simgpu_timestamp());
		break;
	default:
		*value = engine->registers[offset / 4];
	}
	return 0;
}

/* Registers outside the page tune caches and EUs, and cannot be read back. */
static void register_write(struct simgpu_engine *engine, u32 dw, bool relative, u32 value)
{
	int offset = register_offset(dw, relative);

	if (offset >= 0)
		engine->registers[offset / 4] = value;
}

/* Tiles that run the same batch each signal in a slot of their own. */
static u64 address(const struct simgpu_engine *engine, const u32 *dw, bool partitioned)
{
	u64 addr = simgpu_qword(dw) & ~3ULL;

	if (partitioned)
		addr += (u64)engine->registers[REG_PARTITION_ID / 4] *
			engine->registers[REG_PARTITION_STRIDE / 4];
	return addr;
}

int simgpu_mi_load_register_imm(struct simgpu_engine *engine, const u32 *dw)
{
	unsigned int i;

	for (i = 1; i + 1 < engine->dwords; i += 2)
		register_write(engine, dw[i], dw[0] & REGISTER_RELATIVE, dw[i + 1]);
	return 0;
}

int simgpu_mi_load_register_reg(struct simgpu_engine *engine, const u32 *dw)
{
	u32 value = 0;
	int err;

	err = register_read(engine, dw[1], dw[0] & REGISTER_SOURCE_RELATIVE, &value);
	if (!err)
		register_write(engine, dw[2], dw[0] & REGISTER_RELATIVE, value);
	return err;
}

#define REGISTER_MEM_PARTITIONED BIT(16)

int simgpu_mi_load_register_mem(struct simgpu_engine *engine, const u32 *dw)
{
	u64 addr = address(engine, dw + 2, dw[0] & REGISTER_MEM_PARTITIONED);
	u32 value;
	int err;

	err = simgpu_read(engine, addr, &value, sizeof(value));
	if (!err)
		register_write(engine, dw[1], dw[0] & REGISTER_RELATIVE, value);
	return err;
}

int simgpu_mi_store_register_mem(struct simgpu_engine *engine, const u32 *dw)
{
	u64 addr = address(engine, dw + 2, dw[0] & REGISTER_MEM_PARTITIONED);
	u32 value = 0;
	int err;

	err = register_read(engine, dw[1], dw[0] & REGISTER_RELATIVE, &value);
	return err ?: simgpu_write(engine, addr, sizeof(value), value);
}

#define STORE_PARTITIONED BIT(11)
#define STORE_QWORD BIT(21)

int simgpu_mi_store_data_imm(struct simgpu_engine *engine, const u32 *dw)
{
	u64 addr = address(engine, dw + 1, dw[0] & STORE_PARTITIONED);
	bool qword = dw[0] & STORE_QWORD;

	if (engine->dwords != (qword ? 5 : 4))
		return simgpu_engine_refuse(engine, "not a single word");
	if (qword)
		return simgpu_write(engine, addr, 8, simgpu_qword(dw + 3));
	return simgpu_write(engine, addr, 4, dw[3]);
}

static int post_sync(struct simgpu_engine *engine, u32 flags, u64 addr, unsigned int size,
		     u64 immediate)
{
	switch (FIELD_GET(POST_SYNC, flags)) {
	case POST_SYNC_NONE:
		return 0;
	case POST_SYNC_IMMEDIATE:
		return simgpu_write(engine, addr, size, immediate);
	case POST_SYNC_TIMESTAMP:
		return simgpu_write(engine, addr, size, simgpu_timestamp());
	default:
		return simgpu_engine_refuse(engine, "unknown post-sync write");
	}
}

#define FLUSH_GLOBAL_GTT BIT(2)

int simgpu_mi_flush_dw(struct simgpu_engine *engine, const u32 *dw)
{
	bool qword = engine->dwords > 4;

	if (dw[0] & POST_SYNC && dw[1] & FLUSH_GLOBAL_GTT)
		return simgpu_engine_refuse(engine, "global address");
	return post_sync(engine, dw[0], address(engine, dw + 1, false), qword ? 8 : 4,
			 qword ? simgpu_qword(dw + 3) : dw[3]);
}

#define PIPE_CONTROL_PARTITIONED BIT(14)
/* The write goes to the status page, a register, or a global address. */
#define PIPE_CONTROL_ELSEWHERE (BIT(21) | BIT(23) | BIT(24))

int simgpu_pipe_control(struct simgpu_engine *engine, const u32 *dw)
{
	u64 addr = address(engine, dw + 2, dw[0] & PIPE_CONTROL_PARTITIONED);

	if (dw[1] & PIPE_CONTROL_ELSEWHERE)
		return simgpu_engine_refuse(engine, "flags %#010x", dw[1]);
	return post_sync(engine, dw[1], addr, 8, simgpu_qword(dw + 4));
}

#define ATOMIC_OPERATION GENMASK(15, 8)
#define ATOMIC_QWORD 0x20
#define ATOMIC_INLINE_DATA BIT(18)
#define ATOMIC_PARTITIONED BIT(0)

enum {
	ATOMIC_MOVE = 4,
	ATOMIC_INCREMENT,
	ATOMIC_DECREMENT,
	ATOMIC_ADD,
};

int simgpu_mi_atomic(struct simgpu_engine *engine, const u32 *dw)
{
	u64 addr = address(engine, dw + 1, dw[1] & ATOMIC_PARTITIONED);
	u32 op = FIELD_GET(ATOMIC_OPERATION, dw[0]) & ~ATOMIC_QWORD;
	bool qword = FIELD_GET(ATOMIC_OPERATION, dw[0]) & ATOMIC_QWORD;
	bool has_operand = dw[0] & ATOMIC_INLINE_DATA && engine->dwords >= 6;
	unsigned int size = qword ? 8 : 4;

	if (op == ATOMIC_INCREMENT || op == ATOMIC_DECREMENT)
		return simgpu_update(engine, addr, size, U64_MAX, op == ATOMIC_INCREMENT ? 1 : -1);

	/* The dwords of the two operands alternate. */
	if (has_operand && (op == ATOMIC_MOVE || op == ATOMIC_ADD))
		return simgpu_update(engine, addr, size, op == ATOMIC_ADD ? U64_MAX : 0,
				     (u64)dw[5] << 32 | dw[3]);

	return simgpu_engine_refuse(engine, "operation %#x", op);
}

#define SEMAPHORE_COMPARISON GENMASK(14, 12)
#define SEMAPHORE_PARTITIONED BIT(18)

int simgpu_mi_semaphore_wait(struct simgpu_engine *engine, const u32 *dw)
{
	/* In the order in which the command numbers them. */
	static const u16 comparisons[] = {
		DRM_XE_UFENCE_WAIT_OP_GT,  DRM_XE_UFENCE_WAIT_OP_GTE, DRM_XE_UFENCE_WAIT_OP_LT,
		DRM_XE_UFENCE_WAIT_OP_LTE, DRM_XE_UFENCE_WAIT_OP_EQ,  DRM_XE_UFENCE_WAIT_OP_NEQ,
	};
	u64 addr = address(engine, dw + 2, dw[0] & SEMAPHORE_PARTITIONED);
	u32 op = FIELD_GET(SEMAPHORE_COMPARISON, dw[0]);
	u32 value;
	int err;

	if (op >= ARRAY_SIZE(comparisons))
		return simgpu_engine_refuse(engine, "comparison %u", op);

	err = simgpu_read(engine, addr, &value, sizeof(value));
	if (err)
		return err;

	if (simgpu_fence_passes(comparisons[op], value, dw[1])) {
		engine->blocked = false;
		return 0;
	}

	if (!engine->blocked) {
		engine->blocked = true;
		engine->blocked_since = jiffies;
	}
	if (time_is_after_jiffies(engine->blocked_since + SIMGPU_WAIT_SECONDS * HZ))
		return SIMGPU_BATCH_BLOCKED;
	return simgpu_engine_fail(engine, -ETIME, "%#llx not signalled in %d s", addr,
				  SIMGPU_WAIT_SECONDS);
}

#define START_SECOND_LEVEL BIT(22)

int simgpu_mi_batch_start(struct simgpu_engine *engine, const u32 *dw)
{
	if (++engine->jumps > SIMGPU_MAX_JUMPS)
		return simgpu_engine_fail(engine, -ELOOP, "endless batch");

	if (dw[0] & START_SECOND_LEVEL) {
		if (engine->depth == SIMGPU_MAX_BATCH_DEPTH)
			return simgpu_engine_refuse(engine, "nested too deep");
		engine->returns[engine->depth++] = engine->next;
	}
	engine->next = address(engine, dw + 1, false);
	return 0;
}

int simgpu_mi_batch_end(struct simgpu_engine *engine, const u32 *dw)
{
	if (!engine->depth)
		return SIMGPU_BATCH_DONE;

	engine->next = engine->returns[--engine->depth];
	return 0;
}
