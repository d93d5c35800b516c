#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: demo.sh EXAMPLES
# What 'make demo' runs in the guest.
set -e
peerprobe check

printf '\n%s\n' "What UCX would tell a NIC about three 4 KiB allocations, and where the peer finds them:"
# A finding is what the demo is here to show.
findings=$("$1/ucx_offsets") || [ $? = 1 ]
echo "$findings" | grep -v '^host\|^shared'
