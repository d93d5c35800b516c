// SPDX-License-Identifier: GPL-2.0
#include "base/registry.h"

#include "kselftest_harness.h"

#define RECORDS UINT64_C(1000)

static char owners[2];

FIXTURE(registry)
{
	struct pp_registry records;
};

/* Five bytes at every tenth address, added out of order, for the two owners in turn. */
FIXTURE_SETUP(registry)
{
	self->records = (struct pp_registry)PP_REGISTRY(struct pp_interval);
	for (uint64_t i = 0; i < RECORDS; i++) {
		struct pp_interval record = { i * 7 % RECORDS * 10, 5, &owners[i % 2] };

		ASSERT_TRUE(pp_registry_add(&self->records, &record));
	}
}

FIXTURE_TEARDOWN(registry)
{
	pp_registry_clear(&self->records);
}

TEST_F(registry, overlap_is_refused)
{
	EXPECT_FALSE(pp_registry_add(&self->records, &(struct pp_interval){ 14, 1 }));
	EXPECT_FALSE(pp_registry_add(&self->records, &(struct pp_interval){ 15, 6 }));
	EXPECT_TRUE(pp_registry_add(&self->records, &(struct pp_interval){ 15, 5 }));
}

TEST_F(registry, one_owners_records_are_taken_in_order)
{
	struct pp_interval selection = { 0, UINT64_MAX, &owners[1] }, record;
	uint64_t taken = 0;

	while (pp_registry_take(&self->records, &selection, &record))
		ASSERT_EQ(10 + 20 * taken++, record.start);
	for (uint64_t at = 0; at < 10 * RECORDS; at++)
		ASSERT_EQ(at % 20 < 5, pp_registry_get(&self->records, at, &record));
}

TEST_F(registry, range_takes_what_it_touches_and_no_more)
{
	struct pp_interval selection = { 14, 17 }, record;

	while (pp_registry_take(&self->records, &selection, &record))
		;
	for (uint64_t at = 0; at < 60; at += 10)
		EXPECT_EQ(at < 10 || at > 30, pp_registry_get(&self->records, at, &record));
}

TEST_F(registry, walk_ends_at_the_top_of_the_address_space)
{
	struct pp_interval top = { UINT64_MAX - 4095, 4096 }, rest = PP_EVERYTHING;
	uint64_t count = 0;

	ASSERT_TRUE(pp_registry_add(&self->records, &top));
	EXPECT_NE(NULL, pp_registry_lock(&self->records, UINT64_MAX));
	while (count < 2 * RECORDS && pp_registry_next(&self->records, &rest))
		count++;
	pp_registry_unlock(&self->records);
	EXPECT_EQ(RECORDS + 1, count);
}

/* As in the child of a fork() that came while another thread held the lock. */
TEST_F(registry, abandoned_registry_is_empty_and_unlocked)
{
	struct pp_registry child;

	pp_registry_lock(&self->records, 0);
	child = self->records;
	pp_registry_unlock(&self->records);
	pp_registry_abandon(&child);
	ASSERT_EQ(0, pthread_mutex_trylock(&child.lock));
	pp_registry_unlock(&child);
	EXPECT_TRUE(pp_registry_add(&child, &(struct pp_interval){ 10, 5 }));
	pp_registry_clear(&child);
}

TEST_HARNESS_MAIN
