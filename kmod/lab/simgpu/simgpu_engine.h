/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_ENGINE_H
#define SIMGPU_ENGINE_H

#include <linux/mm_types.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define SIMGPU_MAX_COMMAND_DWORDS 64
#define SIMGPU_MAX_BATCH_DEPTH 2
#define SIMGPU_REGISTER_BYTES SZ_2K

/* The most that is moved under one hold of the locks. */
#define SIMGPU_ACCESS_CHUNK SZ_1M
#define SIMGPU_ACCESS_PAGES (SIMGPU_ACCESS_CHUNK / PAGE_SIZE + 1)

/* Results of a command, besides 0 and negative errors. */
enum {
	SIMGPU_BATCH_DONE = 1,
	SIMGPU_BATCH_BLOCKED,
};

/**
 * struct simgpu_engine - the state of one queue's command streamer
 * @vm: the address space that it works in
 * @stopped: set from outside to abandon the batch
 * @next: address of the next command
 * @returns: where each called batch returns to
 * @depth: entries of @returns in use
 * @jumps: batch buffer starts taken in this submission
 * @blocked_since: jiffies when the current wait began, if @blocked
 * @blocked: the next command is a wait that has been tried before
 * @registers: the engine's own register page, kept between submissions
 * @command: the command being run
 * @dwords: length of @command
 * @why: the reason for a failure, for the log
 * @pages: user pages of the destination and the source of an access
 */
struct simgpu_engine {
	struct simgpu_vm *vm;
	bool stopped;
	u64 next;
	u64 returns[SIMGPU_MAX_BATCH_DEPTH];
	unsigned int depth;
	unsigned int jumps;
	unsigned long blocked_since;
	bool blocked;
	u32 registers[SIMGPU_REGISTER_BYTES / sizeof(u32)];
	u32 command[SIMGPU_MAX_COMMAND_DWORDS];
	unsigned int dwords;
	char why[80];
	struct page *pages[2][SIMGPU_ACCESS_PAGES];
};

static inline u64 simgpu_qword(const u32 *dw)
{
	return (u64)dw[1] << 32 | dw[0];
}

void simgpu_engine_start(struct simgpu_engine *engine, u64 batch);
int simgpu_engine_run(struct simgpu_engine *engine);
void simgpu_engine_report(struct simgpu_engine *engine, const char *what, u64 addr, int err);
__printf(3, 4) int simgpu_engine_fail(struct simgpu_engine *engine, int err, const char *fmt, ...);

#define simgpu_engine_refuse(engine, ...) simgpu_engine_fail(engine, -EOPNOTSUPP, __VA_ARGS__)

/* Memory as the engine sees it, by GPU address. */
int simgpu_read(struct simgpu_engine *engine, u64 addr, void *buf, u64 len);
int simgpu_fill(struct simgpu_engine *engine, u64 addr, u64 len, u8 byte);
int simgpu_copy(struct simgpu_engine *engine, u64 dst, u64 src, u64 len);
int simgpu_update(struct simgpu_engine *engine, u64 addr, unsigned int size, u64 keep, u64 add);

static inline int simgpu_write(struct simgpu_engine *engine, u64 addr, unsigned int size, u64 value)
{
	return simgpu_update(engine, addr, size, 0, value);
}

/* Commands. @dw is &simgpu_engine.command. */
typedef int simgpu_command_fn(struct simgpu_engine *engine, const u32 *dw);

simgpu_command_fn simgpu_mi_atomic;
simgpu_command_fn simgpu_mi_batch_end;
simgpu_command_fn simgpu_mi_batch_start;
simgpu_command_fn simgpu_mi_flush_dw;
simgpu_command_fn simgpu_mi_load_register_imm;
simgpu_command_fn simgpu_mi_load_register_mem;
simgpu_command_fn simgpu_mi_load_register_reg;
simgpu_command_fn simgpu_mi_semaphore_wait;
simgpu_command_fn simgpu_mi_store_data_imm;
simgpu_command_fn simgpu_mi_store_register_mem;
simgpu_command_fn simgpu_pipe_control;

simgpu_command_fn simgpu_blt_fast_copy;
simgpu_command_fn simgpu_blt_mem_copy;
simgpu_command_fn simgpu_blt_mem_set;

#endif
