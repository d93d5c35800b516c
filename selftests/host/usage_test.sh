#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Mistakes on the command line, which are refused before any device is touched.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

test_peerprobe_names_the_mistake_and_the_valid_values() {
	refuses "unknown command 'chek'; choose from: check" peerprobe chek
	refuses "unknown option '--sise'" peerprobe check --sise 4K
	refuses "--size needs a value" peerprobe check --size
	refuses "--size: '4Q' is not a size" peerprobe check --size 4K,4Q
	refuses "--size: '0' is out of range" peerprobe check --size 0
	refuses "--offset: 'end' .* or 'last'" peerprobe check --offset end
	refuses "unknown memory 'vram'; choose from: device, host" peerprobe check --memory vram
	refuses "--attach: .*'pin'.*dynamic, pinned, static" peerprobe check --attach pin
	refuses "--format: .*'xml'.*text, json, ktap, junit" peerprobe check --format xml
	refuses "unexpected argument 'device'" peerprobe check device
	refuses "cannot write missing/run.json" peerprobe check -o missing/run.json
	refuses "offset 4096 is past the end" peerprobe check --size 4K --offset 4K
}

test_lab_names_the_mistake_and_the_valid_values() {
	refuses "--gpu: .*'b580'.*arc, max" peerprobe-lab --gpu b580
	refuses "--gpus: '9' is not a number from 1 to 4" peerprobe-lab --gpus 9
	refuses "--vram: '3G' cannot be a BAR" peerprobe-lab --vram 3G
	refuses "--rw: 'missing' is not a directory" peerprobe-lab --rw missing
	refuses "--rw: /usr would hide" peerprobe-lab --rw /usr
}

test_help_goes_to_standard_output() {
	run 0 peerprobe check --help
	has out '^Usage: peerprobe check'
	run 0 peerprobe-lab --help
	has out '^Usage: peerprobe-lab'
}

run_tests
