#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On Debian 12's 6.12 xe cannot hand out VRAM, and check must not pass anything off as peer access.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab '--kernel 6.12'

test_check_names_the_missing_option() {
	run 0 peerprobe check --memory device,host --size 3M --format json
	holds 'all(.results[]; .placement != "vram" and (.peer_to_peer | not))'
	holds '[.results[] | select(.memory == "device")] | length > 0 and all(.verdict == "skip")'
	holds 'any(.results[]; .memory == "host" and .verdict == "pass" and .engine == "dma")'
	run 4 peerprobe check --memory device --size 4K
	has out 'the kernel lacks CONFIG_PCI_P2PDMA'
}

run_tests
