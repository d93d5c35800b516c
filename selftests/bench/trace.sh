#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: trace.sh EXPORT_LOOP
# In the guest: the loop takes turns with a traced copy of itself. Prints NAME OURS BASELINE.
set -euo pipefail

live=100000 pipes=$(mktemp -d)
mkfifo "$pipes"/{plain,traced}.{in,out}
"$1" $live <"$pipes/plain.in" >"$pipes/plain.out" &
exec 3>"$pipes/plain.in" 4<"$pipes/plain.out"
peerprobe trace -o "$pipes/trace.json" -- "$1" $live <"$pipes/traced.in" >"$pipes/traced.out" 3>&- &
exec 5>"$pipes/traced.in" 6<"$pipes/traced.out"

for round in {0..41}; do
	echo >&3 && read -r plain <&4
	echo >&5 && read -r traced <&6
	((round == 0)) || echo "traced_vs_plain $traced $plain"
done
exec 3>&- 5>&-
wait
# A tracer that saw nothing would cost nothing.
jq -e ".summary.allocations > $live and .summary.exports > 0" "$pipes/trace.json" >/dev/null
