#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe check' with the NIC as the mover, through the real libibverbs.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic

small=(--memory device/export --size 4K --offset 0)

# unavailable CAUSE REMEDY PREFIX...: with that prefix, a check by the NIC is one skip.
unavailable() {
	run 4 "${@:3}" peerprobe check --peer rxe0 --format json
	holds ".results | length == 1 and (.[0] | .kind == \"peer-unavailable\" and
		(.reason | test(\"$1\")) and (.remedy | test(\"$2\")))"
}

test_named_nic_registers_in_every_way() {
	run 0 peerprobe check --peer rxe0 --size 4K,1M --format json
	proves rdma table
	holds '[.results[] | select(.peer_to_peer).way] | unique ==
		["exact", "exact-local", "exact-zero", "pages", "pages-zero", "pool", "pool-zero"]'
	holds '.results[] | select(.name == "device/pooled/4K/pool/+1021/write") | .attach == null and
		.table_attach == "dynamic" and .registration.offset == 0 and .registration.length == 2097152'
	holds 'any(.notes[]; test("table of rxe0 is not its own"))'
}

test_plain_check_as_nobody_passes_in_vram() {
	unload_module
	run 0 "${nobody[@]}" peerprobe check --format json
	proves rdma accounting
}

test_nobody_needs_no_access_to_a_loaded_module() {
	run 0 "${nobody[@]}" peerprobe check "${small[@]}" --format json
	holds '.summary.peer_to_peer > 0 and .machine.peers[0].witness == "accounting"'
}

test_channel_stays_the_default_and_the_nic_moves_its_own_cases() {
	run 0 peerprobe check --memory device/pooled --size 4K --format json
	holds '.results[0] | .name == "device/pooled/4K/dynamic/+0/read" and .engine == "dma"'
	holds '.results[] | select(.name == "device/pooled/4K/dynamic/+0/read@rxe0") |
		.engine == "rdma" and .peer_to_peer'
}

test_cpu_keeps_its_meaning_and_a_device_is_no_regression() {
	run 0 peerprobe check --peer rxe0 --engine cpu --memory device --size 4K -o cpu.json
	holds '.summary | .passed > 0 and .peer_to_peer == 0' cpu.json
	holds 'all(.results[] | select(.verdict == "pass"); .engine == "cpu" and .attach)' cpu.json
	run 0 peerprobe check --peer rxe0 --memory device --size 4K -o nic.json
	run 0 peerprobe diff cpu.json nic.json
	run 1 peerprobe diff nic.json cpu.json
}

test_failed_transfer_is_named_without_the_module() {
	local kind
	unload_module
	for kind in peer-{read,write}-failed; do
		# One for each way that uses the remote key.
		for _ in {1..6}; do echo 'peerprobe-lab: expect non-flush error status' >/dev/kmsg; done
		inject "$kind"
		run 1 "${nobody[@]}" peerprobe check --memory device/export,host/export --size 4K \
			--offset 0 --format json
		fails_as "$kind"
		# These come later, and so need new queue pairs.
		holds '[.results[] | select(.memory == "host").verdict] | unique == ["pass"]'
	done
}

test_no_route_to_vram_is_a_skip() {
	unload_module
	inject peer-unreachable
	run 4 "${nobody[@]}" peerprobe check "${small[@]}" --format json
	holds 'all(.results[]; .kind == "peer-unreachable" and .remedy)'
}

test_memory_that_no_driver_accounts_for_has_no_placement() {
	unload_module
	run 0 peerprobe check --memory udmabuf --size 4K --format json
	holds '.summary | .passed > 0 and .peer_to_peer == 0'
	holds 'all(.results[]; .placement == null and .placement_evidence == null)'
}

test_port_that_is_down_is_a_skip() {
	set_port down DOWN
	unavailable "port of rxe0 is down" "ip link set"
}

test_cpu_takes_over_from_a_nic_and_says_why() {
	local peer
	unbind_engine
	set_port down DOWN
	for peer in "" "--peer=$(basename "$(realpath /sys/class/infiniband/rxe0/../..)")"; do
		run 0 peerprobe check "${small[@]}" ${peer:+"$peer"} --format json
		holds '.machine.peers[0].engine == "cpu" and ([.results[] | select(.name == "peer@rxe0") |
			.reason] == ["the port of rxe0 is down"])'
	done
}

# Only the module can tell a driver that refuses wrongly from a route that is not there.
test_nic_that_is_given_no_vram_yields_to_the_cpu() {
	inject peer-unreachable
	unbind_engine
	run 1 peerprobe check "${small[@]}" --format json
	fails_as peer-unreachable
	holds '.machine.peers[0].engine == "cpu" and
		any(.results[]; .name == "peer@rxe0" and (.reason | test("no VRAM")))'
}

test_memlock_limit_is_a_skip() {
	echo 'peerprobe-lab: expect rxe_reg_user_mr: returned err' >/dev/kmsg
	unavailable "memlock limit of 64 KiB" "ulimit -l" prlimit --memlock=65536 "${nobody[@]}"
}

test_node_that_is_closed_or_missing_is_a_skip() {
	unavailable "is missing" "--device /dev/infiniband" hidden /dev/infiniband
	trap 'chmod 666 /dev/infiniband/uverbs*' EXIT
	chmod 600 /dev/infiniband/uverbs*
	unavailable "no permission to open /dev/infiniband/uverbs" udev "${nobody[@]}"
}

test_missing_library_is_a_skip() {
	unavailable libibverbs install hidden "$(realpath /usr/lib/x86_64-linux-gnu/libibverbs.so.1)"
}

# Without the lab's preloaded library, rxe's provider is as Debian built it.
test_provider_without_dmabufs_is_a_skip() {
	unavailable "rxe0 takes no dma-bufs" "update the kernel and rdma-core" hidden /etc/ld.so.preload
}

test_software_device_is_no_peer() {
	trap 'rdma link delete rxe1; ip link delete other' EXIT
	ip link add name other type veth peer name elsewhere
	rdma link add rxe1 type rxe netdev other
	refuses "'rxe1' is software, .*; choose .*rxe0" peerprobe check --peer rxe1
}

test_bench_measures_the_nic() {
	unload_module
	run 0 "${nobody[@]}" peerprobe bench transfer --size 64K --format json
	holds '.placement == "vram" and (.transfers | length == 12 and
		all(.engine == "rdma" and .bytes_per_second > 0))'
}

run_tests
