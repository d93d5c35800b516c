#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# vfio-pci as the exporter, behind the switch that it shares with the peer.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab
lspci | grep -q XIO3130 || skip_all "needs peerprobe-lab --topology switch"
[ "$(iommu_mode /sys/class/dma/dma0chan0/device)" = translating ] ||
	skip_all "needs peerprobe-lab --iommu on"
# shellcheck source=selftests/lib/vfio.sh
. "$here/lib/vfio.sh"

test_bus_addresses_behind_a_switch_are_no_alarm() {
	vfio 4 one-range
	holds '.results[0].reason | test("bus addresses")'
	run 0 "$with" "$card,1" 3M peerprobe inspect --fd 9 -o inspect.json
	run 0 peerprobe report inspect.json --format ktap
	has out '^ok 1 table # SKIP .*bus addresses'
}

run_tests
