// SPDX-License-Identifier: GPL-2.0
#include "base/parse.h"

#include "kselftest_harness.h"

TEST(sizes_are_read_as_people_write_them)
{
	static const struct {
		const char *text;
		uint64_t size;
	} good[] = {
		{ "0", 0 },
		{ "4096", 4096 },
		{ "007", 7 },
		{ "4k", 4096 },
		{ "4K", 4096 },
		{ "4KiB", 4096 },
		{ "4 kB", 4096 },
		{ "0x1000", 4096 },
		{ "0X1b", 27 },
		{ "7B", 7 },
		{ "2M", 2097152 },
		{ "12G", 12884901888 },
		{ "1t", 1099511627776 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		uint64_t size = 1;

		EXPECT_EQ(0, pp_parse_size(good[i].text, &size));
		EXPECT_EQ(good[i].size, size);
	}
}

TEST(bad_sizes_are_named)
{
	static const char *const bad[] = { "", "K", "-1", "+1", " 1", "4Q", "4Kb!", "1.5G", "0x" };
	uint64_t size;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, pp_parse_size(bad[i], &size));
		EXPECT_NE(NULL, strstr(peerprobe_error(), bad[i]));
	}
	EXPECT_EQ(-ERANGE, pp_parse_size("99999999999999999999", &size));
	EXPECT_EQ(-ERANGE, pp_parse_size("8388608T", &size));
}

TEST(ranges_include_both_ends)
{
	static const char *const good[][2] = {
		{ "4k..32KiB", "4K,8K,16K,32K" },
		{ "4K-20K", "4K,8K,16K,20K" },
		{ "0x1000 .. 0x1000", "4K" },
		{ "0..10K:4K", "0,4K,8K,10K" },
		{ " 1 , 4095-4097:1,last ", "1,4095,4K,4097,last" },
		{ "1,128,-1,", "1,128,-1," },
		{ "4194304T..8388607T", "4194304T,8388607T" },
	};
	char list[PP_LIST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		ASSERT_EQ(0, pp_expand_ranges(good[i][0], list));
		EXPECT_STREQ(good[i][1], list);
	}
}

TEST(bad_ranges_are_named)
{
	static const char *const bad[] = { "4K..", "8K..4K", "0..4K", "1..4K:0", "1..4Q", "1...4" };
	char list[PP_LIST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, pp_expand_ranges(bad[i], list));
		EXPECT_NE(NULL, strstr(peerprobe_error(), bad[i]));
	}
	EXPECT_EQ(-EINVAL, pp_expand_ranges("1,048,576", list));
	EXPECT_EQ(-E2BIG, pp_expand_ranges("1..1T:1", list));
}

TEST(what_has_two_readings_is_refused)
{
	static const char *const ambiguous[][2] = {
		{ "65,536", "thousands" },
		{ "4K,65,536", "thousands" },
		{ "0,16,384", "thousands" },
		{ "4K..65,536", "thousands" },
		{ "8,192-1M", "thousands" },
		{ "1,024K", "thousands" },
		{ "1,536 KiB", "thousands" },
		{ "1,5M", "fraction" },
		{ "0,25G", "fraction" },
		{ "4-64K", "write 4K or 4B" },
		{ "1 .. 4 mib", "write 1M or 1B" },
		{ "4..64K:4K", "write 4K or 4B" },
		{ "4,8,16K", "write 8K or 8B" },
		{ "2, 4M", "write 2M or 2B" },
		{ "0100..1M", "octal" },
	};
	char list[PP_LIST_SIZE];
	uint64_t size;

	for (size_t i = 0; i < ARRAY_SIZE(ambiguous); i++) {
		EXPECT_EQ(-EINVAL, pp_expand_ranges(ambiguous[i][0], list));
		EXPECT_NE(NULL, strstr(peerprobe_error(), ambiguous[i][1]));
	}
	EXPECT_EQ(-EINVAL, pp_parse_size("00001000", &size));
	EXPECT_EQ(-EINVAL, pp_parse_size("65,536", &size));
}

TEST(what_has_one_reading_is_taken)
{
	static const char *const plain[] = {
		"0,128,256,512", "64,128",    "65, 536",   "65B,536B", "0x41,536", "4096,100",
		"1,4K,64K..1M",	 "0,128,4K",  "1B,5M",	   "4B-64K",   "4K-64K",   "512..4K",
		"1..1M",	 "0..16K:4K", "0x10..64K", "4-64",
	};
	char list[PP_LIST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		EXPECT_EQ(0, pp_expand_ranges(plain[i], list));
}

TEST(times_need_a_unit_however_it_is_spelled)
{
	static const struct {
		const char *text;
		uint64_t seconds;
	} good[] = { { "30s", 30 },	{ "10m", 600 },	       { "10 MIN", 600 }, { "8h", 28800 },
		     { "1h30m", 5400 }, { "1.5 hours", 5400 }, { "1d ", 86400 } };
	static const char *const bad[] = { "",	   "10",   "1h30", "0s",   "-5m", "5ms",
					   "1,5h", "1e3s", "0x1s", "8:00", "h",	  "999d" };
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		ASSERT_EQ(0, pp_parse_duration(good[i].text, &ns)) TH_LOG("%s", good[i].text);
		EXPECT_EQ(good[i].seconds * PP_NS_PER_SECOND, ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_GT(0, pp_parse_duration(bad[i], &ns));
	EXPECT_EQ(0, strcmp("1:01:07", pp_clock_text(UINT64_C(3667) * PP_NS_PER_SECOND).text));
}

TEST(sizes_are_shown_exactly)
{
	EXPECT_EQ(0, strcmp("0 B", pp_size_text(0).text));
	EXPECT_EQ(0, strcmp("4097 B", pp_size_text(4097).text));
	EXPECT_EQ(0, strcmp("1536 KiB", pp_size_text(1536 * KIB).text));
	EXPECT_EQ(0, strcmp("12G", pp_size_word(12 * GIB).text));
}

TEST(pci_addresses_get_the_kernels_spelling)
{
	static const char *const bad[] = { "", "3b", "3b:00", "3b:20.0", "3b:00.8", "3b:00.0/.." };
	struct pp_text address;

	ASSERT_EQ(0, pp_parse_pci_address("3B:0.1", &address));
	EXPECT_STREQ("0000:3b:00.1", address.text);
	ASSERT_EQ(0, pp_parse_pci_address("10000:e1:1F.7", &address));
	EXPECT_STREQ("10000:e1:1f.7", address.text);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, pp_parse_pci_address(bad[i], &address));
}

TEST_HARNESS_MAIN
