#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe diff', and the manual's LAVA recipe.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"

test_injected_fault_is_a_regression_and_its_repair_is_none() {
	run 1 peerprobe diff "$saved/check.json" "$saved/check-misplaced.json"
	has out '^REGRESSION  new-failure  1: '
	has out '^      kind: none -> pages-misplaced$'
	has out '^cases in both runs: 12; regressions: 2; other changes: 0$'
	run 0 peerprobe diff "$saved/check-misplaced.json" "$saved/check.json"
	has out '^fixed  1: '
	run 0 peerprobe diff "$saved"/check-misplaced.json{,}
}

test_what_differs_between_any_two_runs_is_no_change() {
	edit check '.date = "later" | .results |= (reverse | map(.pointer = "0x1" | .segments = 9))' >b.json
	run 0 peerprobe diff "$saved/check.json" b.json --format json
	holds '.changes == [] and .environment == [] and .summary.compared == 12'
}

test_each_change_is_named_and_judged() {
	local before after status change
	while IFS='|' read -r before after status change; do
		edit check ".results[0] |= ($before)" >a.json
		edit check ".results[0] |= ($after)" >b.json
		run "$status" peerprobe diff a.json b.json --format json
		holds "[.changes[] | [.name, .change]] == [[\"device/pooled/64K/dynamic/+0/read\", \"$change\"]]"
	done <<-'EOF'
		.|.verdict = "fail"|1|new-failure
		.verdict = "skip"|.verdict = "fail"|1|new-failure
		empty|.verdict = "fail"|1|new-failure
		.verdict = "fail"|. + {verdict: "fail", kind: "data-stale"}|1|other-fault
		.|.verdict = "skip"|1|now-skipped
		.|empty|1|not-run
		.|.placement = "system"|1|left-vram
		.|.peer_to_peer = false|1|not-dma
		.verdict = "fail"|.|0|fixed
		.verdict = "fail"|.verdict = "skip"|0|now-untried
		.verdict = "skip"|.|0|now-passes
		.verdict = "skip"|empty|0|removed
		empty|.|0|added
		.placement = "system"|.|0|changed
		.|.true_offset = 0|0|changed
	EOF
}

test_offsets_and_environment_are_shown() {
	edit check '.results[0].true_offset = 8192 | .machine.kernel = "8.0" | .machine.new = 1 |
		.machine.devices[0].bar_size = 268435456 | .machine.peers[0].distance = null' >b.json
	run 0 peerprobe diff "$saved/check.json" b.json
	has out '^      true_offset: 0x10000 -> 0x2000$'
	has out '^  kernel: 7\..* -> 8\.0$'
	has out '^  new: none -> 1$'
	has out '^  devices\.gpu0\.bar_size: .* GiB -> 256 MiB$'
	has out '^  peers\.dma0chan0\.distance: 4 -> none$'
}

test_common_forgives_missing_cases_only() {
	edit check '.results |= .[:2]' >narrow.json
	run 1 peerprobe diff "$saved/check.json" narrow.json
	run 0 peerprobe diff "$saved/check.json" narrow.json --common
	run 1 peerprobe diff --common narrow.json "$saved/check-misplaced.json"
	run 1 peerprobe diff --common "$saved/check.json" "$saved/check-stopped.json"
	has out '^REGRESSION  incomplete'
	edit check '.results[].name += "@other"' >other.json
	run 4 peerprobe diff --common narrow.json other.json
}

test_traces_differ_by_their_kinds_of_finding() {
	run 1 peerprobe diff "$saved"/trace-{1,0}.json
	has out '^  pool-offset-missing/ibv_reg_dmabuf_mr$'
	run 0 peerprobe diff "$saved"/trace-{0,1}.json
	edit trace-0 '.findings += .findings' >more.json
	run 0 peerprobe diff "$saved/trace-0.json" more.json
	edit trace-1 '.summary.judged = 0' >blind.json
	run 1 peerprobe diff "$saved/trace-0.json" blind.json
}

test_ratio_regresses_only_beyond_its_spread() {
	edit bench '.ratios.check_vs_memcmp = 1.2 | .spreads.check_vs_memcmp.min = 1' >noisy.json
	run 0 peerprobe diff "$saved/bench.json" noisy.json
	has out '^noise  1: '
	jq '.spreads.check_vs_memcmp.max = 1.4' noisy.json >slow.json
	run 1 peerprobe diff "$saved/bench.json" slow.json
	has out '^      ratio: 5\.31 -> 1\.2$'
}

test_comparison_is_a_report_too() {
	hostile check-misplaced >evil.json
	run 1 peerprobe diff "$saved/check.json" evil.json -o diff.json
	run 1 peerprobe report diff.json
	has out '^REGRESSION  not-run  8: '
	lacks out $'\033|^ok'
}

test_mistakes_are_no_regression() {
	refuses 'give two saved runs, not 1' peerprobe diff "$saved/check.json"
	refuses 'report of check, and .* of trace' peerprobe diff "$saved"/{check,trace-0}.json
	refuses 'truncated' peerprobe diff "$saved/check.json" <(head -c 999 "$saved/check.json")
}

# lava RUN BASELINE: the definition's steps, with a saved RUN for the check and stubs for LAVA.
lava() {
	{
		echo "BASELINE=$2"
		echo 'peerprobe() { if [ $1 = check ]; then cp "$run" "$3"; else command peerprobe "$@"; fi; }'
		sed -n '/^    steps:/,/^$/ s/^      [- ] //p' "$here/../../Documentation/reports.rst" |
			grep -vx '|'
	} >steps.sh
	printf '%s\n' '#!/bin/sh' 'if [ "$2" != --shell ]; then echo "$1 $3"' \
		'elif name=$1; shift 2; "$@" >&2; then echo "$name pass"; else echo "$name fail"; fi' \
		>lava-test-case
	chmod +x lava-test-case
	run=$saved/$1.json PATH=$PWD:$PATH sh -e steps.sh >cases 2>log
}

test_lava_gets_each_verdict_and_the_comparison() {
	lava check-misplaced "$saved/check.json"
	cut -d ' ' -f 2 cases | sort | uniq -c | xargs >counts
	is counts '2 fail 7 pass 5 skip'
	has cases '^device_export_64K_dynamic__0_read fail$'
	has cases '^no-regression fail$'
	lava check ""
	lacks cases 'fail|no-regression'
	lava missing ""
	is cases 'report-written fail'
}

run_tests
