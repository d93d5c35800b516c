/* SPDX-License-Identifier: MIT */
/*
 * The pattern's loops for one width of vector. pattern_loops.c includes this once for each, having
 * defined LOOP() to make a name, TARGET, WORDS in a vector, STREAM() and IS_ZERO().
 */
#define VECTOR uint64_t __attribute__((vector_size(WORDS * PP_WORD)))

TARGET static VECTOR LOOP(first)(struct pp_sequence sequence)
{
	VECTOR first = {};

	for (size_t i = 0; i < WORDS; i++)
		first[i] = skip(sequence, i).word;
	return first;
}

TARGET static void LOOP(fill)(struct pp_sequence sequence, uint8_t *data, size_t words)
{
	/* Streaming stores must be aligned, and are quick only on whole lines. */
	bool streaming = words * PP_WORD >= PP_STREAMING_BYTES && !((uintptr_t)data % PP_WORD);
	size_t at = streaming ? -(uintptr_t)data % CACHE_LINE / PP_WORD : 0;
	VECTOR next = LOOP(first)(skip(sequence, at));

	portable_fill(sequence, data, at);
	for (; streaming && words - at >= BLOCK; at += BLOCK) {
#pragma GCC unroll 4
		for (size_t i = 0; i < BLOCK; i += WORDS, next += WORDS * sequence.step)
			STREAM((void *)(data + (at + i) * PP_WORD), next);
	}
	if (streaming)
		_mm_sfence();
	for (; words - at >= WORDS; at += WORDS, next += WORDS * sequence.step)
		memcpy(data + at * PP_WORD, &next, sizeof(next));
	portable_fill(skip(sequence, at), data + at * PP_WORD, words - at);
}

TARGET static size_t LOOP(check)(struct pp_sequence sequence, const uint8_t *data, size_t words)
{
	VECTOR next = LOOP(first)(sequence);
	size_t at = 0;

	for (; words - at >= BLOCK; at += BLOCK) {
		VECTOR wrong = {};

#pragma GCC unroll 2
		for (size_t line = 0; line < BLOCK * PP_WORD; line += CACHE_LINE)
			__builtin_prefetch(data + at * PP_WORD + PP_PREFETCH_BYTES + line);
#pragma GCC unroll 4
		for (size_t i = 0; i < BLOCK; i += WORDS, next += WORDS * sequence.step) {
			VECTOR found;

			memcpy(&found, data + (at + i) * PP_WORD, sizeof(found));
			wrong |= found ^ next;
		}
		if (!IS_ZERO(wrong))
			break;
	}
	return at + portable_check(skip(sequence, at), data + at * PP_WORD, words - at);
}

#undef VECTOR
#undef LOOP
#undef TARGET
#undef WORDS
#undef STREAM
#undef IS_ZERO
