#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run_in_lab.sh [LAB-OPTION...] [-- RUNNER-OPTION...]
# Runs the kselftests beside it in a guest of peerprobe-lab. Unlike the kernel's runner, it exits
# with 1 if a program failed, and with 4 if they all skipped.
set -u
here=$(dirname "$(realpath "$0")")
options=()
while (($#)) && [ "$1" != -- ]; do options+=("$1") && shift; done

refuse() {
	echo "run_in_lab.sh: $*" >&2
	exit 2
}

# On another machine, the programs that are written for the default one would raise false alarms.
other_machine=' (--(nic|gpus?|vram|topology|iommu|fault)|--kernel[ =](6\.12?|debug))[ =]'
if [[ " ${options[*]} " =~ $other_machine ]]; then
	option=${BASH_REMATCH[1]}
	[[ " ${*:2} " =~ \ (-t|--test)\  ]] ||
		refuse "most programs are not written for $option: name those to run, as in" \
			"'-- -t peerprobe:simnic_test'"
fi

# The lab of the same build or installation shows the guest its prefix, and so these tests.
prefix=${here%/kselftest}
prefix=${prefix%/lib/peerprobe}
[ -x "$prefix/bin/peerprobe-lab" ] ||
	refuse "$prefix/bin/peerprobe-lab is missing: install the lab there too"
runner=/run/peerprobe-lab/prefix${here#"$prefix"}/run_kselftest.sh
log=$(mktemp) || exit 2
trap 'rm -f "$log"' EXIT

# QEMU translates a program again at each new address, so setarch makes short commands faster.
"$prefix/bin/peerprobe-lab" --strict --timeout 3600 "${options[@]}" -- \
	setarch -R "$runner" "${@:2}" </dev/null | tee "$log"
status=${PIPESTATUS[0]}
((status == 0)) || exit "$status"

awk '/^not ok / { failed++ } /^ok / { if (/ # SKIP$/) skipped++; else passed++ }
	END {
		printf "# Programs: %d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed ? 1 : passed ? 0 : 4
	}' "$log"
