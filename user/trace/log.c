// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/rank.h"
#include "log.h"

/* The rest of a list is for the first record of each family, so that no flood can hide one. */
#define OPEN_TO_ALL (PP_TRACE_RECORDS - 1024)

/* FNV-1a. */
#define HASH_START UINT32_C(2166136261)
#define HASH_PRIME UINT32_C(16777619)

static uint32_t hash(uint32_t sum, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sum = (sum ^ ((const uint8_t *)bytes)[i]) * HASH_PRIME;
	return sum;
}

static uint32_t hash_text(uint32_t sum, const char *text)
{
	return hash(sum, text, strlen(text) + 1);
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
	const uint64_t numbers[] = { getpid(), record->pointer, record->size,
				     record->claimed_offset.value, record->length.value };
	uint32_t family = hash(HASH_START, &finding->kind, sizeof(finding->kind)), member;

	family = hash_text(hash_text(family, record->call), record->library);
	member = hash_text(HASH_START, finding->reason);
	if (finding->verdict == PP_FAIL)
		member = hash(member, numbers, sizeof(numbers));
	return (uint64_t)(family ?: 1) << 32 | member;
}

static void write_record(struct pp_trace_record *slot, const struct pp_trace_record *record)
{
	*slot = *record;
	snprintf(slot->remedy, sizeof(slot->remedy), "%s", record->finding.remedy ?: "");
	slot->finding.remedy = NULL;
	slot->pid = getpid();
	slot->rank = pp_rank();
	__atomic_store_n(&slot->whole, true, __ATOMIC_RELEASE);
}

void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record)
{
	bool is_finding = record->finding.verdict == PP_FAIL;
	struct pp_trace_list *list = is_finding ? &log->findings : &log->notes;
	int first_of_family = -1;
	uint64_t key = key_of(record);

	pp_trace_count(log, is_finding ? PP_COUNT_FINDINGS : PP_COUNT_NOTES);
	for (int i = 0; i < PP_TRACE_RECORDS; i++) {
		struct pp_trace_tally *tally = &list->tallies[i];
		uint64_t found = __atomic_load_n(&tally->key, __ATOMIC_RELAXED);

		if (!found && first_of_family >= 0 && i >= OPEN_TO_ALL)
			break;
		if (!found && __atomic_compare_exchange_n(&tally->key, &found, key, false,
							  __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
			write_record(&list->records[i], record);
			return;
		}
		if (found == key) {
			__atomic_fetch_add(&tally->repeats, 1, __ATOMIC_RELAXED);
			return;
		}
		if (first_of_family < 0 && family_of(found) == family_of(key))
			first_of_family = i;
	}
	if (first_of_family >= 0)
		__atomic_fetch_add(&list->tallies[first_of_family].unlisted, 1, __ATOMIC_RELAXED);
}

/* The entry of @program, which is made if @add. The last entry is for all that find no room. */
static struct pp_trace_awaited *find_awaited(struct pp_trace_awaited *awaited, const char *program,
					     bool add)
{
	const struct pp_trace_awaited *last = awaited + PP_TRACE_PROGRAMS - 1;
	const char *name = basename(program);
	uint32_t key = hash_text(HASH_START, name) ?: 1;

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
