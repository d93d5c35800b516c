#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: fleet.sh PEERPROBE CHECK.json
# The time to merge 200 runs, and 20. Prints NAME OURS BASELINE.
set -euo pipefail
# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"
runs=()
for _ in {1..200}; do runs+=("$2"); done

for _ in {1..3}; do
	ours=$(nanoseconds "$1" report "${runs[@]}")
	baseline=$(nanoseconds "$1" report "${runs[@]:0:20}")
	echo "fleet_200_vs_20 $ours $baseline"
done
