#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: demo.sh EXAMPLES
# What 'make demo' runs in the guest.
set -e
say() {
	printf '\n== %s\n\n' "$1"
}

say "As root, with the module: a DMA engine moves the bytes, and every table is audited"
peerprobe check

say "As user nobody, with no module: the NIC moves the bytes"
rmmod peerprobe
setpriv --reuid 65534 --regid 65534 --clear-groups peerprobe check

say "What UCX would tell the NIC about three 4 KiB allocations, and where the NIC finds them"
# A finding is what the demo is here to show.
findings=$("$1/ucx_offsets") || [ $? = 1 ]
echo "$findings" | grep -v '^host\|^shared'
