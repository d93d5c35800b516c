// SPDX-License-Identifier: GPL-2.0
/*
 * The command streamer: fetch, decode and dispatch. A command runs only if it
 * is in the table below, so nothing that could change memory is ever skipped.
 */

#include <drm/drm_drv.h>
#include <drm/drm_print.h>

#include "simgpu_engine.h"
#include "simgpu_vm.h"

/**
 * struct simgpu_command - one kind of command
 * @name: as Intel's manuals spell it
 * @run: its effect; NULL if it is listed only to be refused by name
 * @opcode: the header bits that identify it
 * @opcode_mask: which bits those are
 * @length_mask: header bits that hold its length less 2; 0 for a lone dword
 * @min_dwords: how much of it @run reads
 * @refused: header bits that ask for a feature that is not simulated
 */
struct simgpu_command {
	const char *name;
	simgpu_command_fn *run;
	u32 opcode;
	u32 opcode_mask;
	u32 length_mask;
	u32 min_dwords;
	u32 refused;
};

#define MI(op, length) .opcode = (op) << 23, .opcode_mask = GENMASK(31, 23), .length_mask = length
#define BLT(op) .opcode = 2 << 29 | (op) << 22, .opcode_mask = GENMASK(31, 22), .length_mask = 0xff
#define GFX(op, length) .opcode = (op) << 16, .opcode_mask = GENMASK(31, 16), .length_mask = length

#define GLOBAL_GTT BIT(22)
#define REGISTER_PREDICATE BIT(21)
#define FLUSH_STORE_INDEX BIT(21)
#define ATOMIC_POST_SYNC BIT(21)
#define ATOMIC_RETURN_DATA BIT(16)
#define SEMAPHORE_ON_REGISTERS GENMASK(17, 16)
#define START_PREDICATE BIT(15)
#define START_INDIRECT BIT(18)
#define LOAD_BYTE_DISABLES GENMASK(11, 8)
#define PIPE_CONTROL_PREDICATE BIT(8)
#define PREDICATE_ENABLES GENMASK(5, 0)
#define COPY_PAGE_MODE BIT(19)
#define SET_EVICT_MODE GENMASK(20, 19)
#define BLT_FAST_CLEAR BIT(18)
#define FAST_COPY_TILING (GENMASK(21, 20) | GENMASK(14, 13))

static int harmless(struct simgpu_engine *engine, const u32 *dw)
{
	return 0;
}

static const struct simgpu_command simgpu_commands[] = {
	{ "MEM_COPY", simgpu_blt_mem_copy, BLT(0x5a), 10, COPY_PAGE_MODE | BLT_FAST_CLEAR },
	{ "MEM_SET", simgpu_blt_mem_set, BLT(0x5b), 7, SET_EVICT_MODE | BLT_FAST_CLEAR },
	{ "MI_ATOMIC", simgpu_mi_atomic, MI(0x2f, 0xff), 3,
	  GLOBAL_GTT | ATOMIC_POST_SYNC | ATOMIC_RETURN_DATA },
	{ "MI_BATCH_BUFFER_END", simgpu_mi_batch_end, MI(0x0a, 0) },
	{ "MI_BATCH_BUFFER_START", simgpu_mi_batch_start, MI(0x31, 0xff), 3,
	  START_PREDICATE | START_INDIRECT },
	{ "MI_FLUSH_DW", simgpu_mi_flush_dw, MI(0x26, 0x3f), 4, FLUSH_STORE_INDEX },
	{ "MI_LOAD_REGISTER_IMM", simgpu_mi_load_register_imm, MI(0x22, 0xff), 3,
	  LOAD_BYTE_DISABLES },
	{ "MI_LOAD_REGISTER_MEM", simgpu_mi_load_register_mem, MI(0x29, 0xff), 4, GLOBAL_GTT },
	{ "MI_LOAD_REGISTER_REG", simgpu_mi_load_register_reg, MI(0x2a, 0xff), 3 },
	{ "MI_SEMAPHORE_WAIT", simgpu_mi_semaphore_wait, MI(0x1c, 0xff), 4,
	  GLOBAL_GTT | SEMAPHORE_ON_REGISTERS },
	{ "MI_STORE_DATA_IMM", simgpu_mi_store_data_imm, MI(0x20, 0x3ff), 4, GLOBAL_GTT },
	{ "MI_STORE_REGISTER_MEM", simgpu_mi_store_register_mem, MI(0x24, 0xff), 4,
	  GLOBAL_GTT | REGISTER_PREDICATE },
	{ "PIPE_CONTROL", simgpu_pipe_control, GFX(0x7a00, 0xff), 6, PIPE_CONTROL_PREDICATE },
	{ "XY_FAST_COPY_BLT", simgpu_blt_fast_copy, BLT(0x42), 10, FAST_COPY_TILING },

	/* Ordering, scheduling, and state that only kernels would use. */
	{ "MI_NOOP", harmless, MI(0x00, 0) },
	{ "MI_SET_PREDICATE", harmless, MI(0x01, 0), 1, PREDICATE_ENABLES },
	{ "MI_USER_INTERRUPT", harmless, MI(0x02, 0) },
	{ "MI_ARB_CHECK", harmless, MI(0x05, 0) },
	{ "MI_ARB_ON_OFF", harmless, MI(0x08, 0) },
	{ "MI_MEM_FENCE", harmless, MI(0x09, 0) },
	{ "STATE_PREFETCH", harmless, GFX(0x6003, 0xff) },
	{ "STATE_BASE_ADDRESS", harmless, GFX(0x6101, 0xff) },
	{ "STATE_SIP", harmless, GFX(0x6102, 0xff) },
	{ "STATE_COMPUTE_MODE", harmless, GFX(0x6105, 0xff) },
	{ "3DSTATE_BTD", harmless, GFX(0x6106, 0xff) },
	{ "STATE_SYSTEM_MEM_FENCE_ADDRESS", harmless, GFX(0x6109, 0xff) },
	{ "STATE_CONTEXT_DATA_BASE_ADDRESS", harmless, GFX(0x610b, 0xff) },
	{ "PIPELINE_SELECT", harmless, GFX(0x6904, 0) },
	{ "CFE_STATE", harmless, GFX(0x7200, 0xff) },
	{ "3DSTATE_BINDING_TABLE_POOL_ALLOC", harmless, GFX(0x7919, 0xff) },

	/* What the runtime can emit for work that is not simulated. */
	{ "COMPUTE_WALKER", NULL, GFX(0x7208, 0xff) },
	{ "MI_CONDITIONAL_BATCH_BUFFER_END", NULL, MI(0x36, 0xff) },
	{ "MI_MATH", NULL, MI(0x1a, 0xff) },
	{ "XY_BLOCK_COPY_BLT", NULL, BLT(0x41) },
	{ "XY_FAST_COLOR_BLT", NULL, BLT(0x44) },
};

static const struct simgpu_command unknown_command = { "unknown command" };

static const struct simgpu_command *decode(u32 header)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(simgpu_commands); i++)
		if ((header & simgpu_commands[i].opcode_mask) == simgpu_commands[i].opcode)
			return &simgpu_commands[i];
	return &unknown_command;
}

/* Records why the current command failed, and returns @err. */
int simgpu_engine_fail(struct simgpu_engine *engine, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(engine->why, sizeof(engine->why), fmt, args);
	va_end(args);
	return err;
}

/* Logs a failure, unless it is only that the owner or the device has gone. */
void simgpu_engine_report(struct simgpu_engine *engine, const char *what, u64 addr, int err)
{
	struct drm_device *drm = &engine->vm->gpu->drm;

	if (err != -ECANCELED && !drm_dev_is_unplugged(drm))
		drm_err(drm, "%s at %#llx failed: %s (%pe)\n", what, addr, engine->why,
			ERR_PTR(err));
}

/* Fetches the rest of the command whose header has been read, and runs it. */
static int execute(struct simgpu_engine *engine, const struct simgpu_command *command)
{
	u32 *dw = engine->command;
	int err;

	if (!command->run || dw[0] & command->refused)
		return simgpu_engine_refuse(engine, "header %#010x is not simulated", dw[0]);

	engine->dwords = 1;
	if (command->length_mask)
		engine->dwords = (dw[0] & command->length_mask) + 2;
	if (engine->dwords < command->min_dwords || engine->dwords > SIMGPU_MAX_COMMAND_DWORDS)
		return simgpu_engine_fail(engine, -EINVAL, "%u dwords long", engine->dwords);

	err = simgpu_read(engine, engine->next + sizeof(*dw), dw + 1,
			  (engine->dwords - 1) * sizeof(*dw));
	if (err)
		return err;

	engine->next += engine->dwords * sizeof(*dw);
	return command->run(engine, dw);
}

void simgpu_engine_start(struct simgpu_engine *engine, u64 batch)
{
	engine->next = batch;
	engine->depth = 0;
	engine->jumps = 0;
}

/*
 * Runs until the batch ends, fails or has to wait. After SIMGPU_BATCH_BLOCKED,
 * the next call tries the waiting command again.
 */
int simgpu_engine_run(struct simgpu_engine *engine)
{
	const char *what;
	u64 addr;
	int ret;

	do {
		addr = engine->next;
		what = "command fetch";
		ret = simgpu_read(engine, addr, engine->command, sizeof(u32));
		if (!ret) {
			const struct simgpu_command *command = decode(engine->command[0]);

			what = command->name;
			ret = execute(engine, command);
		}
	} while (!ret);

	if (ret == SIMGPU_BATCH_BLOCKED)
		engine->next = addr;
	else if (ret < 0)
		simgpu_engine_report(engine, what, addr, ret);
	return ret;
}
