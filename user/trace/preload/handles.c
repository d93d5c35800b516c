// SPDX-License-Identifier: MIT
#include "handles.h"
#include "level_zero/handle.h"
#include "record.h"
#include "shares.h"
#include "trace/hash.h"

#define OFFSET_BITS 40

/* A handle is known by its fd and offset, so there are never many of these. */
struct handle {
	struct pp_interval interval; /* it starts at the key */
	uint64_t hash; /* of all its bytes */
	unsigned int live; /* puts that are due for the memory that it stands for now */
	unsigned int owed; /* and those that were due for memory that has been freed */
	struct pp_allocation freed; /* the last of that */
	struct pp_ticket share; /* of the memory that it stands for now */
	struct pp_ticket unopened; /* memory that had it last, and that no importer has had */
};

static struct pp_registry handles = PP_REGISTRY(struct handle);

static uint64_t key_of(int fd, uint64_t offset)
{
	return ((uint64_t)fd + 1) << OFFSET_BITS ^ offset;
}

static uint64_t hash_of(const char *bytes)
{
	return pp_hash(PP_HASH_START, bytes, PP_HANDLE_SIZE);
}

uint64_t handles_note_made(const char *bytes, struct pp_share *share)
{
	uint64_t key = key_of(pp_ze_handle_fd(bytes), pp_ze_handle_offset(bytes));
	struct handle fresh = { { key, 1 } }, *handle;

	handle = pp_registry_lock(&handles, key) ?: pp_registry_insert(&handles, &fresh.interval);
	if (handle) {
		if (share && handle->unopened.serial && handle->hash == hash_of(bytes))
			share->forerunner = handle->unopened;
		handle->unopened = (struct pp_ticket){};
		handle->hash = hash_of(bytes);
		handle->share = share ? share->ticket : (struct pp_ticket){};
		handle->live++;
	}
	pp_registry_unlock(&handles);
	if (share) {
		share->handle_fd = pp_ze_handle_fd(bytes);
		share->handle_is_bare = pp_ze_handle_is_bare(bytes);
		share->by_handle = true;
	}
	return key;
}

void handles_note_recalled(int fd, uint64_t offset)
{
	struct handle *handle = pp_registry_lock(&handles, key_of(fd, offset));

	if (handle)
		handle->owed = 0;
	pp_registry_unlock(&handles);
}

void handles_note_freed(const struct pp_allocation *allocation)
{
	struct pp_share *share = shares_get(allocation->ticket);
	bool unopened = share && allocation->touched && !pp_share_was_reached(share);
	struct handle *handle = pp_registry_lock(&handles, allocation->handle_key);

	if (handle) {
		handle->owed += handle->live;
		handle->live = 0;
		handle->freed = *allocation;
		if (share && handle->share.serial == share->ticket.serial)
			handle->unopened = unopened ? share->ticket : (struct pp_ticket){};
	}
	pp_registry_unlock(&handles);
	if (share)
		share->unopened = unopened;
	__atomic_fetch_add(&trace_log->unopened_handles, unopened, __ATOMIC_RELAXED);
}

static void put_live(struct handle *handle, struct pp_trace_record *record)
{
	const struct pp_share *share = shares_get(handle->share);

	if (--handle->live || !share || pp_share_was_reached(share))
		return;
	handle->unopened = share->ticket;
	if (!handle->owed)
		return;
	pp_found_skip(&record->finding, PP_IPC_PUT_AFTER_FREE, NULL, "%s, %s",
		      "this put may be meant for memory that was freed",
		      "and it releases the unopened handle of newer memory");
	record_allocation(record, &handle->freed);
}

void handles_judge_put(const struct pp_event *event)
{
	int fd = pp_ze_handle_fd(event->handle);
	struct pp_trace_record record = { .fd = pp_known(fd) };
	struct handle *handle;

	handle = pp_registry_lock(&handles, key_of(fd, pp_ze_handle_offset(event->handle)));
	/* One that was received may have the same fd and offset as one of ours. */
	if (handle && handle->hash != hash_of(event->handle))
		handle = NULL;
	if (handle && handle->live) {
		put_live(handle, &record);
	} else if (handle && handle->owed) {
		handle->owed--;
		pp_found_fault(&record.finding, PP_IPC_PUT_AFTER_FREE,
			       "the handle with fd %d is put after its memory was freed", fd);
		record_allocation(&record, &handle->freed);
	}
	pp_registry_unlock(&handles);
	if (record.finding.verdict)
		log_record(&record, event->call);
}

void handles_forget_all(void)
{
	pp_registry_abandon(&handles);
}
