#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What check says when the machine is at fault: a device goes, a limit is low, a GPU is not opened.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

libraries=/usr/lib/x86_64-linux-gnu
gpu=$(basename /sys/bus/pci/drivers/simgpu/0000:*)
engine=$(basename "$(realpath /sys/class/dma/dma0chan0/device)")

# start OPTION...: a long check in the background, as $check, once its first case has ended.
start() {
	peerprobe check --size 4K..256K:4K "$@" -o run.json 2>err &
	check=$!
	until grep -qs 'at step' err; do
		kill -0 $check || fail "$(<err)"
		sleep 0.1
	done
	read -r runner _ <"/proc/$check/task/$check/children" || [ -n "$runner" ]
}

# ends_with KIND: as its one failure, in a report that has what went before.
ends_with() {
	run 1 wait "$check"
	holds "(.complete | not) and .summary.failed == 1 and .summary.passed > 0 and
		.results[-1].kind == \"$1\" and all(.results[]; .kind != \"resource-exhausted\")" run.json
	run 1 peerprobe report run.json
	has out "^FAIL  $1"
}

# As udev would. The runtime goes by this link, and the GPU may come back with another number.
link_render_node() {
	ln -sf "../$(basename "/sys/bus/pci/devices/$gpu"/drm/renderD*)" "/dev/dri/by-path/pci-$gpu-render"
}

# rebind DRIVER ADDRESS
rebind() {
	echo "$2" >"/sys/bus/pci/drivers/$1/unbind"
	echo "$2" >"/sys/bus/pci/drivers/$1/bind"
	link_render_node
}

test_gpu_that_is_unbound_is_one_failure() {
	local memory
	# The runtime meets the loss in different ways, and the CPU dies of it.
	for memory in device host xe/movable; do
		start --memory $memory
		rebind simgpu "$gpu"
		ends_with gpu-lost
	done
}

test_gpu_that_goes_while_the_runtime_hangs_is_reported_all_the_same() {
	start
	kill -STOP "$runner"
	rebind simgpu "$gpu"
	ends_with gpu-lost
}

test_engine_that_is_unbound_is_one_failure() {
	start
	rebind simdma "$engine"
	ends_with peer-lost
}

test_engine_that_stalls_is_one_failure() {
	local stall=/sys/kernel/debug/simdma/stall
	trap 'rebind simdma "$engine"; echo 0 >/sys/kernel/debug/simdma/stall' EXIT
	echo "peerprobe-lab: expect dma0chan0 is quarantined" >/dev/kmsg
	start
	echo 1 >$stall
	ends_with peer-lost
	has out 'has hung'
}

test_crash_loses_no_result() {
	start
	kill -SEGV "$runner"
	ends_with crashed
	has out 'died of SIGSEGV'
	lacks out 'ulimit'
}

# dies_of SIGNAL REGEX
dies_of() {
	start
	kill -"$1" "$runner"
	ends_with crashed
	has out "$2"
	rm err
}

test_crash_names_the_resource_that_may_have_run_out() {
	dies_of KILL 'if memory ran out'
	ulimit -v $((64 << 20))
	dies_of ABRT "raise 'ulimit -v'"
	ulimit -n 60
	dies_of ABRT "raise 'ulimit -n'"
}

test_stop_signal_ends_the_run_without_a_failure() {
	start
	kill -TERM $check
	run 143 wait $check
	holds '(.complete | not) and .summary.failed == 0 and .summary.passed > 0' run.json
	[ ! -e "/proc/$runner" ]
}

test_runner_does_not_outlive_the_command() {
	start
	kill -KILL $check
	run 137 wait $check
	timeout 10 sh -c "while grep -qs '^State:.[^Z]' /proc/$runner/status; do sleep 0.1; done"
}

test_too_few_fds_are_named_and_blame_no_driver() {
	local limit
	# As the limit grows, it stops the set-up, then the first case, and then a later one.
	for limit in 6 7 8 9; do
		prlimit --nofile=$limit peerprobe check --size 4K >out 2>&1 && fail "$limit: $(<out)"
		has out "raise 'ulimit -n'"
		! grep '^FAIL' out | grep -v gpu-unavailable || fail "$limit blames a driver"
	done
}

test_too_little_vram_is_named_and_is_no_fallback() {
	run 4 peerprobe check --memory xe/movable --size 20G --format json
	holds 'all(.results[]; .kind == "resource-exhausted" and (.reason | test("not enough VRAM")))'
}

test_gpu_that_a_limit_keeps_closed_fails_the_run() {
	run 1 prlimit --as=$((60 << 20)) peerprobe check --size 4K --format json
	holds '[.results[] | select(.verdict == "fail")] | length == 1 and
		(.[0] | .kind == "gpu-unavailable" and (.reason | test("ulimit -v")))'
	run 0 prlimit --as=$((60 << 20)) peerprobe check --size 4K --memory udmabuf
}

test_check_that_needs_a_missing_runtime_is_one_skip() {
	run 4 hidden /dev/dri peerprobe check --memory device
	has out '^skipped: there is no GPU .*; load xe'
	run 4 hidden $libraries/libze_intel_gpu.so.1 peerprobe check --memory device
	has out '^skipped: Level Zero has no driver .*install libze-intel-gpu1$'
	run 4 hidden $libraries/libze_loader.so.1 peerprobe check --memory device --format json
	holds '.results | length == 1 and (.[0].reason | test("no Level Zero loader.*install libze1"))'
}

test_without_the_runtime_xe_still_gives_vram_but_the_run_fails() {
	run 1 hidden $libraries/libze_loader.so.1 peerprobe check --size 4K --format json
	holds '.results[0] | .name == "gpu" and .kind == "gpu-unavailable"'
	holds '.summary.failed == 1 and .complete'
	holds '[.results[] | select(.peer_to_peer) | .memory + "/" + .style] | unique ==
		["xe/movable", "xe/vram"]'
}

test_without_a_gpu_the_other_exporters_run() {
	trap 'echo "$gpu" >/sys/bus/pci/drivers/simgpu/bind; link_render_node' EXIT
	echo "$gpu" >/sys/bus/pci/drivers/simgpu/unbind
	run 0 peerprobe check --size 4K
	has out '^udmabuf/small +4 KiB +4 KiB +0x0 +4 ok system'
	has out '^skip +1: there is no GPU'
	has out '^No peer-to-peer: Level Zero has no GPU'
}

run_tests
