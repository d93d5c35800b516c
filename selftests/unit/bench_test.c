// SPDX-License-Identifier: GPL-2.0
/* The benchmarks' arithmetic, on figures that are given. */
#include "cli/bench/bench.h"

#include "kselftest_harness.h"

TEST(ratio_is_the_median_of_its_rounds_and_not_of_its_sides)
{
	struct pp_ratio ratio = {};
	struct pp_spread spread;

	pp_ratio_add(&ratio, 8, 1);
	pp_ratio_add(&ratio, 1, 2);
	pp_ratio_add(&ratio, 16, 16);
	spread = pp_ratio_spread(&ratio);
	EXPECT_TRUE(spread.median == 1 && spread.min == 0.5 && spread.max == 8);
	pp_ratio_add(&ratio, 6, 3);
	EXPECT_TRUE(pp_ratio_spread(&ratio).median == 1.5);
	EXPECT_EQ(4, pp_ratio_spread(&ratio).rounds);
}

/* For 64 B, 128 B and so on, the letter of the faster engine. */
static struct pp_optional crossover(const char *winners)
{
	struct pp_bench bench = {};

	for (size_t i = 0; winners[i]; i++) {
		bench.transfers[bench.transfer_count++] = (struct pp_transfer_point){
			PP_ENGINE_DMA, .size = 64 << i, .latency_ns = winners[i] == 'd' ? 1 : 3
		};
		bench.transfers[bench.transfer_count++] = (struct pp_transfer_point){
			PP_ENGINE_CPU, .size = 64 << i, .latency_ns = 2
		};
		bench.transfers[bench.transfer_count++] =
			(struct pp_transfer_point){ PP_ENGINE_CPU, .write = true, .size = 64 << i };
	}
	return pp_bench_crossover(&bench, false);
}

TEST(dma_overtakes_where_it_stays_ahead)
{
	EXPECT_EQ(64, crossover("ddd").value);
	EXPECT_EQ(512, crossover("cdcdd").value);
	EXPECT_TRUE(crossover("cdcdd").known);
	EXPECT_FALSE(crossover("ddc").known);
}

TEST_HARNESS_MAIN
