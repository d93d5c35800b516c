#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What check makes of a few injected faults. scorecard_test.sh has them all.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

switches=/sys/kernel/debug/simfault

# inject KIND OFFSET: until this case ends.
inject() {
	trap 'echo none >$switches/kind; echo 0x21000 >$switches/offset' EXIT
	echo "$2" >$switches/offset
	echo "$1" >$switches/kind
}

test_healthy_buffer_moves_and_is_followed_or_stays_pinned() {
	run 0 peerprobe check --memory xe/movable --format json
	holds '[.results[] | select(.name | test("move/|unmap")) | [.name, .verdict]] == [
		["xe/movable/2M/dynamic/move/read", "pass"], ["xe/movable/2M/dynamic/unmap", "pass"],
		["xe/movable/2M/pinned/move/read", "pass"], ["xe/movable/2M/pinned/unmap", "pass"]]'
}

test_pages_swapped_under_a_whole_allocation_are_not_taken_for_a_wrong_offset() {
	inject pages-misplaced 0x1000
	run 1 peerprobe check --memory device/pooled --size 4K --offset 0 --format json
	holds '.results[0].kind == "pages-misplaced"'
}

test_faults_of_the_table_and_the_data_are_named_and_placed() {
	local kind
	for kind in table-short segment-unmapped data-corrupt write-lost; do
		inject $kind 0x5000
		run 1 peerprobe check --memory device/export --size 64K --offset 0 --attach dynamic \
			--format json
		holds "[.results[] | select(.verdict == \"fail\") | [.kind, .place.offset]] ==
			[[\"$kind\", 20480]]"
	done
}

# The runtime itself decides what is compressed, so this shows that the remedies work.
test_compression_is_named_and_both_remedies_help() {
	local fault small=(--memory device --size 4K --attach dynamic --format json)
	for fault in memory-compressed export-stays-compressed; do
		inject $fault 0
		run 1 peerprobe check "${small[@]}"
		holds '[.results[] | select(.verdict != "pass") | [.name, .kind]] ==
			[["device/pooled/4K/dynamic/fill/read", "memory-compressed"]]'
	done
	run 0 env NEOReadDebugKeys=1 RenderCompressedBuffersEnabled=0 peerprobe check "${small[@]}"
}

test_move_that_is_kept_secret_is_named() {
	inject move-not-notified 0
	run 1 peerprobe check --memory xe/movable --attach dynamic --format json
	holds '[.results[] | select(.verdict == "fail") | .kind] == ["move-not-notified"]'
}

run_tests
