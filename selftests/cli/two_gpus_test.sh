#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The runtime pools nothing while it sees two GPUs.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab '--gpus 2'

test_pool_offsets_are_tested_with_the_gpu_alone() {
	run 0 peerprobe check --device gpu1 --memory device --size 4K,3M --attach dynamic -o run.json
	holds '[.results[] | select(.isolated)] | .[-1].name == "device/pooled/4K/mmap@alone" and
		(.[:-1] | length == 9 and all(.[]; .peer_to_peer and .device == "gpu1" and
		.true_offset > .offset and (.name | endswith("@alone"))))' run.json
	holds 'all(.results[]; .verdict == "pass")' run.json
	has err '^device/pooled +4 KiB +64 KiB +0x0 +9 ok vram'
	has err '^device/pooled, alone +4 KiB +2 MiB +0x1000 +9 ok vram'
	has err '^note  pool offsets went untested while the runtime saw several GPUs'
}

test_pools_that_stay_off_are_said_to_be_untested() {
	run 0 env NEOReadDebugKeys=1 EnableDeviceUsmAllocationPool=0 \
		peerprobe check --memory device/pooled --size 4K --attach dynamic
	has out '^skip +1: pool offsets went untested'
}

run_tests
