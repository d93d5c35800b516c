// SPDX-License-Identifier: MIT
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "site.h"
#include "trace/backtrace.h"
#include "trace/hash.h"

#define CACHED 4096
#define NUMBER_MASK 0xffff

_Static_assert(PP_TRACE_STACKS <= NUMBER_MASK, "a cached word has room for a stack's number");

struct pp_trace_log *trace_log;

struct search {
	uintptr_t code;
	uint64_t address;
	bool is_ours;
	struct pp_trace_object object;
};

static void read_build_id(const char *notes, const Elf64_Phdr *segment,
			  struct pp_trace_object *object)
{
	uint64_t alignment = pp_max(segment->p_align, 4);

	for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
		const Elf64_Nhdr *note = (const void *)(notes + at);
		uint64_t data = pp_round_up(at + sizeof(*note) + note->n_namesz, alignment);

		at = pp_round_up(data + note->n_descsz, alignment);
		if (note->n_type != NT_GNU_BUILD_ID || at > segment->p_memsz ||
		    note->n_namesz != sizeof("GNU") || memcmp(note + 1, "GNU", sizeof("GNU")) != 0)
			continue;
		object->build_id_size = pp_min(note->n_descsz, sizeof(object->build_id));
		memcpy(object->build_id, notes + data, object->build_id_size);
	}
}

static bool holds(const struct dl_phdr_info *info, uintptr_t code)
{
	for (int i = 0; i < info->dlpi_phnum; i++)
		if (info->dlpi_phdr[i].p_type == PT_LOAD &&
		    code - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
			    info->dlpi_phdr[i].p_memsz)
			return true;
	return false;
}

/* A library keeps the name by which it was loaded, since that is the one that people know. */
static void read_path(const char *name, struct pp_trace_object *object)
{
	char *path = *name == '/' ? NULL : realpath(*name ? name : "/proc/self/exe", NULL);

	snprintf(object->path, sizeof(object->path), "%s",
		 path ?: (*name ? name : program_invocation_name));
	free(path);
}

static int examine(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;

	if (!holds(info, search->code))
		return 0;
	search->address = search->code - info->dlpi_addr;
	search->is_ours = holds(info, (uintptr_t)examine) || strstr(info->dlpi_name, "libze_");
	read_path(info->dlpi_name, &search->object);
	for (int i = 0; i < info->dlpi_phnum; i++)
		if (info->dlpi_phdr[i].p_type == PT_NOTE)
			read_build_id((char *)info->dlpi_addr + info->dlpi_phdr[i].p_vaddr,
				      &info->dlpi_phdr[i], &search->object);
	return 1;
}

static uint32_t add_stack(const char *call, void *const *returns, int depth, bool of_finding)
{
	struct pp_trace_stack stack = {};
	int count = 0;

	snprintf(stack.call, sizeof(stack.call), "%s", call);
	for (int i = 0; i < depth && count < PP_TRACE_FRAMES; i++) {
		struct search search;

		memset(&search, 0, sizeof(search));
		search.code = (uintptr_t)returns[i] - 1;
		if (!dl_iterate_phdr(examine, &search) || search.is_ours)
			continue;
		stack.frames[count].object = pp_trace_add_object(&trace_log->sites, &search.object);
		if (stack.frames[count].object)
			stack.frames[count++].address = search.address;
	}
	return pp_trace_add_stack(&trace_log->sites, &stack, of_finding);
}

static struct pp_site find_site(const char *call, bool of_finding)
{
	/* Each word has the upper bits of a backtrace's hash, and its number in the log. */
	static uint64_t cache[CACHED];
	void *returns[PP_BACKTRACE_DEPTH];
	int depth = pp_backtrace(returns);
	uint64_t hash = (uintptr_t)call, word, *slot;

	for (int i = 0; i < depth; i++)
		hash = ((hash ^ hash >> 29) + (uintptr_t)returns[i]) * PP_HASH_PRIME;
	slot = &cache[(hash >> 32) % CACHED];
	word = __atomic_load_n(slot, __ATOMIC_RELAXED);
	if ((word ^ hash) > NUMBER_MASK || (of_finding && !(word & NUMBER_MASK))) {
		word = (hash & ~(uint64_t)NUMBER_MASK) |
		       add_stack(call, returns, depth, of_finding);
		__atomic_store_n(slot, word, __ATOMIC_RELAXED);
	}
	return (struct pp_site){ getpid(), word & NUMBER_MASK };
}

struct pp_site site_here(const char *call)
{
	return find_site(call, false);
}

struct pp_site site_of_finding(const char *call)
{
	return find_site(call, true);
}
