#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every injected fault is caught and named, and health raises no alarm.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab '--vram 8G' --nic '--gpus 2'

test_scorecard_is_full() {
	run 0 "$here/lib/scorecard.sh"
	cat out
	has out '^trials/caught/named +dma +rdma +gpu +cpu$'
	has out '^false alarms +0 +0 +0 +0$'
	# How many kinds are full in each column.
	awk '{ for (i = 2; i <= NF; i++) full[i] += split($i, n, "/") == 3 && n[1] > 0 &&
		n[1] == n[2] && n[1] == n[3] } END { print full[2], full[3], full[4], full[5] }' out >full
	is full "19 15 12 16"
}

run_tests
