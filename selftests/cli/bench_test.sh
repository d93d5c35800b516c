#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What 'peerprobe bench' measures and says, in the default lab. How fast is no test's business.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

nic=$(lspci -Dd 1af4:1044 | cut -d ' ' -f 1)
faults=/sys/kernel/debug/simfault

test_everything_is_measured_and_called_simulated() {
	run 0 peerprobe bench --size 256K -o run.json
	holds '.simulated and .placement == "vram" and .complete' run.json
	holds '.ratios | keys == ["check_vs_memcmp", "check_vs_read", "fill_vs_memset",
		"verified_vs_raw", "whole_check_vs_raw"] and all(. > 0)' run.json
	holds '[.transfers[] | select(.bytes_per_second > 0 and .latency_ns > 0)] |
		group_by([.engine, .direction]) | length == 4 and
		all(map(.size) == [64, 256, 1024, 4096, 16384, 65536, 262144])' run.json
	holds '[.imports[] | [.size, .attach, .pin_ns > 0, .attach_ns * .map_ns * .unmap_ns > 0]] == [
		[65536, "dynamic", false, true], [65536, "pinned", true, true],
		[262144, "dynamic", false, true], [262144, "pinned", true, true]]' run.json
	run 0 peerprobe report run.json
	has out '^Peer write .*\(simulated\)$'
	has out '^DMA (overtakes|does not overtake) the CPU'
	has out '^note .*needs the kernel.s dmatest'
	has out '^note  no static import'
}

test_peer_without_a_channel_has_the_cpu_path_alone() {
	run 0 peerprobe bench transfer --size 64K --peer "$nic" --memory udmabuf --format json
	holds '.ratios == {} and .memory == "udmabuf" and .crossover.read == null and
		(.transfers | length == 12 and all(.engine == "cpu"))'
}

test_wrong_bytes_are_a_failure_and_get_no_figure() {
	trap 'echo none >$faults/kind' EXIT
	echo data-corrupt >$faults/kind
	run 1 peerprobe bench transfer --size 4M --format json
	holds '.ratios == {} and .transfers == null and (.notes[0] | test("^data-corrupt: "))'
}

test_memory_that_no_peer_reaches_is_a_skip() {
	run 4 peerprobe bench import --size 64K --memory shared
	has out 'no peer was measured: shared memory has no dma-buf'
	refuses 'nosuch' peerprobe bench transfer --size 64K --peer nosuch
}

run_tests
