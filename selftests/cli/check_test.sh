#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The whole default check, on whatever machine this is.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"

type peerprobe jq >/dev/null 2>&1 || skip_all "needs peerprobe and jq on PATH"
report=$(mktemp)
trap 'rm -f "$report"' EXIT
message=$(peerprobe check --format json 2>&1 >"$report")
case $? in
2) skip_all "$message" ;;
4) skip_all "$(jq -r '.results[0].reason' "$report")" ;;
esac
! in_lab || cp "$report" /tmp/default-check.json # so that release_test.sh need not repeat it

test_nothing_fails() {
	jq -r '.results[] | select(.verdict == "fail") | "\(.name): \(.kind): \(.reason)"' "$report"
	holds '.complete and .summary.failed == 0 and .summary.passed > 0' "$report"
}

test_a_peer_reads_and_writes_vram() {
	if ! in_lab && [ "$(jq .summary.peer_to_peer "$report")" = 0 ]; then
		skip "no DMA engine reached VRAM here; 'peerprobe doctor' says why"
	fi
	holds '[.results[] | select(.peer_to_peer and .memory == "device") | .direction] |
		contains(["read", "write"])' "$report"
	holds '.summary.peer_to_peer == ([.results[] | select(.peer_to_peer)] | length)' "$report"
}

# At offset 0, a forgotten pool offset would go unnoticed.
test_pooled_rows_have_an_offset_or_say_that_they_lack_one() {
	holds 'any(.results[]; .name | test("/offsets")) or any(.results[]; .isolated) or
		all(.results[] | select(.style == "pooled" and .size <= 1048576 and .true_offset);
			.true_offset > .offset)' "$report"
}

test_results_follow_the_contract() {
	holds '.format == 1 and
		(.machine | has("kernel", "runtime", "devices", "iommu", "simulated")) and
		all(.results[]; has("name", "verdict", "kind", "reason", "memory", "size", "attach",
			"engine", "placement", "dmabuf_size", "true_offset")) and
		([.results[].name] | length == (unique | length))' "$report"
}

test_only_dma_in_vram_counts_as_peer_to_peer() {
	holds 'all(.results[]; .peer_to_peer ==
		(.verdict == "pass" and .engine == "dma" and .placement == "vram"))' "$report"
}

test_passes_are_proved_by_content_and_skips_explained() {
	holds 'all(.results[] | select(.verdict == "pass");
		(.offset_evidence == "content") == (.data == "pattern") and
		.true_offset + .length <= .dmabuf_size)' "$report"
	holds 'all(.results[] | select(.verdict == "skip"); .reason and .remedy)' "$report"
}

run_tests
