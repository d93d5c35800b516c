#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What check must say of this configuration of the lab, which is read off sysfs.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

engine=$(realpath /sys/class/dma/dma0chan0/device)
gpus=(/sys/bus/pci/drivers/simgpu/0000:*)
gpu=$(realpath "${gpus[0]}")

test_iommu_mode_is_reported() {
	local mode
	mode=$(iommu_mode "$engine")
	run 0 peerprobe check --size 4K --format json
	holds ".machine | .iommu == \"$mode\" and .simulated and .devices[0].address == \"${gpu##*/}\""
}

# The runtime never pools on a Max.
untested_pools() {
	if [ "$(</sys/module/simgpu/parameters/model)" = max ]; then
		echo '[["device", "skip"], ["host", "skip"]]'
	else
		echo '[]'
	fi
}

expect_peer_access() {
	holds '[.results[] | select(.verdict == "pass" and .engine == "dma" and .placement == "vram")] |
		length >= 40'
	holds 'all(.results[] | select(.name | contains("/offsets") | not); (.verdict == "skip") ==
		(.memory == "shared" or (.memory == "device" and .attach == "static")))'
	holds "[.results[] | select(.name | contains(\"/offsets\")) | [.memory, .verdict]] ==
		$(untested_pools)"
	holds '.machine.peers[0] | .name == "dma0chan0" and .distance == 4'
}

expect_no_route() {
	holds 'all(.results[]; .placement != "vram" and (.peer_to_peer | not))'
	holds 'all(.results[] | select(.memory == "device");
		.verdict == "skip" and .kind == "peer-unreachable")'
	holds 'all(.results[] | select(.memory == "host"); .verdict == "pass")'
	run 4 peerprobe check --memory device --size 4K
	has out '^No peer-to-peer: the kernel allows no route from dma0chan0 .* host bridge'
}

test_peer_access_follows_the_topology() {
	run 0 peerprobe check --memory device,host,shared --format json
	if [ "${engine%/*/*}" = "${gpu%/*/*}" ] && [[ ${gpu%/*/*} == */pci*/* ]]; then
		expect_peer_access
	else
		expect_no_route
	fi
}

run_tests
