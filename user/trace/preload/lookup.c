// SPDX-License-Identifier: MIT
/*
 * Stand in for dlsym() and dlvsym(), so that a program that looks up a verb gets ours.
 *
 * Both go by their caller's address, for RTLD_NEXT and RTLD_DEFAULT. So any lookup that we do not
 * answer must reach them by a jump, which C cannot promise. Sanitizers call them before anything
 * is set up, so that path calls no function of libc's.
 */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_UNUSED, since they take names. */
/* checkpatch: TRAILING_SEMICOLON,SPACING, since one is a declaration with an assembler name. */
#include <link.h>
#include <stdint.h>

#include "interpose.h"
#include "site.h"

#ifdef __x86_64__

#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

/* It comes back in two registers. */
struct detour {
	void *answer;
	void *jump; /* NULL if there is an answer */
};

struct detour detour_dlsym(void *handle, const char *name);
struct detour detour_dlvsym(void *handle, const char *name, const char *version);

#define TRAMPOLINE(name)                                                      \
	asm(".pushsection .text\n"                                            \
	    ".globl " name "\n.type " name ", @function\n" name ":\n"         \
	    ".cfi_startproc\n endbr64\n"                                      \
	    "push %rdi\n push %rsi\n push %rdx\n .cfi_adjust_cfa_offset 24\n" \
	    "call detour_" name "\n mov %rdx, %r11\n"                         \
	    "pop %rdx\n pop %rsi\n pop %rdi\n .cfi_adjust_cfa_offset -24\n"   \
	    "test %r11, %r11\n jz 1f\n jmp *%r11\n"                           \
	    "1: ret\n"                                                        \
	    ".cfi_endproc\n.size " name ", . - " name "\n.popsection")

TRAMPOLINE("dlsym");
TRAMPOLINE("dlvsym");

#define STAND_IN(name, library) void our_##name(void) asm(#name);
#include "stand_ins.def"
#undef STAND_IN

static const struct {
	const char *name;
	void *function;
} ours[] = {
#define STAND_IN(name, library) { #name, our_##name },
#include "stand_ins.def"
};

EARLY static bool is_same(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

EARLY static const void *table_of(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return (void *)(entry->d_un.d_ptr +
					(entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0));
	return NULL;
}

/* A GNU hash table has four words of header, a Bloom filter, the buckets, and their chains. */
EARLY static void *find_in(const struct link_map *object, const char *name)
{
	const uint32_t *header = table_of(object, DT_GNU_HASH), *buckets, *chains;
	const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
	const char *names = table_of(object, DT_STRTAB);
	uint32_t hash = 5381;

	if (!header || !header[0])
		return NULL;
	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + *letter;
	buckets = header + 4 + 2 * (size_t)header[2];
	chains = buckets + header[0];
	for (uint32_t i = buckets[hash % header[0]]; i; i = chains[i - header[1]] & 1 ? 0 : i + 1)
		if (symbols[i].st_shndx && is_same(names + symbols[i].st_name, name))
			return (void *)(object->l_addr + symbols[i].st_value);
	return NULL;
}

/* The first definition after ours. If libc was preloaded before us, the last before. */
EARLY static void *find_next(void **known, const char *name)
{
	void *found = __atomic_load_n(known, __ATOMIC_RELAXED), *function;
	bool passed = false;

	if (found)
		return found;
	for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
		passed |= object->l_ld == _DYNAMIC;
		function = object->l_ld == _DYNAMIC ? NULL : find_in(object, name);
		found = function ?: found;
		if (function && passed)
			break;
	}
	__atomic_store_n(known, found, __ATOMIC_RELAXED);
	return found;
}

/* STAND_INS if the lookup is none of our business. */
EARLY static enum stand_in identify(const char *name)
{
	enum stand_in function = 0;

	while (function < STAND_INS && !is_same(ours[function].name, name))
		function++;
	return function == STAND_INS || inside_tracer ? STAND_INS : function;
}

/* Ours stands for one function only. Another, such as an older version of it, is left alone. */
EARLY struct detour detour_dlsym(void *handle, const char *name)
{
	static void *known;
	typeof(dlsym) *next = find_next(&known, "dlsym");
	enum stand_in function = identify(name);
	void *original, *found;

	if (function == STAND_INS)
		return (struct detour){ .jump = next };
	original = find_original(function);
	found = next(handle == RTLD_NEXT ? RTLD_DEFAULT : handle, name);
	/* The program must not find ours where it would have found nothing. */
	if (!original && found == ours[function].function)
		return (struct detour){ next(RTLD_NEXT, name) };
	if (original && found == original && trace_log && handle != RTLD_NEXT)
		return (struct detour){ ours[function].function };
	return (struct detour){ .jump = next };
}

EARLY struct detour detour_dlvsym(void *handle, const char *name, const char *version)
{
	static void *known;
	typeof(dlvsym) *next = find_next(&known, "dlvsym");
	enum stand_in function = handle == RTLD_NEXT ? STAND_INS : identify(name);
	void *original = function < STAND_INS ? find_original(function) : NULL;

	if (original && trace_log && next(handle, name, version) == original)
		return (struct detour){ ours[function].function };
	return (struct detour){ .jump = next };
}

#endif
