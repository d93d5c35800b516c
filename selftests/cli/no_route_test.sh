#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where the kernel allows no route, no mover raises an alarm or passes in VRAM.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_lab '--topology split' --nic '--gpus 2'

# skips_vram PEER PREFIX...
skips_vram() {
	run 0 "${@:2}" peerprobe check --peer "$1" --memory device,host/export,xe/movable --size 4K \
		--format json
	holds '.summary | .passed > 0 and .peer_to_peer == 0'
	holds '[.results[] | select(.memory == "device" and .size) | [.verdict, .kind]] | unique ==
		[["skip", "peer-unreachable"]]'
}

test_with_the_module() {
	skips_vram rxe0
	skips_vram gpu1
}

test_as_nobody() {
	unload_module
	skips_vram rxe0 "${nobody[@]}"
	skips_vram gpu1 "${nobody[@]}"
}

run_tests
