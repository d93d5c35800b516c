#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every injected fault is caught and named, and health raises no alarm. Needs --vram 8G.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

test_healthy_buffer_moves_and_is_followed_or_stays_pinned() {
	run 0 peerprobe check --memory xe/movable --format json
	holds '[.results[] | select(.name | test("move/|unmap")) | [.name, .verdict]] == [
		["xe/movable/2M/dynamic/move/read", "pass"], ["xe/movable/2M/dynamic/unmap", "pass"],
		["xe/movable/2M/pinned/move/read", "pass"], ["xe/movable/2M/pinned/unmap", "pass"]]'
}

test_pages_swapped_under_a_whole_allocation_are_not_taken_for_a_wrong_offset() {
	local switches=/sys/kernel/debug/simfault
	trap 'echo none >/sys/kernel/debug/simfault/kind' EXIT
	echo 0x1000 >$switches/offset
	echo pages-misplaced >$switches/kind
	run 1 peerprobe check --memory device/pooled --size 4K --offset 0 --format json
	holds '.results[0].kind == "pages-misplaced"'
}

test_scorecard_is_full() {
	run 0 "$here/lib/scorecard.sh"
	cat out
	[ "$(awk '$2 > 0 && $2 == $3 && $2 == $4 && $5 == 0' out | wc -l)" = 18 ]
}

run_tests
