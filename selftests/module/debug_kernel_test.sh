#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run last: the kernel's checkers are still on, and have nothing to say about the tests before.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab '--kernel debug'

debugfs=/sys/kernel/debug

test_no_memory_is_leaked() {
	# kmemleak reports what is 5 s old, and has been found unchanged by two scans.
	echo scan >$debugfs/kmemleak
	sleep 5
	echo scan >$debugfs/kmemleak
	is $debugfs/kmemleak ""
}

test_lockdep_has_not_given_up() {
	has /proc/lockdep_stats 'debug_locks: +1'
}

test_dma_api_saw_no_misuse() {
	is $debugfs/dma-api/disabled N
	is $debugfs/dma-api/error_count 0
}

test_no_buffer_or_streaming_mapping_is_left() {
	has $debugfs/dma_buf/bufinfo '^Total 0 objects'
	grep -v -e ' coherent ' -e '^virtio' $debugfs/dma-api/dump >left || true
	is left ""
}

test_only_our_modules_taint_the_kernel() {
	# Out of tree, and test. KASAN, a warning or a soft lockup would each add a bit.
	is /proc/sys/kernel/tainted $((1 << 12 | 1 << 18))
}

run_tests
