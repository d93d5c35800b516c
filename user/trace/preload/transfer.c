// SPDX-License-Identifier: MIT
#include "gpu.h"
#include "imports.h"
#include "interpose.h"
#include "memory.h"
#include "pending.h"
#include "record.h"
#include "regions.h"
#include "transfer.h"

#define WINDOWS 16

/* Addresses of a key that were found good. They stay so until memory or the ledger changes. */
static __thread struct window {
	uint64_t key;
	uint64_t changes;
	uint64_t iova, length; /* the length is 0 for a key that is not known */
	uint64_t address; /* of the iova's byte; 0 if that is not Level Zero's */
} windows[WINDOWS];

static uint64_t count_changes(void)
{
	return __atomic_load_n(&memory_changes, __ATOMIC_ACQUIRE) +
	       __atomic_load_n(&trace_log->ledger.changes, __ATOMIC_ACQUIRE);
}

static void report(struct pp_trace_record *record, const struct pp_region *region,
		   const struct pp_access *access, const struct pp_allocation *allocation,
		   const char *call)
{
	const struct pp_share *share = pp_ledger_get(&trace_log->ledger, allocation->ticket);

	record->history.steps[PP_STEP_REGISTERED] = region->site;
	if (share)
		record_share(record, share);
	if (allocation->serial)
		record_allocation(record, allocation);
	else if (!record->size)
		record->pointer = region->iova;
	record->nic = region->nic;
	record->fd = (struct pp_optional){ region->inode, region->fd };
	record->iova = pp_known(access->iova);
	record->length = pp_known(access->length);
	log_record(record, call);
}

/* What was at @address when @region was made, if that has been freed. */
static bool find_freed(const struct pp_region *region, uint64_t address,
		       struct pp_allocation *freed)
{
	const struct pp_interval *own = &region->allocation.interval;
	bool is_own = pp_within(address, own->start, own->length);

	if (memory_get_freed(address, region->made, freed) &&
	    (!is_own || freed->serial == region->allocation.serial))
		return true;
	*freed = region->allocation;
	return is_own;
}

static void narrow(struct window *window, struct pp_interval good)
{
	uint64_t start = pp_max(window->address, good.start);
	uint64_t end = pp_min(window->address + window->length, good.start + good.length);

	if (end <= start) {
		window->key = 0;
		return;
	}
	window->iova += start - window->address;
	window->address = start;
	window->length = end - start;
}

static const struct pp_allocation *find_live(const struct pp_region *region, uint64_t address,
					     struct pp_allocation *copy)
{
	const struct pp_allocation *own = &region->allocation;
	struct pp_allocation *allocation;

	if (pp_within(address, own->interval.start, own->interval.length) &&
	    memory_is_surely_live(own))
		return own;
	if (!memory_get(address, copy))
		return NULL;
	if (copy->serial > region->made && !copy->object_id.known) {
		copy->object_id = pp_known(gpu_object_id(copy->interval.owner, address));
		allocation = memory_lock(copy);
		if (allocation)
			allocation->object_id = copy->object_id;
		pp_registry_unlock(&allocations);
	}
	return copy;
}

/* Judge the memory at @address. Returns the addresses around it that are as good, if any. */
static struct pp_interval judge_memory(const struct pp_region *region,
				       const struct pp_access *access, uint64_t address,
				       const char *call, uint64_t *next)
{
	struct pp_allocation copy, freed;
	struct pp_present present = { find_live(region, address, &copy) };
	struct pp_finding finding;

	present.object_id = present.live ? present.live->object_id.value : 0;
	if (present.live && pp_trace_judge_key(region, access, &present, &finding)) {
		*next = present.live->interval.start + present.live->interval.length;
		return imports_judge_use(present.live, address, call);
	}
	*next = UINT64_MAX;
	present.freed = find_freed(region, address, &freed) ? &freed : NULL;
	present.physical_lives = present.freed && memory_has_physical(&freed);
	if (!pp_trace_judge_key(region, access, &present, &finding))
		report(&(struct pp_trace_record){ .finding = finding }, region, access,
		       present.freed ?: &region->allocation, call);
	return (struct pp_interval){};
}

/* The memory is another process's, or a physical object. Returns whether it is still there. */
static bool judge_share(const struct pp_region *region, const struct pp_access *access,
			const char *call)
{
	const struct pp_share *share = pp_ledger_get(&trace_log->ledger, region->share);
	struct pp_trace_record record;
	struct pp_aim aim;

	if (share && (!share->freed || share->only_unmapped))
		return true;
	aim = pp_trace_aim(&trace_log->ledger,
			   &(struct pp_use){ PP_USE_IMPORT, region->inode,
					     region->offset + (access->iova - region->iova), 1 });
	if (!pp_trace_has_ended(&aim, region->made))
		return false;
	record = (struct pp_trace_record){};
	pp_trace_judge_key(region, access, &(struct pp_present){ .freed = &region->allocation },
			   &record.finding);
	record_share(&record, aim.freed);
	report(&record, region, access, &region->allocation, call);
	return false;
}

/* Returns whether the key is known, and sets @address if the range is in Level Zero's memory. */
static bool judge_anew(struct window *window, const struct pp_access *access, const char *call,
		       uint64_t *address)
{
	struct pp_finding finding;
	struct pp_region region;
	uint64_t next;

	if (!regions_find(window->key, &region))
		return false;
	if (!pp_trace_judge_range(&region, access, &finding)) {
		report(&(struct pp_trace_record){ .finding = finding }, &region, access,
		       &region.allocation, call);
		window->key = 0;
		return true;
	}
	window->iova = region.iova;
	window->length = region.length;
	window->address = region.address;
	if (region.share.serial && !judge_share(&region, access, call))
		window->key = 0;
	if (!region.address)
		return true;

	*address = region.address + (access->iova - region.iova);
	narrow(window, judge_memory(&region, access, *address, call, &next));
	/* One request may span several mappings. */
	while (next < *address + access->length)
		judge_memory(&region, access, next, call, &next);
	return true;
}

static void judge_order(uint64_t key, const struct pp_access *access, uint64_t address,
			const char *call)
{
	struct pp_allocation allocation = {};
	struct pp_trace_record record;
	struct pp_region region;
	struct pp_write write;

	if (!pending_find(address, access->length, &write) || !regions_find(key, &region))
		return;
	record = (struct pp_trace_record){ .history.steps[PP_STEP_WRITTEN] = write.site };
	pp_found_fault(&record.finding, PP_GPU_WRITE_PENDING,
		       "the NIC is to read %s at 0x%" PRIx64
		       ", and the GPU has yet to finish writing %s at 0x%" PRIx64,
		       pp_size_text(access->length).text, address, pp_size_text(write.length).text,
		       write.target);
	pp_add_detail(&record.finding,
		      "this is no mistake if the send is meant to read the older bytes");
	memory_get(address, &allocation);
	report(&record, &region, access, &allocation, call);
}

bool transfer_judge(uint64_t key, const struct pp_access *access, const char *call)
{
	struct window *window = &windows[(key ^ key >> 8 ^ key >> 32) % WINDOWS];
	uint64_t changes = count_changes(), into = access->iova - window->iova, address = 0;
	bool is_current = window->key == key && window->changes == changes, known = true;

	if (!access->length || (is_current && !window->length))
		return false;
	if (is_current && into < window->length && access->length <= window->length - into) {
		address = window->address ? window->address + into : 0;
	} else {
		*window = (struct window){ key, changes };
		UNNOTICED(known = judge_anew(window, access, call, &address));
	}
	if (address && access->reads && pending_any())
		UNNOTICED(judge_order(key, access, address, call));
	return known;
}

void transfer_count(unsigned int requests)
{
	static __thread uint64_t *count;

	if (!requests)
		return;
	if (!count)
		count = &trace_log->transfers[pp_trace_tick(trace_log) % PP_TRACE_STRIPES].count;
	__atomic_fetch_add(count, requests, __ATOMIC_RELAXED);
}
