#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What lib/ adds to kselftest's harness and shell helpers, on small programs made for the purpose.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

selftests=$(realpath "$here/..")

# Standard input has the cases.
c_program() {
	cat <(printf '#include "%s"\n' kselftest_harness.h lib/program.h) - \
		<(echo TEST_HARNESS_MAIN) >program.c
	cc -D_GNU_SOURCE -iquote "$selftests" -iquote "$KSRC/tools/testing/selftests" -o program \
		program.c "$selftests/lib/bytes.c"
}

test_c_program_whose_cases_all_skip_exits_with_4() {
	c_program <<-'END'
		TEST(skips) { SKIP(return, "needs more"); }
		TEST(skips_too) { SKIP(return, "needs more"); }
		TEST(passes) { exit(0); }
		TEST(fails) { EXPECT_EQ(1, 2); }
	END
	run 4 ./program -t skips -t skips_too
	has out '^# Totals: pass:0 .* skip:2 '
	run 4 ./program -t nonesuch
	run 0 ./program -T fails
	has out '^# Totals: pass:1 .* skip:2 '
	run 1 ./program -T passes
}

test_shell_program_whose_cases_all_skip_exits_with_4() {
	cat >program <<-END
		. "$selftests/lib/lib.sh"
		test_skips() { skip "needs more"; }
		test_skips_too() { skip "needs more"; }
		test_passes() { true; }
		test_fails() { false; }
		run_tests
	END
	TESTS=skips run 4 bash program
	has out '^# Totals: pass:0 .* skip:2 '
	TESTS=nonesuch run 4 bash program
	TESTS='skips|passes' run 0 bash program
	TESTS='skips|fails' run 1 bash program
}

test_failed_comparison_gives_the_offset_and_the_bytes() {
	c_program <<-'END'
		static char zeros[5000], seen[5000] = { [0x1001] = 0xab, 1, [4999] = 0xff };
		TEST(same) { EXPECT_TRUE(same_bytes(zeros, seen, 0x1001)); }
		TEST(inside) { EXPECT_TRUE(same_bytes(zeros, seen, 5000)); }
		TEST(last) { EXPECT_TRUE(same_bytes(zeros + 4990, seen + 4990, 10)); }
	END
	run 0 ./program -t same
	is err ""
	run 1 ./program -t inside
	has err '^# Bytes differ at offset 0x1001 \(3 of 5000, the last at 0x1387\):$'
	has err '^#   expected( 00){16}$'
	has err '^#   seen     ab 01( 00){14}$'
	run 1 ./program -t last
	has err '^#   seen     ff$'
}

test_no_assertion_hides_the_bytes_in_memcmp() {
	run 1 grep -rPzo --include='*.[ch]' '(EXPECT_EQ|ASSERT_EQ|_TRUE|_FALSE)\([^;]*\bmemcmp\(' \
		"$selftests" -l
}

run_tests
