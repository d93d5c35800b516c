#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe bench' with no module, GPU or root, and the table of 'make bench'.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

test_pattern_gives_three_ratios_with_their_spreads() {
	run 0 peerprobe bench pattern --size 1M --format json
	holds '.ratios | keys == ["check_vs_memcmp", "check_vs_read", "fill_vs_memset"]'
	# shellcheck disable=SC2016
	holds '. as $run | .ratios | to_entries | all(.value as $median | $run.spreads[.key] |
		0 < .min and .min <= $median and $median <= .max and .rounds == 15)'
	run 0 peerprobe bench --size 1M pattern
	has out '^check_vs_memcmp +([0-9]+\.[0-9]+ +){3}1\.50 '
}

test_progress_is_shown_if_the_report_goes_elsewhere() {
	run 0 peerprobe bench pattern --size 1M -o run.json
	has err '^peerprobe: at step 1, pattern$'
	has err '^check_vs_memcmp '
	run 0 peerprobe bench pattern --size 1M
	is err ""
	run 0 script -qec 'peerprobe bench pattern --size 1M -o run.json' /dev/null
	has out $'\r\033\\[K2 pattern\r'
	has out '^check_vs_memcmp '
}

test_mistakes_are_named() {
	refuses 'patern.*pattern, transfer' peerprobe bench patern
	refuses 'cannot measure 100 B; give a multiple of 4K' peerprobe bench pattern --size 100
	refuses 'cannot measure 1 TiB' peerprobe bench pattern --size 1T
}

test_table_takes_medians_and_marks_misses() {
	printf 'traced_vs_plain %s 100\n' 300 105 120 >rounds
	run 0 jq -nrR -f "$here/../bench/ratios.jq" rounds --argjson reports '[{"simulated": false,
		"ratios": {"a": 0.95}, "spreads": {"a": {"min": 0.5, "max": 1, "target": 0.9}}}]'
	has out '^a +0\.95 +0\.50 +1\.00 +>= 0\.9  host$'
	has out '^traced_vs_plain +1\.20 +1\.05 +3\.00 +<= 1\.1  simulated, missed$'
}

run_tests
