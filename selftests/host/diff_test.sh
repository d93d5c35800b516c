#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe diff'.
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
		.|.true_offset = 0|1|left-pool
		.verdict = "fail"|.|0|fixed
		.verdict = "fail"|.verdict = "skip"|0|now-untried
		.verdict = "skip"|.|0|now-passes
		.verdict = "skip"|empty|0|removed
		empty|.|0|added
		.placement = "system"|.|0|changed
		.|.true_offset = 4096|0|changed
		.true_offset = 0|.|0|changed
	EOF
}

# by ENGINE WAY: the saved run's dynamic cases, as a NIC or a GPU would name them.
by() {
	edit check ".results |= map(select(.attach == \"dynamic\") | . + {engine: \"$1\", way: \"$2\",
		attach: null, peer: \"other\", name: (.name | sub(\"dynamic\"; \"$2\"))})"
}

test_change_from_the_cpu_to_a_device_is_no_regression() {
	local device
	edit check '.results[] += {engine: "cpu", peer_to_peer: false}' >cpu.json
	for device in "rdma exact" "gpu import"; do
		by "${device% *}" "${device#* }" >device.json
		run 0 peerprobe diff cpu.json device.json
		has out '^now-by-device  [1-9]'
		run 1 peerprobe diff device.json cpu.json
		has out '^REGRESSION  not-dma  [1-9]'

		jq '.results[0].verdict = "fail"' device.json >failed.json
		run 1 peerprobe diff cpu.json failed.json
		jq '.results[0] += {verdict: "skip", kind: "peer-unreachable"}' device.json >skipped.json
		run 1 peerprobe diff cpu.json skipped.json
		jq '.results[0].kind = "system-memory-fallback"' skipped.json >pinning.json
		run 0 peerprobe diff cpu.json pinning.json
		has out '^not-by-device '
		jq 'del(.results[0])' device.json >fewer.json
		run 1 peerprobe diff cpu.json fewer.json
		has out '^REGRESSION  not-run '
	done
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

# changes_are NAME=CHANGE...: in the JSON report of a diff.
changes_are() {
	jq -r '[.changes[] | "\(.name)=\(.change)"] | join(" ")' out >changes
	is changes "$*"
}

test_trace_that_proves_less_has_regressed() {
	local after status narrower changes
	edit trace-1 '.summary += {processes: 8, judged: 900, confirmed: 900, peer_to_peer: 9}' >a.json
	while IFS='|' read -r after status narrower changes; do
		jq ".summary += {$after}" a.json >b.json
		run "$narrower" peerprobe diff a.json b.json --common
		run "$status" peerprobe diff a.json b.json --format json
		changes_are "$changes"
	done <<-EOF
		peer_to_peer: 0|1|1|summary/peer_to_peer=less-proved
		peer_to_peer: 8|1|1|summary/peer_to_peer=less-proved
		confirmed: 899|1|1|summary/confirmed=less-proved
		judged: 10, confirmed: 10|1|0|summary/judged=less-seen summary/confirmed=less-seen
		judged: 890, confirmed: 890|0|0|summary/judged=changed summary/confirmed=changed
		judged: 890, confirmed: 890, undecided: 10|1|1|summary/judged=less-proved summary/confirmed=changed
		processes: 7|1|0|summary/processes=less-seen
		peer_to_peer: 900|0|0|summary/peer_to_peer=changed
	EOF
	edit trace-1 '.summary.judged = 900' >many.json
	run 1 peerprobe diff many.json "$saved/trace-1.json"
	has out '^      count: 900 -> 1$'
}

test_job_that_loses_a_rank_has_regressed() {
	local job=$saved/trace-merged.json
	edit trace-merged '.ranks[2].rank = 3' >other.json
	run 1 peerprobe diff "$job" other.json --format json
	changes_are rank/3=added rank/2=not-run
	run 0 peerprobe diff "$job" other.json --common
	edit trace-merged '.ranks[1].judged = 0' >blind.json
	run 1 peerprobe diff "$job" blind.json --format json
	changes_are rank/1=less-proved
	run 1 peerprobe diff "$job" "$saved/trace-0.json"
	has out '^  rank/2$'
	run 1 peerprobe report "$saved"/trace-{0,1}.json -o pair.json
	run 0 peerprobe diff "$saved/trace-0.json" pair.json

	edit trace-merged '.ranks[].rank = null' >three.json
	jq '.ranks |= .[:2]' three.json >two.json
	run 1 peerprobe diff three.json two.json --format json
	changes_are summary/traces=less-seen
}

test_other_reports_regress_without_a_new_failure() {
	local name after changes
	while IFS=';' read -r name after changes; do
		edit "$name" "$after" >b.json
		run 1 peerprobe diff "$saved/$name.json" b.json --format json
		changes_are "$changes"
	done <<-'EOF'
		inspect;.dmabuf.placement = "system";dmabuf/placement=left-vram
		doctor;.summary.answer = "unknown";summary/answer=not-yes
		bench;.transfers |= map(select(.engine == "cpu"));transfers/dma=not-run
		bench;.imports |= map(select(.attach != "pinned"));imports/pinned=not-run
		bench;.ratios.verified_vs_raw = 0.1 | .spreads.verified_vs_raw += {min: 0, max: 0.2};verified_vs_raw=slower
		trace-1;.complete = false;complete=incomplete
	EOF
	edit bench '.placement = "system"' >b.json
	run 1 peerprobe diff "$saved/bench.json" b.json
	has out '^REGRESSION  left-vram'
	run 1 peerprobe diff "$saved"/inspect{,-finding}.json
}

test_comparison_of_nothing_is_status_4() {
	edit check '.results[].name += "@other"' >other.json
	run 4 peerprobe diff "$saved/check.json" other.json -o diff.json
	run 4 peerprobe report diff.json
	has out 'the runs have no case in common'
	run 4 peerprobe diff "$saved/check-skipped.json" other.json
	run 4 peerprobe diff "$saved"/check-skipped.json{,}
	has out 'the second run skipped every case that both have'
}

test_incomplete_run_is_no_pass_on_either_side() {
	local lost='{name: "lost", verdict: "fail", kind: "source-failed", size: 0}'
	edit check ".complete = false | .results = [$lost]" >at-once.json
	run 1 peerprobe diff --common "$saved/check.json" at-once.json --format json
	changes_are complete=incomplete lost=new-failure
	edit check ".complete = false | .results = .results[:2] + [$lost]" >later.json
	run 1 peerprobe diff later.json later.json
	run 4 peerprobe diff later.json "$saved/check.json" --format ktap
	has out '^ok 1 compared # SKIP the first run is incomplete$'
	run 1 peerprobe diff later.json "$saved/check-misplaced.json"
}

test_result_about_the_whole_run_is_compared_but_is_no_shared_case() {
	edit check '.results += [{name: "gpu", verdict: "fail", size: 0}]' >a.json
	run 1 peerprobe diff --common "$saved/check.json" a.json --format json
	changes_are gpu=new-failure
	jq '.results[:-1][].name += "@other"' a.json >b.json
	run 4 peerprobe diff --common a.json b.json
	run 4 peerprobe diff a.json b.json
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
	hostile check-misplaced | jq '.results[2].name = "device/pooled/64K/static/+0/read"' >evil.json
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

run_tests
