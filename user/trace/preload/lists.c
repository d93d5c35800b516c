// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "imports.h"
#include "lists.h"
#include "memory.h"
#include "pending.h"
#include "site.h"

#define FIRST_ROOM 8
#define MAX_COMMANDS 4096

/* Level Zero lets only one thread change a list, and none while it runs. So this needs no lock. */
struct list {
	struct pp_interval interval; /* it starts at the handle */
	enum list_type type;
	bool has_more; /* than the commands here */
	struct command *commands;
	size_t count, room;
};

static struct pp_registry lists = PP_REGISTRY(struct list);

static struct list *find(void *handle)
{
	struct list *list = pp_registry_lock(&lists, (uintptr_t)handle);

	pp_registry_unlock(&lists);
	return list;
}

void lists_remove(void *handle)
{
	struct list list;

	if (pp_registry_take(&lists, &(struct pp_interval){ (uintptr_t)handle, 1 }, &list))
		free(list.commands);
	pending_forget(handle);
}

void lists_add(void *handle, enum list_type type)
{
	lists_remove(handle);
	pp_registry_add(&lists, &(&(struct list){ { (uintptr_t)handle, 1 }, type })->interval);
}

void lists_reset(void *handle)
{
	struct list *list = find(handle);

	if (list) {
		list->count = 0;
		list->has_more = false;
	}
	pending_forget(handle);
}

/* Returns whether @address is in an allocation, which is then copied to @copy. */
static bool touch(uint64_t address, struct pp_allocation *copy)
{
	struct pp_allocation *allocation;

	if (!address)
		return false;
	allocation = pp_registry_lock(&allocations, address);
	if (allocation) {
		allocation->touched = true;
		*copy = *allocation;
	}
	pp_registry_unlock(&allocations);
	return allocation;
}

void lists_note_argument(uint64_t address, const char *call)
{
	struct pp_allocation allocation;

	if (touch(address, &allocation))
		imports_judge_use(&allocation, address, call);
}

static void submit(struct pp_witness stream, const struct command *command)
{
	lists_note_argument(command->source, command->call);
	lists_note_argument(command->gpu.target, command->call);
	pending_submit(stream, command->gpu);
}

static void keep(struct list *list, const struct command *command)
{
	size_t room = pp_max(2 * list->room, FIRST_ROOM);
	struct command *commands = NULL;

	if (list->count == list->room && room <= MAX_COMMANDS)
		commands = reallocarray(list->commands, room, sizeof(*commands));
	if (commands) {
		list->commands = commands;
		list->room = room;
	}
	if (list->count < list->room)
		list->commands[list->count++] = *command;
	else
		list->has_more = true;
}

void lists_append(void *handle, struct command *command)
{
	struct pp_gpu_command *gpu = &command->gpu;
	struct list *list = find(handle);
	struct pp_allocation target = {};

	if (!list)
		return;
	touch(gpu->target, &target);
	/* Someone may be watching any memory but this GPU's own for a flag. */
	if (gpu->target && (target.type != PEERPROBE_MEMORY_DEVICE || target.imported))
		gpu->tells_host = true;
	if (!target.serial || list->type == LIST_SYNCHRONOUS) {
		gpu->length = 0;
		gpu->gate = gpu->target ? NULL : gpu->gate;
	}
	/* A backtrace costs as much as the call, so take one only where a NIC has the memory. */
	if (gpu->length && target.accepted.length)
		gpu->site = site_here(command->call);

	if (list->type == LIST_REGULAR)
		keep(list, command);
	else
		submit((struct pp_witness){ PP_WITNESS_LIST, handle }, command);
}

void lists_execute(struct pp_witness stream, void *handle)
{
	const struct list *list = find(handle);

	for (size_t i = 0; list && i < list->count; i++)
		submit(stream, &list->commands[i]);
	if (!list || list->has_more)
		pending_clear();
}

void lists_forget_all(void)
{
	pp_registry_abandon(&lists);
}
