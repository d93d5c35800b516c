#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage, in a lab with --vram 8G: scorecard.sh [SEED]
# Each fault is tried on some cases of a plain 'peerprobe check', and at seeded places and sizes.
# A trial is caught if the exit status is 1, and named if the kind is there, at the right offset.
set -o pipefail
switches=/sys/kernel/debug/simfault
report=$(mktemp) plain_cases=$(mktemp)
RANDOM=${1:-1}
size=$((64 << 20)) page=4096
narrow=(--memory device/export --size "$size" --offset 0 --attach dynamic)
declare -A trials caught named alarms
kinds=() status=0

# inject FAULT [SWITCH=VALUE...]
inject() {
	local setting
	for setting in offset=0x21000 size=0 distance=0x3000 bits=0 layout_seed=0 "${@:2}" "kind=$1"; do
		echo "${setting#*=}" >"$switches/${setting%=*}" || exit 2
	done
}

# trial KIND WHERE [OPTION...]: WHERE is the offset at which the fault must be placed, or "plain"
# if it must fail a case that a plain check passes on a healthy device.
trial() {
	local exit=0
	peerprobe check --format json "${@:3}" >"$report" || exit=$?
	[ -v "trials[$1]" ] || kinds+=("$1")
	((trials[$1]++, caught[$1] += exit == 1))
	if jq -en --arg kind "$1" --arg at "$2" --slurpfile plain "$plain_cases" '
		any(input.results[]; .verdict == "fail" and .kind == $kind and
			if $at == "plain" then .name | IN($plain[]) else (.place.offset | tostring) == $at end)
		' "$report" >/dev/null; then
		((named[$1]++))
	else
		echo "missed $1 at $2: $(jq -c '[.results[] | select(.verdict == "fail")][0] |
			[.kind, .place]' "$report")" >&2
	fi
}

healthy() {
	local passed failed_kinds kind
	inject none layout_seed=$((RANDOM + 1))
	peerprobe check --format json "$@" >"$report" || status=1
	read -r passed failed_kinds < <(jq -r \
		'[.summary.passed, (.results[] | select(.verdict == "fail") | .kind)] | @tsv' "$report")
	for kind in $failed_kinds; do
		((alarms[$kind]++))
	done
	((healthy_runs++, healthy_cases += passed))
}

# placed KIND OFFSET [SWITCH=VALUE...]
placed() {
	inject "$1" offset="$2" "${@:3}"
	trial "$1" "$2" "${narrow[@]}"
}

healthy_runs=0 healthy_cases=0
for _ in 1 2 3 4; do healthy; done
jq '.results[] | select(.verdict == "pass") | .name' "$report" >"$plain_cases"
healthy "${narrow[@]}"

# One fault meets the whole of a plain check. The others meet the part of it that can show them.
inject pages-misplaced
trial pages-misplaced plain
for kind in table-short table-overlap segment-{unaligned,too-long,unmapped} outside-bar \
	data-{stale,corrupt} memory-compressed write-{lost,overrun} peer-{read,write}-failed \
	system-memory-fallback peer-unreachable; do
	inject "$kind"
	trial "$kind" plain --memory device --size 1M
done
for kind in move-not-notified moved-while-pinned mapping-leak; do
	inject "$kind"
	trial "$kind" plain --memory xe/movable
done

inject export-stays-compressed
trial memory-compressed plain --memory device --size 64K
inject wrap-at-4g
trial table-overlap $((4 << 30)) --memory device/export --size 4100M --offset last --attach dynamic

# One page in 64 MiB, somewhere and at the very end.
for at in $(((RANDOM % 16000 + 8) * page)) $((size - page)); do
	for kind in table-short table-overlap segment-unmapped outside-bar mapping-leak \
		peer-{read,write}-failed; do
		placed "$kind" "$at" size=$page
	done
	inject pages-misplaced offset=$at distance=$((4 * page))
	trial pages-misplaced $((at - 4 * page)) "${narrow[@]}"
done

# One byte, or one bit: somewhere, and the last.
for at in $((RANDOM * 2047)) $((size - 1)); do
	placed data-corrupt "$at" size=1 bits=$((1 << RANDOM % 8))
	placed data-stale "$at" size=1
	placed write-lost "$at" size=1
done
inject none

printf '%-24s %6s %6s %6s %12s\n' "injected fault" trials caught named "false alarms"
for kind in "${kinds[@]}"; do
	printf '%-24s %6d %6d %6d %12d\n' "$kind" "${trials[$kind]}" "${caught[$kind]}" \
		"${named[$kind]:-0}" "${alarms[$kind]:-0}"
	((${caught[$kind]} == ${trials[$kind]} && ${named[$kind]:-0} == ${trials[$kind]})) || status=1
done
echo "False alarms are failures in $healthy_runs healthy runs on random layouts;" \
	"$healthy_cases cases passed there."
exit $status
