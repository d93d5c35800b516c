// SPDX-License-Identifier: GPL-2.0
/* How auditing and searching a table grow with ten times the segments, scattered as pages are. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench/bench.h"
#include "judge/audit.h"

#define SEGMENTS 250000
#define ROUNDS 15
#define LOOKUPS 100000
/* A prime that divides no count, so that multiplying by it permutes. */
#define SHUFFLE UINT64_C(104729)

static struct pp_table make_table(size_t count)
{
	struct pp_table table = { count * PP_PAGE, calloc(count, sizeof(*table.segments)),
				  calloc(count, sizeof(*table.runs)), count, count };

	if (!table.segments || !table.runs)
		abort();
	for (size_t i = 0; i < count; i++) {
		uint64_t address = i * SHUFFLE % count * PP_PAGE;

		table.segments[i] = (struct peerprobe_segment){ i * PP_PAGE, PP_PAGE, address };
		table.runs[i] = (struct peerprobe_run){ i * PP_PAGE, PP_PAGE,
							address,     address,
							i,	     .place = PEERPROBE_PLACE_RAM };
	}
	return table;
}

static double audit(const struct pp_table *table)
{
	struct pp_finding finding;
	uint64_t start = pp_now_ns();

	if (!pp_table_audit(table, PP_PAGE, &finding))
		abort();
	return (double)(pp_now_ns() - start);
}

static double look_up(const struct pp_table *table)
{
	uint64_t start = pp_now_ns();

	for (uint64_t i = 0; i < LOOKUPS; i++)
		if (!pp_table_find(table, i * SHUFFLE * PP_PAGE % table->size))
			abort();
	return (double)(pp_now_ns() - start);
}

int main(void)
{
	static struct pp_table small, large;

	small = make_table(SEGMENTS / 10);
	large = make_table(SEGMENTS);
	for (int round = 0; round < ROUNDS; round++) {
		printf("audit_250k_vs_25k %.0f %.0f\n", audit(&large), audit(&small));
		printf("find_250k_vs_25k %.0f %.0f\n", look_up(&large), look_up(&small));
	}
	return 0;
}
