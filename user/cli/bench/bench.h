/* SPDX-License-Identifier: MIT */
/* Benchmarks. A ratio's two sides take turns within one run, so that both meet the same load. */
#ifndef PP_BENCH_H
#define PP_BENCH_H

#include "stand.h"

#define PP_BENCH_SIZE (256 * MIB)
#define PP_MAX_SAMPLES 31
#define PP_MAX_POINTS 64

struct pp_samples {
	double values[PP_MAX_SAMPLES];
	unsigned int count;
};

struct pp_spread {
	double median, min, max;
	unsigned int rounds;
};

enum pp_ratio_id {
	PP_CHECK_VS_READ,
	PP_CHECK_VS_MEMCMP,
	PP_FILL_VS_MEMSET,
	PP_VERIFIED_VS_RAW,
	PP_VERIFIED_VS_DMATEST,
	PP_WHOLE_CHECK_VS_RAW,
	PP_RATIO_COUNT,
};

/* In bytes per second, round by round. */
struct pp_ratio {
	struct pp_samples ours, baseline;
};

struct pp_transfer_point {
	enum pp_engine engine;
	bool write;
	uint64_t size;
	uint64_t bytes_per_second; /* with as many ranges in a request as fit */
	uint64_t latency_ns; /* of a request with one */
};

struct pp_import_point {
	struct pp_optional attach;
	uint64_t size;
	uint64_t attach_ns, pin_ns, map_ns, unmap_ns;
	bool in_one_call; /* by a device that attaches itself; @attach_ns is then all three */
};

/* Start with zeros, and @go_on. What was measured before an error stays. */
struct pp_bench {
	/* Called between measurements, with what is being measured. False ends them with -EINTR. */
	bool (*go_on)(const char *step);
	struct pp_ratio ratios[PP_RATIO_COUNT];
	struct pp_transfer_point transfers[PP_MAX_POINTS];
	size_t transfer_count;
	struct pp_import_point imports[PP_MAX_POINTS];
	size_t import_count;
	char notes[8][384]; /* what was left out, and why */
	size_t note_count;
};

/* Each returns 0, or a negative errno with a message. -EBADMSG is for wrong bytes. */
int pp_bench_pattern(struct pp_bench *bench, uint64_t size);
int pp_bench_verified(struct pp_bench *bench, struct pp_stand *stand);
/* These two leave no pattern in the buffer. */
int pp_bench_whole(struct pp_bench *bench, struct pp_stand *stand);
int pp_bench_transfers(struct pp_bench *bench, struct pp_stand *stand);
int pp_bench_imports(struct pp_bench *bench, struct pp_stand *stand);

/* Move all of @stream unverified, with @depth chunks in each request. Raises @best to the rate. */
int pp_bench_raw(const struct pp_stream *stream, bool write, size_t depth, double *best);

/* The size from which DMA always has the lower latency. Unknown if it does not end up so. */
struct pp_optional pp_bench_crossover(const struct pp_bench *bench, bool write);

/* samples.c */
double pp_rate_since(uint64_t start_ns, uint64_t bytes);
void pp_samples_add(struct pp_samples *samples, double value);
struct pp_spread pp_samples_spread(const struct pp_samples *samples);
void pp_ratio_add(struct pp_ratio *ratio, double ours, double baseline);
struct pp_spread pp_ratio_spread(const struct pp_ratio *ratio);
int pp_bench_go_on(const struct pp_bench *bench, const char *step);
PP_PRINTF(2, 3) void pp_bench_note(struct pp_bench *bench, const char *format, ...);

#endif
