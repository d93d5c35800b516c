// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "hash.h"
#include "log.h"

/* So many records of a list are for the first of each family, so that no flood can hide one. */
#define KEPT_FOR_FAMILIES(room) ((room) / 4)

uint64_t pp_trace_tick(struct pp_trace_log *log)
{
	return __atomic_add_fetch(&log->clock, 1, __ATOMIC_RELAXED);
}

uint64_t pp_trace_count(struct pp_trace_log *log, enum pp_trace_counter counter)
{
	return __atomic_fetch_add(&log->counters[counter], 1, __ATOMIC_RELAXED);
}

static uint32_t family_of(uint64_t key)
{
	return key >> 32;
}

/* Never 0. Notes that say the same are repeats, whichever process and memory they are about. */
static uint64_t key_of(const struct pp_trace_record *record)
{
	const struct pp_finding *finding = &record->finding;
	const uint64_t numbers[] = { record->pid,
				     record->stack,
				     record->pointer,
				     record->size,
				     record->claimed_offset.value,
				     record->length.value };
	uint64_t family = pp_hash(PP_HASH_START, &finding->kind, sizeof(finding->kind)), member;

	family = pp_hash_text(pp_hash_text(family, record->call), record->library);
	member = pp_hash_text(PP_HASH_START, finding->reason);
	if (finding->verdict != PP_SKIP)
		member = pp_hash(member, numbers, sizeof(numbers));
	return (uint64_t)((uint32_t)family ?: 1) << 32 | (uint32_t)(member ^ member >> 32);
}

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

void pp_trace_terminate_texts(struct pp_trace_record *record)
{
	TERMINATE(record->remedy);
	TERMINATE(record->call);
	TERMINATE(record->library);
	TERMINATE(record->finding.reason);
	for (size_t i = 0; i < PP_MAX_DETAILS; i++)
		TERMINATE(record->finding.details[i]);
}

/* The remedy's pointer would mean nothing in another process. */
static void write_record(struct pp_trace_record *slot, const struct pp_trace_record *record)
{
	struct pp_trace_record copy = *record;

	if (record->finding.remedy)
		snprintf(copy.remedy, sizeof(copy.remedy), "%s", record->finding.remedy);
	copy.finding.remedy = NULL;
	copy.whole = false;
	*slot = copy;
	__atomic_store_n(&slot->whole, true, __ATOMIC_RELEASE);
}

static void add_to(struct pp_trace_list *list, int room, const struct pp_trace_record *record,
		   uint64_t times)
{
	int first_of_family = -1;
	uint64_t key = key_of(record);

	for (int i = 0; i < room; i++) {
		struct pp_trace_tally *tally = &list->tallies[i];
		bool may_take = first_of_family < 0 || i < room - KEPT_FOR_FAMILIES(room);
		uint64_t found = may_take ? pp_claim_key(&tally->key, key) :
					    __atomic_load_n(&tally->key, __ATOMIC_RELAXED);

		if (!found && !may_take)
			break;
		if (!found)
			write_record(&list->records[i], record);
		if (!found || found == key) {
			__atomic_fetch_add(&tally->repeats, times - !found, __ATOMIC_RELAXED);
			return;
		}
		if (first_of_family < 0 && family_of(found) == family_of(key))
			first_of_family = i;
	}
	if (first_of_family >= 0)
		__atomic_fetch_add(&list->tallies[first_of_family].unlisted, times,
				   __ATOMIC_RELAXED);
}

static void add(struct pp_trace_log *log, const struct pp_trace_record *record, uint64_t times)
{
	const struct {
		enum pp_trace_counter counter;
		struct pp_trace_list *list;
		int room;
	} lists[] = {
		[PP_PASS] = { PP_COUNT_PASSES, &log->passes, PP_TRACE_PASSES },
		[PP_FAIL] = { PP_COUNT_FINDINGS, &log->findings, PP_TRACE_RECORDS },
		[PP_SKIP] = { PP_COUNT_NOTES, &log->notes, PP_TRACE_RECORDS },
	}, *chosen = &lists[record->finding.verdict];

	__atomic_fetch_add(&log->counters[chosen->counter], times, __ATOMIC_RELAXED);
	add_to(chosen->list, chosen->room, record, times);
}

void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record)
{
	add(log, record, 1);
}

void pp_trace_doubt(struct pp_trace_log *log, uint32_t *doubt, const struct pp_trace_record *record)
{
	uint32_t number = __atomic_load_n(doubt, __ATOMIC_ACQUIRE);
	struct pp_trace_record note;

	if (number) {
		__atomic_fetch_add(&log->doubts[(number - 1) % PP_TRACE_DOUBTS].repeats, 1,
				   __ATOMIC_RELAXED);
		return;
	}
	for (uint32_t i = 0; i < PP_TRACE_DOUBTS; i++) {
		struct pp_trace_doubt *slot = &log->doubts[i];
		uint32_t mine = i + 1;

		if (pp_claim_key(&slot->taken, true))
			continue;
		slot->repeats = 0;
		slot->of_forerunner = false;
		write_record(&slot->record, record);
		/* Another thread has had the same doubt meanwhile. */
		if (!__atomic_compare_exchange_n(doubt, &number, mine, false, __ATOMIC_RELEASE,
						 __ATOMIC_RELAXED))
			pp_trace_settle(log, &mine, PP_PASS);
		return;
	}
	note = *record;
	note.finding.verdict = PP_SKIP;
	add(log, &note, 1);
}

void pp_trace_settle(struct pp_trace_log *log, uint32_t *doubt, enum pp_verdict verdict)
{
	uint32_t number = __atomic_exchange_n(doubt, 0, __ATOMIC_ACQUIRE);
	struct pp_trace_doubt *slot = &log->doubts[(number - 1) % PP_TRACE_DOUBTS];
	struct pp_trace_record record;

	if (!number || !__atomic_exchange_n(&slot->record.whole, false, __ATOMIC_ACQUIRE))
		return;
	if (verdict != PP_PASS) {
		record = slot->record;
		/* A traced program could have written anything here. */
		if (record.finding.verdict != PP_FAIL || verdict == PP_SKIP)
			record.finding.verdict = PP_SKIP;
		record.finding.remedy = NULL;
		pp_trace_terminate_texts(&record);
		add(log, &record, slot->repeats + 1);
	}
	__atomic_store_n(&slot->taken, false, __ATOMIC_RELEASE);
}

void pp_trace_close_doubts(struct pp_trace_log *log)
{
	uint64_t explained = 0;

	for (uint32_t i = 0; i < PP_TRACE_DOUBTS; i++)
		explained += log->doubts[i].record.whole && log->doubts[i].of_forerunner;
	for (uint32_t i = 0; i < PP_TRACE_DOUBTS; i++) {
		bool by_habit = log->doubts[i].of_forerunner && log->unopened_handles > explained;

		pp_trace_settle(log, &(uint32_t){ i + 1 }, by_habit ? PP_SKIP : PP_FAIL);
	}
}

/* The place of the device called @name, or -1. */
static int find_device(uint64_t *keys, const char *name, bool *is_new)
{
	uint64_t key = pp_hash_text(PP_HASH_START, name) ?: 1;

	for (int i = 0; i < PP_TRACE_DEVICES; i++) {
		uint64_t found = pp_claim_key(&keys[i], key);

		*is_new = !found;
		if (!found || found == key)
			return i;
	}
	return -1;
}

uint8_t pp_trace_add_gpu(struct pp_trace_log *log, const struct pp_trace_gpu *gpu)
{
	bool is_new;
	int place = find_device(log->gpu_keys, gpu->address.text, &is_new);

	if (is_new)
		log->gpus[place] = *gpu;
	return place + 1;
}

uint8_t pp_trace_add_nic(struct pp_trace_log *log, const char *name)
{
	bool is_new;
	int place = find_device(log->nic_keys, name, &is_new);

	if (is_new)
		snprintf(log->nics[place].name, sizeof(log->nics[place].name), "%s", name);
	return place + 1;
}

/* The entry of @program, which is made if @add. The last entry is for all that find no room. */
static struct pp_trace_awaited *find_awaited(struct pp_trace_awaited *awaited, const char *program,
					     bool add)
{
	const struct pp_trace_awaited *last = awaited + PP_TRACE_PROGRAMS - 1;
	const char *name = basename(program);
	uint32_t key = (uint32_t)pp_hash_text(PP_HASH_START, name) ?: 1;

	for (; awaited < last; awaited++) {
		uint32_t found = __atomic_load_n(&awaited->key, __ATOMIC_RELAXED);

		if (!found && !add)
			return NULL;
		if (!found && __atomic_compare_exchange_n(&awaited->key, &found, key, false,
							  __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
			memcpy(awaited->name, name, strnlen(name, sizeof(awaited->name) - 1));
			break;
		}
		if (found == key)
			break;
	}
	return awaited;
}

void pp_trace_await(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program)
{
	__atomic_fetch_add(&find_awaited(log->awaited[stage], program, true)->count, 1,
			   __ATOMIC_RELAXED);
}

bool pp_trace_arrive(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program)
{
	struct pp_trace_awaited *awaited = find_awaited(log->awaited[stage], program, false);
	uint32_t count = awaited ? __atomic_load_n(&awaited->count, __ATOMIC_RELAXED) : 0;

	while (count)
		if (__atomic_compare_exchange_n(&awaited->count, &count, count - 1, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED))
			return true;
	return false;
}
