#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# simgpu before a judge that nobody here wrote: the dma-buf tests that Intel runs on real xe.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/igt.sh
. "$here/lib/igt.sh"
require_lab '--gpus 2'
have_igt || skip_all "needs peerprobe-lab --package igt-gpu-tools-tests"

# passes PROGRAM LEAST: so many subtests pass, or more. IGT exits with 0 even if some skip.
passes() {
	local passed skipped failed
	run 0 "$igt/$1"
	read -r passed skipped failed < <(igt_count out)
	echo "$1: $passed passed, $skipped skipped, $failed failed"
	((passed >= $2 && !skipped && !failed)) || fail "$(grep -i subtest out)"
}

test_xe_prime_self_import() {
	passes xe_prime_self_import 8
}

# It reads and writes, between each kind of memory on one GPU and each on the other.
test_xe_peer2peer() {
	passes xe_peer2peer 8
}

run_tests
