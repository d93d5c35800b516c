// SPDX-License-Identifier: MIT
#include "writes.h"

static void drop_unwitnessed(struct pp_writes *writes)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < writes->count; i++) {
		if (!writes->writes[i].end.handle && !writes->writes[i].gate)
			continue;
		if (kept != i)
			writes->writes[kept] = writes->writes[i];
		kept++;
	}
	__atomic_store_n(&writes->count, kept, __ATOMIC_RELAXED);
}

void pp_writes_forget(struct pp_writes *writes, const void *handle)
{
	for (unsigned int i = 0; i < writes->count; i++) {
		struct pp_write *write = &writes->writes[i];

		if (write->end.handle == handle || write->stream == handle) {
			write->end.handle = NULL;
			write->gate = NULL;
		}
		if (write->gate == handle)
			write->gate = NULL;
	}
	drop_unwitnessed(writes);
}

void pp_writes_submit(struct pp_writes *writes, struct pp_witness stream, uintptr_t thread,
		      const struct pp_gpu_command *command)
{
	struct pp_write added = { command->target, command->length, stream.handle, command->signal,
				  command->gate,   thread,	    command->site };
	bool only_waits = command->gate && !command->target;

	/* From now on, the event speaks of this command. */
	if (command->signal.handle)
		pp_writes_forget(writes, command->signal.handle);
	for (unsigned int i = 0; i < writes->count; i++) {
		struct pp_write *earlier = &writes->writes[i];

		if (earlier->stream == stream.handle && !earlier->length && !command->gate)
			added.gate = earlier->gate;
		if (earlier->end.handle != stream.handle)
			continue;
		earlier->thread = thread;
		if (command->tells_host)
			earlier->end.handle = NULL;
		else if (command->signal.handle)
			earlier->end = command->signal;
	}
	drop_unwitnessed(writes);

	if (!added.end.handle && !command->tells_host && !only_waits)
		added.end = stream;
	if ((!added.length && !only_waits) || (!added.end.handle && !added.gate))
		return;
	if (writes->count == PP_MAX_WRITES) {
		writes->writes[0] = (struct pp_write){};
		drop_unwitnessed(writes);
	}
	writes->writes[writes->count] = added;
	__atomic_store_n(&writes->count, writes->count + 1, __ATOMIC_RELAXED);
}

const struct pp_write *pp_writes_find(struct pp_writes *writes, uint64_t address, uint64_t length,
				      uintptr_t thread,
				      bool (*is_pending)(struct pp_witness witness))
{
	bool any_ended = false;

	for (unsigned int i = 0; i < writes->count; i++) {
		struct pp_write *write = &writes->writes[i];

		if (address >= write->target + write->length || write->target >= address + length)
			continue;
		if (write->gate && is_pending((struct pp_witness){ PP_WITNESS_EVENT, write->gate }))
			return write;
		write->gate = NULL;
		/* A list is not to be used by two threads at once. */
		if (write->end.handle == write->stream && write->thread != thread)
			continue;
		if (write->end.handle && is_pending(write->end))
			return write;
		write->end.handle = NULL;
		any_ended = true;
	}
	if (any_ended)
		drop_unwitnessed(writes);
	return NULL;
}
