// SPDX-License-Identifier: MIT
#include <endian.h>
#include <string.h>

#include "pattern_loops.h"

/* Words between two branches. */
#define BLOCK 16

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

const struct pp_pattern_loops pp_portable_loops = { "portable", portable_fill, portable_check };

/* sparse has no vector types. */
#if defined(__x86_64__) && !defined(__CHECKER__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define VECTOR (sizeof(__m256i) / PP_WORD)
#define CACHE_LINE 64

AVX2 static __m256i first_vector(struct pp_sequence sequence)
{
	return _mm256_set_epi64x((int64_t)skip(sequence, 3).word, (int64_t)skip(sequence, 2).word,
				 (int64_t)skip(sequence, 1).word, (int64_t)sequence.word);
}

AVX2 static __m256i vector_step(struct pp_sequence sequence)
{
	return _mm256_set1_epi64x((int64_t)(VECTOR * sequence.step));
}

AVX2 static void avx2_fill(struct pp_sequence sequence, uint8_t *data, size_t words)
{
	/* Streaming stores must be aligned, and are quick only on whole lines. */
	bool streaming = words * PP_WORD >= PP_STREAMING_BYTES && !((uintptr_t)data % PP_WORD);
	size_t at = streaming ? -(uintptr_t)data % CACHE_LINE / PP_WORD : 0;
	__m256i next = first_vector(skip(sequence, at)), step = vector_step(sequence);

	portable_fill(sequence, data, at);
	for (; streaming && words - at >= BLOCK; at += BLOCK) {
#pragma GCC unroll 4
		for (size_t i = 0; i < BLOCK; i += VECTOR, next = _mm256_add_epi64(next, step))
			_mm256_stream_si256((void *)(data + (at + i) * PP_WORD), next);
	}
	if (streaming)
		_mm_sfence();
	for (; words - at >= VECTOR; at += VECTOR, next = _mm256_add_epi64(next, step))
		_mm256_storeu_si256((void *)(data + at * PP_WORD), next);
	portable_fill(skip(sequence, at), data + at * PP_WORD, words - at);
}

AVX2 static size_t avx2_check(struct pp_sequence sequence, const uint8_t *data, size_t words)
{
	__m256i next = first_vector(sequence), step = vector_step(sequence);
	size_t at = 0;

	for (; words - at >= BLOCK; at += BLOCK) {
		__m256i wrong = _mm256_setzero_si256();

#pragma GCC unroll 2
		for (size_t line = 0; line < BLOCK * PP_WORD; line += CACHE_LINE)
			__builtin_prefetch(data + at * PP_WORD + PP_PREFETCH_BYTES + line);
#pragma GCC unroll 4
		for (size_t i = 0; i < BLOCK; i += VECTOR, next = _mm256_add_epi64(next, step))
			wrong |= _mm256_loadu_si256((const void *)(data + (at + i) * PP_WORD)) ^
				 next;
		if (!_mm256_testz_si256(wrong, wrong))
			break;
	}
	return at + portable_check(skip(sequence, at), data + at * PP_WORD, words - at);
}
#endif

const struct pp_pattern_loops *pp_pattern_loops(void)
{
#ifdef AVX2
	static const struct pp_pattern_loops avx2_loops = { "avx2", avx2_fill, avx2_check };

	if (__builtin_cpu_supports("avx2"))
		return &avx2_loops;
#endif
	return &pp_portable_loops;
}
