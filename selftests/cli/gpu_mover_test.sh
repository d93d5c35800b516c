#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A second card as the mover.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_second_card
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

small=(--memory device/export --size 256K --offset 0)

test_named_card_moves_the_bytes() {
	run 0 peerprobe check --peer gpu1 --memory device --size 4K,1M --format json
	proves gpu table
	holds '.pairs == [{device: "gpu0", peer: "gpu1", can_access_peer: true, fabric: false,
		outcome: "reached"}]'
}

test_plain_check_as_nobody_passes_in_vram() {
	unload_module
	run 0 "${nobody[@]}" peerprobe check --format json
	proves gpu accounting
}

test_full_has_every_ordered_pair() {
	unload_module
	run 0 "${nobody[@]}" peerprobe check --full --memory device/export --size 4K -o run.json
	holds '[.pairs[] | [.device, .peer, .outcome]] | sort ==
		[["gpu0", "gpu1", "reached"], ["gpu1", "gpu0", "reached"]]' run.json
	has err '^gpu0 +- +yes, reached$'
	has err '^gpu1 +yes, reached +-$'
}

test_card_is_no_peer_of_itself() {
	run 4 peerprobe check --device gpu1 --peer gpu1 --format json
	holds '.results[0] | .kind == "peer-unavailable" and (.reason | test("no PCIe peer"))'
}

test_inspect_reads_by_the_other_card_only() {
	hold_buffer
	refuses "no PCIe peer" peerprobe inspect --pid "$PID" --fd "$FD" --offset 1 --peer gpu0
	unload_module
	refuses "no PCIe peer" peerprobe inspect --pid "$PID" --fd "$FD" --offset 1 --peer gpu0
	run 0 peerprobe inspect --pid "$PID" --fd "$FD" --offset 1 --length 3 --format json
	holds '.dmabuf.placement == "vram" and .at.engine == "gpu" and .at.bytes == "730f00"'
}

test_faults_are_caught_without_the_module() {
	local kind
	unload_module
	for kind in pages-misplaced system-memory-fallback; do
		inject $kind
		run 1 "${nobody[@]}" peerprobe check "${small[@]}" --format json
		fails_as $kind
		holds '.pairs[0] | .can_access_peer and .outcome == "failed"'
	done
}

test_bench_measures_the_card() {
	run 0 peerprobe bench transfer --peer gpu1 --size 64K --format json
	holds '[.transfers[] | select(.engine == "gpu" and .bytes_per_second > 0)] | length == 12'
}

run_tests
