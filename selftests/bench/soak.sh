#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage, in the guest: soak.sh REPORT.json
# Ten minutes under load, which must pass. Prints NAME OURS BASELINE: the least memory that was in
# use during the last minute, and during the second.
set -euo pipefail
samples=$(mktemp)

peerprobe check --require p2p --duration 10m --load gpu,vram,peers -o "$1" &
check=$!
while sleep 1 && runner=$(xargs <"/proc/$check/task/$check/children") && [ -n "$runner" ]; do
	read -ra loads <<<"$(xargs <"/proc/$runner/task/$runner/children")"
	pids=("$check" "$runner" "${loads[@]}") files=("${pids[@]/#//proc/}")
	# In KiB: all its processes, and the kernel's own allocations.
	awk -v minute=$((SECONDS / 60)) '$1 == "VmRSS:" { own += $2 } $1 == "SUnreclaim:" { kernel = $2 }
		END { print minute, own, kernel }' "${files[@]/%//status}" /proc/meminfo
done >"$samples" 2>/dev/null || true
wait "$check"

awk '$1 == 1 || $1 == 9 { for (i = 2; i <= 3; i++) if (!least[$1, i] || $i < least[$1, i]) least[$1, i] = $i }
	END { print "soak_memory_10m_vs_2m", least[9, 2], least[1, 2]
		print "soak_kernel_10m_vs_2m", least[9, 3], least[1, 3] }' "$samples"
