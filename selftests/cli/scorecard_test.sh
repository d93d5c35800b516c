#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every injected fault is caught and named, and health raises no alarm.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/igt.sh
. "$here/lib/igt.sh"
require_lab '--vram 8G' --nic '--gpus 2'

# One run serves both cases.
card=$(mktemp)

test_scorecard_is_full() {
	run 0 "$here/lib/scorecard.sh"
	tee "$card" <out
	has out '^trials/caught/named +dma +rdma +gpu +cpu( +igt)?$'
	has out '^false alarms +0 +0 +0 +0( +0)?$'
	# How many faults are full in each column.
	awk '{ for (i = 2; i <= NF; i++) full[i] += split($i, n, "/") == 3 && n[1] > 0 &&
		n[1] == n[2] && n[1] == n[3] } END { print full[2], full[3], full[4], full[5] }' out >full
	is full "22 18 14 19"
}

test_the_manual_has_what_igt_does() {
	have_igt || skip "needs peerprobe-lab --package igt-gpu-tools-tests"
	[ -s "$card" ] || "$here/lib/scorecard.sh" >"$card"
	has "$card" '^healthy cases passed( +[0-9]+){4} +8$'
	awk 'function word(cell) { return cell == "-" ? "n/a" : cell ~ /^[0-9]/ ? "named" : cell }
		$2 ~ /^[0-9]+\// { print $1, word($2), word($4), word($6) }' "$card" | sort >measured
	sed -n '/^Beside IGT$/,/^Choosing a fault/p' "$here/clients/fault-injection.rst" |
		awk '$2 == "named" { gsub(/`/, ""); print $1, $2, $3, $4 }' | sort >documented
	diff documented measured
}

run_tests
