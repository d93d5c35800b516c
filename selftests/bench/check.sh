#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage, in the guest: check.sh DIR
# A large check takes turns with that of the release in DIR. Prints NAME OURS BASELINE.
set -euo pipefail
# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"
large=(check --memory device/export --size 1536M --attach dynamic --offset 0)

# For fleet.sh.
peerprobe check -o "$1/check.json" 2>/dev/null
# The host has yet to give the guest its VRAM, which the first to touch it would pay for.
peerprobe check --sweep >/dev/null
for _ in {1..5}; do
	ours=$(nanoseconds peerprobe "${large[@]}")
	baseline=$(nanoseconds "$1/0.1.0/build/bin/peerprobe" "${large[@]}")
	echo "check_time_vs_0.1.0 $ours $baseline"
done
