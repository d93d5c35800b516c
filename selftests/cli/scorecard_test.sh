#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every injected fault is caught and named, and health raises no alarm. Needs --vram 8G.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

test_scorecard_is_full() {
	run 0 "$here/lib/scorecard.sh"
	cat out
	[ "$(awk '$2 > 0 && $2 == $3 && $2 == $4 && $5 == 0' out | wc -l)" = 19 ]
}

run_tests
