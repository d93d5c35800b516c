#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: trace.sh EXPORT_LOOP CLIENTS
# In the guest: the loop takes turns with a traced copy of itself. Prints NAME OURS BASELINE.
set -euo pipefail

loop=$1 clients=$(realpath "$2") live=100000

# compare NAME ITERATIONS
compare() {
	local dir plain traced round
	dir=$(mktemp -d)
	mkfifo "$dir"/{plain,traced}.{in,out}
	"$loop" $live <"$dir/plain.in" >"$dir/plain.out" &
	peerprobe trace -o "$dir/trace.json" -- "$loop" $live <"$dir/traced.in" >"$dir/traced.out" &
	exec 3>"$dir/plain.in" 4<"$dir/plain.out" 5>"$dir/traced.in" 6<"$dir/traced.out"
	for round in {0..41}; do
		echo "$2" >&3 && read -r plain <&4
		echo "$2" >&5 && read -r traced <&6
		((round == 0)) || echo "$1 $traced $plain"
	done
	exec 3>&- 5>&-
	wait
	# A tracer that saw nothing would cost nothing.
	jq -e ".summary.allocations > $live and .summary.exports > 0" "$dir/trace.json" >/dev/null
}

# By default the runtime keeps what is freed, and the loop never reaches the kernel.
NEOReadDebugKeys=1 ExperimentalEnableDeviceAllocationCache=0 compare traced_vs_plain 40
compare traced_vs_recycled 400

# The peak of one process, after 10,000 registrations and after a million.
# shellcheck disable=SC2016
printf '10000\n990000\n' | peerprobe trace -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$0/accepting_nic.so \
	exec "$0/client" many correct' "$clients" |
	awk '/^peak/ { peak[++n] = $2 } END { print "memory_1M_vs_10k", peak[2], peak[1] }'
