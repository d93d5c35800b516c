// SPDX-License-Identifier: MIT
/* Making and checking the pattern, against the least that the same memory can cost. */
#include <string.h>
#include <sys/mman.h>

#include "bench.h"
#include "judge/pattern_loops.h"

#define ROUNDS 15

/* sparse has no vector types. */
#ifdef __CHECKER__
#define VECTOR uint64_t
#else
#define VECTOR uint64_t __attribute__((vector_size(32), may_alias))
#endif

struct buffers {
	uint8_t *data;
	uint8_t *reference; /* always holds the pattern */
	size_t size;
};

static const struct pp_pattern pattern = { 1, 2 };

#ifdef __x86_64__
#define FOR_EACH_CPU __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_CPU
#endif

FOR_EACH_CPU static bool is_zero(const void *bytes, size_t size)
{
	const VECTOR *data = bytes;
	VECTOR sum = data[0];
	uint64_t words[4] = {};

	for (size_t at = 0; at < size / sizeof(sum); at += 4) {
		__builtin_prefetch((const char *)&data[at] + PP_PREFETCH_BYTES);
		__builtin_prefetch((const char *)&data[at + 2] + PP_PREFETCH_BYTES);
		sum |= (data[at] | data[at + 1]) | (data[at + 2] | data[at + 3]);
	}
	memcpy(words, &sum, sizeof(sum));
	return !(words[0] | words[1] | words[2] | words[3]);
}

/* Each says whether it found what it should. Between them, @data goes to zeros and back. */
static bool set(const struct buffers *buffers)
{
	return memset(buffers->data, 0, buffers->size);
}

static bool search(const struct buffers *buffers)
{
	return !memchr(buffers->data, 1, buffers->size);
}

static bool sum(const struct buffers *buffers)
{
	return is_zero(buffers->data, buffers->size);
}

static bool fill(const struct buffers *buffers)
{
	pp_pattern_fill(pattern, 0, buffers->data, buffers->size);
	return true;
}

static bool check(const struct buffers *buffers)
{
	return pp_pattern_check(pattern, 0, buffers->data, buffers->size) == buffers->size;
}

static bool compare(const struct buffers *buffers)
{
	return !memcmp(buffers->data, buffers->reference, buffers->size);
}

static int run_round(struct pp_bench *bench, const struct buffers *buffers)
{
	enum {
		SET,
		SEARCH,
		SUM,
		FILL,
		COMPARE,
		CHECK,
		STEPS
	};
	static bool (*const steps[STEPS])(const struct buffers *buffers) = {
		[SET] = set,   [SEARCH] = search,   [SUM] = sum,
		[FILL] = fill, [COMPARE] = compare, [CHECK] = check,
	};
	double rates[STEPS];

	for (int step = 0; step < STEPS; step++) {
		uint64_t start = pp_now_ns();

		if (!steps[step](buffers))
			return pp_fail(-EBADMSG, "memory did not keep what was written; test it");
		rates[step] = pp_rate_since(start, buffers->size);
	}
	pp_ratio_add(&bench->ratios[PP_CHECK_VS_READ], rates[CHECK],
		     rates[rates[SEARCH] > rates[SUM] ? SEARCH : SUM]);
	pp_ratio_add(&bench->ratios[PP_CHECK_VS_MEMCMP], rates[CHECK], rates[COMPARE]);
	pp_ratio_add(&bench->ratios[PP_FILL_VS_MEMSET], rates[FILL], rates[SET]);
	return pp_bench_go_on(bench, "pattern");
}

int pp_bench_pattern(struct pp_bench *bench, uint64_t size)
{
	uint64_t room = pp_round_up(size, PP_PAGE);
	uint8_t *memory = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);
	struct buffers buffers = { memory, memory + room, size };
	int err = 0;

	if (memory == MAP_FAILED)
		return pp_fail(-ENOMEM, "no memory for two buffers of %s; lower --size",
			       pp_size_text(size).text);
	/* No round is to pay for page faults. */
	fill(&buffers);
	memcpy(buffers.reference, buffers.data, size);
	for (int round = 0; !err && round < ROUNDS; round++)
		err = run_round(bench, &buffers);
	munmap(memory, 2 * room);
	return err;
}
