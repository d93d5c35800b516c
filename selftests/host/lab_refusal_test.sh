#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab says why its GPU refused a program's work, which Level Zero's error does not.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

test_compute_kernel_is_explained_once_without_strict() {
	# With /dev/kmsg hidden, the program cannot announce its refusals.
	run 0 peerprobe-lab --timeout 120 -- sh -c 'echo "<4>another warning" >/dev/kmsg
		mount --bind /dev/null /dev/kmsg && exec "$0" -t wider_fill_is_refused' \
		/run/peerprobe-lab/prefix/kselftest/peerprobe/simgpu_api_test
	grep -c '^kernel: simgpu .* COMPUTE_WALKER .* not simulated' err >refusals || true
	is refusals 3
	grep -c '^peerprobe-lab: .* cannot run compute kernels.* NodeOrdinal=1' err >causes || true
	is causes 1
	lacks err 'another warning'
}

run_tests
