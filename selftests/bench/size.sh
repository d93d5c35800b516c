#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest: one whole allocation, read and written, at two sizes. Prints NAME OURS BASELINE.
set -euo pipefail
report=$(mktemp --suffix .json)

# In KiB. Page tables, staging and anonymous memory all come out of this; the page cache does not.
available() {
	awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo
}

# check SIZE: sets $took, in nanoseconds, and $used, in KiB.
check() {
	local before least start now
	before=$(available) least=$before start=$(date +%s%N)
	peerprobe check --memory device/export --attach dynamic --peer dma0chan0 --size "$1" \
		--offset 0 -o "$report" &
	while kill -0 $! 2>/dev/null; do
		now=$(available)
		((now >= least)) || least=$now
		sleep 0.5
	done
	wait $!
	took=$(($(date +%s%N) - start)) used=$((before - least))
	jq -e '[.results[] | select(.verdict == "pass" and .length == .size)] | length == 2' \
		"$report" >/dev/null
}

check 1229M
small=$took
echo "memory_1.2G_vs_256M $used $((256 << 10))"
check 12G
echo "memory_12G_vs_256M $used $((256 << 10))"
echo "time_12G_vs_1.2G $took $small"
