// SPDX-License-Identifier: MIT
/* What every benchmark records. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

double pp_rate_since(uint64_t start_ns, uint64_t bytes)
{
	return (double)bytes * PP_NS_PER_SECOND / (double)pp_max(pp_now_ns() - start_ns, 1);
}

void pp_samples_add(struct pp_samples *samples, double value)
{
	if (samples->count < PP_MAX_SAMPLES)
		samples->values[samples->count++] = value;
}

static int compare(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

struct pp_spread pp_samples_spread(const struct pp_samples *samples)
{
	struct pp_samples sorted = *samples;
	const double *values = sorted.values;
	unsigned int count = sorted.count;

	if (!count)
		return (struct pp_spread){};
	qsort(sorted.values, count, sizeof(*values), compare);
	return (struct pp_spread){ (values[(count - 1) / 2] + values[count / 2]) / 2, values[0],
				   values[count - 1], count };
}

void pp_ratio_add(struct pp_ratio *ratio, double ours, double baseline)
{
	pp_samples_add(&ratio->ours, ours);
	pp_samples_add(&ratio->baseline, baseline);
}

struct pp_spread pp_ratio_spread(const struct pp_ratio *ratio)
{
	struct pp_samples quotients = {};

	for (unsigned int i = 0; i < ratio->ours.count; i++)
		pp_samples_add(&quotients, ratio->ours.values[i] / ratio->baseline.values[i]);
	return pp_samples_spread(&quotients);
}

int pp_bench_go_on(const struct pp_bench *bench, const char *step)
{
	return bench->go_on(step) ? 0 : pp_fail(-EINTR, "a signal stopped the run");
}

void pp_bench_note(struct pp_bench *bench, const char *format, ...)
{
	va_list args;

	if (bench->note_count == ARRAY_SIZE(bench->notes))
		return;
	va_start(args, format);
	vsnprintf(bench->notes[bench->note_count++], sizeof(*bench->notes), format, args);
	va_end(args);
}
