#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# doctor on whatever machine this is, which needs no GPU, Level Zero or module.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

# without_gpu COMMAND...: as on a machine that has none, whatever this one has.
without_gpu() {
	# shellcheck disable=SC2016
	unshare --mount --map-root-user sh -ec '
		for directory in /sys/bus/pci/devices /dev/dri; do
			[ ! -d $directory ] || mount -t tmpfs empty $directory
		done
		exec "$@"' sh "$@"
}

test_machine_without_a_gpu_is_told_no() {
	run 1 without_gpu peerprobe doctor -o doctor.json
	holds '.summary.answer == "no" and .machine.devices == [] and
		any(.results[]; .name == "gpu/discrete" and .verdict == "fail")' doctor.json
	run 1 peerprobe report doctor.json
	has out '^Peer-to-peer cannot work here'
}

test_status_follows_the_problems_and_a_saved_run_keeps_its_remedies() {
	local status=0
	peerprobe doctor -o doctor.json || status=$?
	holds "([.summary.failed, 1] | min) == $status" doctor.json
	holds '.results | length >= 8 and all(.verdict == "pass" or .remedy)' doctor.json
	run "$status" peerprobe doctor
	mv out live
	run "$status" peerprobe report doctor.json
	has out "^Peer-to-peer $(jq -r '{yes: "can", no: "cannot"}[.summary.answer] // "may"' doctor.json) work"
	cmp -b live out
}

test_unknown_devices_are_refused() {
	refuses "unknown GPU 'gpu99'" peerprobe doctor --device gpu99
	refuses "unknown peer 'mlx9_9'; choose .*a PCI address" peerprobe doctor --peer mlx9_9
}

run_tests
