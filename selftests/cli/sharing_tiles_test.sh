#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A card with two tiles, in each hierarchy.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab '--gpu max'

check=(peerprobe check --memory device/export --size 3M --attach dynamic --format json)

test_flat_and_combined_list_the_tiles() {
	for hierarchy in FLAT COMBINED; do
		ZE_FLAT_DEVICE_HIERARCHY=$hierarchy run 0 "${check[@]}" --full
		holds '[.results[] | select(.peer_to_peer) | .device] | unique == ["gpu0.0", "gpu0.1"]'
		holds 'all(.results[]; .part == null)'
	done
}

test_composite_allocation_is_verified_in_each_part() {
	ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE run 0 "${check[@]}" --offset 0
	holds '.machine.candidates.devices == ["gpu0", "gpu0.0", "gpu0.1"]'
	holds '[.results[] | select(.peer_to_peer) | [.part, .direction, .offset, .true_offset, .length]] ==
		[[0, "read", 0, 0, 1572864], [0, "write", 0, 0, 1572864],
		 [1, "read", 1572864, 0, 1572864], [1, "write", 1572864, 0, 1572864]]'
}

test_composite_cards_tile_can_be_named_or_masked() {
	local on_second_tile='all(.results[]; .device == "gpu0.1" and .part == null and
		.verdict == "pass" and .peer_to_peer != (.name | endswith("/mmap")))'
	export ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE
	run 0 "${check[@]}" --device gpu0.1
	holds "$on_second_tile"
	ZE_AFFINITY_MASK=0.1 run 0 "${check[@]}"
	holds "$on_second_tile"
}

test_other_tile_is_no_pcie_peer() {
	ZE_FLAT_DEVICE_HIERARCHY=FLAT run 4 peerprobe check --device gpu0.0 --peer gpu0.1
	has out 'gpu0.1 is a tile of the card whose memory is tested'
}

test_ipc_of_both_tiles_is_a_skip() {
	ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE run 4 peerprobe check --memory ipc/interior --size 3M
	has out '^skip .*one tile of several'
}

run_tests
