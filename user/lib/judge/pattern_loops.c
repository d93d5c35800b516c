// SPDX-License-Identifier: MIT
#include <endian.h>
#include <string.h>

#include "pattern_loops.h"

/* Words between two branches. */
#define BLOCK 16
#define TRIAL_WORDS 2048
#define TRIALS 32

static struct pp_sequence skip(struct pp_sequence sequence, size_t words)
{
	sequence.word += words * sequence.step;
	return sequence;
}

static uint64_t load(const uint8_t *data, size_t index)
{
	uint64_t word;

	memcpy(&word, data + index * PP_WORD, PP_WORD);
	return le64toh(word);
}

static void portable_fill(struct pp_sequence sequence, uint8_t *data, size_t words)
{
#pragma GCC unroll 16
	for (size_t at = 0; at < words; at++, sequence.word += sequence.step) {
		uint64_t word = htole64(sequence.word);

		memcpy(data + at * PP_WORD, &word, PP_WORD);
	}
}

static size_t portable_check(struct pp_sequence sequence, const uint8_t *data, size_t words)
{
	size_t at = 0;

	for (; words - at >= BLOCK; at += BLOCK, sequence = skip(sequence, BLOCK)) {
		uint64_t wrong = 0, word = sequence.word;

#pragma GCC unroll 16
		for (size_t i = 0; i < BLOCK; i++, word += sequence.step)
			wrong |= load(data, at + i) ^ word;
		if (wrong)
			break;
	}
	for (; at < words && load(data, at) == sequence.word; at++)
		sequence.word += sequence.step;
	return at;
}

/* sparse has no vector types. */
#if defined(__x86_64__) && !defined(__CHECKER__)
#include <immintrin.h>

#define CACHE_LINE 64

#define LOOP(name) avx2_##name
#define TARGET __attribute__((target("avx2")))
#define WORDS 4
#define STREAM(to, vector) _mm256_stream_si256(to, (__m256i)(vector))
#define IS_ZERO(vector) _mm256_testz_si256((__m256i)(vector), _mm256_set1_epi64x(-1))
#include "pattern_vector.h"

#define LOOP(name) avx512_##name
#define TARGET __attribute__((target("avx512f")))
#define WORDS 8
#define STREAM(to, vector) _mm512_stream_si512(to, (__m512i)(vector))
#define IS_ZERO(vector) (!_mm512_test_epi64_mask((__m512i)(vector), _mm512_set1_epi64(-1)))
#include "pattern_vector.h"
#endif

const struct pp_pattern_loops *pp_pattern_loops_at(size_t index)
{
	static const struct pp_pattern_loops all[] = {
		{ "portable", portable_fill, portable_check },
#ifdef CACHE_LINE
		{ "avx2", avx2_fill, avx2_check },
		{ "avx512", avx512_fill, avx512_check },
#endif
	};
	size_t count = 1;

#ifdef CACHE_LINE
	if (__builtin_cpu_supports("avx2"))
		count = __builtin_cpu_supports("avx512f") ? 3 : 2;
#endif
	return index < count ? &all[index] : NULL;
}

static uint64_t best_time(const struct pp_pattern_loops *loops)
{
	const struct pp_sequence sequence = { 1, 1 };
	uint64_t words[TRIAL_WORDS], best = UINT64_MAX;

	for (int i = 0; i < TRIALS; i++) {
		uint64_t start = pp_now_ns();

		loops->fill(sequence, (uint8_t *)words, TRIAL_WORDS);
		loops->check(sequence, (uint8_t *)words, TRIAL_WORDS);
		best = pp_min(best, pp_now_ns() - start);
	}
	return best;
}

/* The widest need not be the fastest: some CPUs slow down for it, and emulators take it apart. */
const struct pp_pattern_loops *pp_pattern_loops(void)
{
	static const struct pp_pattern_loops *chosen;
	const struct pp_pattern_loops *fastest = __atomic_load_n(&chosen, __ATOMIC_RELAXED);
	uint64_t best = UINT64_MAX;

	if (fastest)
		return fastest;
	for (size_t i = 0; pp_pattern_loops_at(i); i++) {
		uint64_t time = best_time(pp_pattern_loops_at(i));

		if (time <= best)
			fastest = pp_pattern_loops_at(i);
		best = pp_min(best, time);
	}
	__atomic_store_n(&chosen, fastest, __ATOMIC_RELAXED);
	return fastest;
}
