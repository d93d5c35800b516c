// SPDX-License-Identifier: MIT
#include "base/registry.h"
#include "level_zero/loader.h"
#include "pending.h"
#include "site.h"

struct trust {
	struct pp_interval interval; /* it starts at the handle */
	bool trusted;
};

static struct pp_registry trusts = PP_REGISTRY(struct trust);
static bool unseen_commands, stopped;

/* Held while the driver is asked, so that no other thread can destroy what it is asked about. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pp_writes writes;

bool pending_any(void)
{
	return __atomic_load_n(&writes.count, __ATOMIC_RELAXED);
}

void pending_forget(const void *handle)
{
	if (!handle || !pending_any())
		return;
	pthread_mutex_lock(&lock);
	pp_writes_forget(&writes, handle);
	pthread_mutex_unlock(&lock);
}

void pending_set_trust(const void *handle, bool trusted)
{
	struct trust fresh = { { (uintptr_t)handle, 1 } }, *trust;

	trust = pp_registry_lock(&trusts, (uintptr_t)handle) ?:
			pp_registry_insert(&trusts, &fresh.interval);
	if (trust)
		trust->trusted = trusted;
	pp_registry_unlock(&trusts);
	pending_forget(handle);
}

/* One that we did not see made is counter-based, and is pending anew whenever it is appended. */
bool pending_is_trusted(const void *handle)
{
	struct trust trust = { .trusted = !unseen_commands };

	pp_registry_get(&trusts, (uintptr_t)handle, &trust);
	return trust.trusted;
}

void pending_destroy(const void *handle)
{
	struct trust trust;

	pp_registry_take(&trusts, &(struct pp_interval){ (uintptr_t)handle, 1 }, &trust);
	pending_forget(handle);
}

void pending_submit(struct pp_witness stream, struct pp_gpu_command command)
{
	if (stopped || trace_log->no_transfers ||
	    (!command.length && !command.gate && !pending_any()))
		return;
	if (command.gate && !pending_is_trusted(command.gate))
		command.gate = NULL;
	if (command.signal.handle && command.signal.type == PP_WITNESS_EVENT &&
	    !pending_is_trusted(command.signal.handle)) {
		command.signal.handle = NULL;
		command.tells_host = true;
	}
	pthread_mutex_lock(&lock);
	pp_writes_submit(&writes, stream, pthread_self(), &command);
	/* A command that we do not see could come next, and tell of this one's end. */
	if (unseen_commands)
		pp_writes_submit(&writes, stream, 0,
				 &(struct pp_gpu_command){ .tells_host = true });
	pthread_mutex_unlock(&lock);
}

void pending_clear(void)
{
	pthread_mutex_lock(&lock);
	__atomic_store_n(&writes.count, 0, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
}

void pending_expect_unseen(void)
{
	if (!__atomic_exchange_n(&unseen_commands, true, __ATOMIC_RELAXED))
		pending_clear();
}

void pending_stop(void)
{
	stopped = true;
	pending_clear();
}

static ze_result_t ask_list(void *list)
{
	static ze_result_t (*synchronize)(ze_command_list_handle_t list, uint64_t timeout);

	synchronize = synchronize ?: pp_ze_optional("zeCommandListHostSynchronize");
	return synchronize ? synchronize(list, 0) : ZE_RESULT_SUCCESS;
}

static bool is_pending(struct pp_witness witness)
{
	switch (witness.type) {
	case PP_WITNESS_EVENT:
		return pp_ze.zeEventQueryStatus(witness.handle) == ZE_RESULT_NOT_READY;
	case PP_WITNESS_FENCE:
		return pp_ze.zeFenceQueryStatus(witness.handle) == ZE_RESULT_NOT_READY;
	case PP_WITNESS_QUEUE:
		return pp_ze.zeCommandQueueSynchronize(witness.handle, 0) == ZE_RESULT_NOT_READY;
	default:
		return ask_list(witness.handle) == ZE_RESULT_NOT_READY;
	}
}

bool pending_find(uint64_t address, uint64_t length, struct pp_write *write)
{
	const struct pp_write *found;

	if (pp_ze_load())
		return false;
	pthread_mutex_lock(&lock);
	found = pp_writes_find(&writes, address, length, pthread_self(), is_pending);
	if (found)
		*write = *found;
	pthread_mutex_unlock(&lock);
	return found;
}

void pending_forget_all(void)
{
	pp_registry_abandon(&trusts);
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	writes.count = 0;
}
