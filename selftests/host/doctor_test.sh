#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# doctor on whatever machine this is, which needs no GPU, Level Zero or module.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

test_status_follows_the_problems_and_a_saved_run_keeps_its_remedies() {
	local status=0
	peerprobe doctor -o doctor.json || status=$?
	holds "([.summary.failed, 1] | min) == $status" doctor.json
	holds '.results | length >= 8 and all(.verdict == "pass" or .remedy)' doctor.json
	run "$status" peerprobe doctor
	mv out live
	peerprobe report doctor.json >saved || true
	has saved '^Peer-to-peer (can|cannot|may) work here'
	cmp live saved
}

test_unknown_devices_are_refused() {
	refuses "unknown GPU 'gpu99'" peerprobe doctor --device gpu99
	refuses "unknown peer 'mlx9_9'; choose .*a PCI address" peerprobe doctor --peer mlx9_9
}

run_tests
