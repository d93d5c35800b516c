#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An ordinary user's check, with a NIC and with no module.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic

test_plain_check_finds_the_nic_and_passes_in_vram() {
	unload_module
	run 0 "${nobody[@]}" peerprobe check --memory device --size 4K --format json
	proves rdma accounting
	holds '.machine.peers | map([.name, .engine, .witness]) == [["rxe0", "rdma", "accounting"]]'
}

test_wrong_pages_and_a_fallback_are_caught() {
	local kind
	unload_module
	for kind in pages-misplaced system-memory-fallback; do
		inject $kind
		run 1 "${nobody[@]}" peerprobe check --memory device/export --size 256K --offset 0 --format json
		fails_as $kind
	done
	holds '.summary.peer_to_peer == 0'
}

run_tests
