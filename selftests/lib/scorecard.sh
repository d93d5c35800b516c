#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage, in a lab with --vram 8G --nic --gpus 2: [MOVERS='dma rdma gpu cpu'] scorecard.sh [SEED]
# Each fault is tried on some cases of a plain 'peerprobe check', and at seeded places and sizes.
# A trial is caught if the exit status is 1, and named if the kind is there, at the right offset.
# With --package igt-gpu-tools-tests, IGT's xe_peer2peer meets the same faults.
set -o pipefail
# shellcheck source=selftests/lib/igt.sh
. "$(dirname "$0")/igt.sh"
switches=/sys/kernel/debug/simfault
report=$(mktemp) plain_cases=$(mktemp)
seed=${1:-1}
RANDOM=$seed
page=4096
read -ra movers <<<"${MOVERS:-dma rdma gpu cpu}"
declare -A trials caught named alarms healthy_cases igt_verdict
declare -A peer=([dma]=dma0chan0 [rdma]=rxe0 [gpu]=gpu1 [cpu]=dma0chan0)
# The faults that cannot reach a mover. Documentation/fault-injection.rst says why.
declare -A beyond=(
	[rdma]='write-overrun segment-too-long move-not-notified mapping-leak'
	[gpu]='write-overrun segment-too-long peer-read-failed peer-write-failed memory-compressed'
	[cpu]='write-overrun peer-read-failed peer-write-failed'
)
beyond[gpu]+=' export-stays-compressed moved-while-pinned mapping-leak'
faults=() status=0

# inject FAULT [SWITCH=VALUE...]
inject() {
	local setting
	fault=$1
	for setting in offset=0x21000 size=0 distance=0x3000 bits=0 layout_seed=0 "${@:2}" "kind=$1"; do
		echo "${setting#*=}" >"$switches/${setting%=*}" || exit 2
	done
}

# The runtime pools only while it sees one GPU.
check() {
	local mask=(ZE_AFFINITY_MASK=0)
	[ "$mover" != gpu ] || mask=()
	env "${mask[@]}" peerprobe check --peer "${peer[$mover]}" --engine "$mover" --format json \
		--seed "$seed" "$@" >"$report"
}

# trial KIND WHERE [OPTION...]: WHERE is the offset at which the fault must be placed, or "plain"
# if it must fail a case that a plain check passes on a healthy device.
trial() {
	local exit=0 cell=$mover/$fault
	[[ " ${faults[*]} " == *" $fault "* ]] || faults+=("$fault")
	[[ " ${beyond[$mover]} " != *" $fault "* ]] || return 0
	check "${@:3}" || exit=$?
	((trials[$cell]++, caught[$cell] += exit == 1))
	if jq -en --arg kind "$1" --arg at "$2" --arg mover "$mover" --slurpfile plain "$plain_cases" '
		any(input.results[]; .verdict == "fail" and .kind == $kind and .engine == $mover and
			if $at == "plain" then .name | IN($plain[]) else (.place.offset | tostring) == $at end)
		' "$report" >/dev/null; then
		((named[$cell]++))
	else
		echo "$mover missed $fault at $2: $(jq -c '[.results[] | select(.verdict == "fail")][0] |
			[.kind, .place]' "$report")" >&2
	fi
}

healthy() {
	local passed failed
	inject none layout_seed=$((RANDOM + 1))
	check "$@" || status=1
	read -r passed failed < <(jq -r '[.summary.passed, .summary.failed] | @tsv' "$report")
	((alarms[$mover] += failed, healthy_cases[$mover] += passed))
}

# placed KIND OFFSET [SWITCH=VALUE...]
placed() {
	inject "$1" offset="$2" "${@:3}"
	trial "$1" "$2" "${narrow[@]}"
}

try_plain_checks() {
	local kind
	# One fault meets the whole of a plain check. The others meet a part of it that can show them.
	inject pages-misplaced
	trial pages-misplaced plain
	for kind in table-short table-overlap segment-{unaligned,too-long,unmapped} outside-bar \
		data-{stale,corrupt} write-{lost,overrun} mmap-differs peer-{read,write}-failed \
		system-memory-fallback peer-unreachable; do
		inject "$kind"
		# rxe logs each request that fails.
		[[ $mover/$kind != rdma/peer-*-failed ]] || for _ in {1..11}; do
			echo 'peerprobe-lab: expect non-flush error status' >/dev/kmsg
		done
		# Two such trials may fall within the five seconds of its rate limit.
		[[ $mover/$kind != rdma/peer-read-failed ]] ||
			echo 'peerprobe-lab: expect make_send_cqe: ' >/dev/kmsg
		trial "$kind" plain --memory device/export --size 1M
	done
	for kind in move-not-notified moved-while-pinned mapping-leak; do
		inject "$kind"
		trial "$kind" plain --memory xe/movable
	done
	for kind in memory-compressed export-stays-compressed; do
		inject "$kind"
		trial memory-compressed plain --memory device/pooled --size 64K
	done
}

# One page, one byte or one bit: somewhere, and at the very end.
try_small_faults() {
	local at kind
	for at in $(((RANDOM % (size / page - 16) + 8) * page)) $((size - page)); do
		for kind in table-short table-overlap segment-unmapped outside-bar mapping-leak; do
			placed "$kind" "$at" size=$page
		done
		# A NIC says which request failed, and not at which page.
		for kind in peer-{read,write}-failed; do
			[ "$mover" = rdma ] || placed "$kind" "$at" size=$page
		done
		inject pages-misplaced offset=$at distance=$((4 * page))
		trial pages-misplaced $((at - 4 * page)) "${narrow[@]}"
		inject mmap-differs offset=$at
		trial mmap-differs $at --case "device/export/$((size >> 20))M/mmap"
	done
	for at in $((RANDOM * 2047 % size)) $((size - 1)); do
		placed data-corrupt "$at" size=1 bits=$((1 << RANDOM % 8))
		placed data-stale "$at" size=1
		placed write-lost "$at" size=1
	done
}

for mover in "${movers[@]}"; do
	# More than one chunk of the staging area, and for the DMA engine a whole ring of them.
	size=$((5 << 20))
	[ "$mover" != dma ] || size=$((64 << 20))
	narrow=(--memory device/export --size "$size" --offset 0)
	[[ $mover == @(rdma|gpu) ]] || narrow+=(--attach dynamic)

	healthy
	jq '.results[] | select(.verdict == "pass") | .name' "$report" >"$plain_cases"
	healthy "${narrow[@]}"
	try_plain_checks
	try_small_faults
	inject wrap-at-4g
	trial table-overlap $((4 << 30)) --memory device/export --size 4100M --offset last --attach dynamic
	# The CPU's mapping does not depend on the mover, so it wraps for one of them.
	[ "$mover" = "${movers[0]}" ] || continue
	inject mmap-differs offset=$((4 << 30)) distance=$((4 << 30)) size=$((4 << 20))
	trial mmap-differs $((4 << 30)) --case device/export/4100M/mmap
done

# IGT names no kinds and takes no options, so it gets each fault once, at the default place.
# A fault that never strikes while it runs is none of its business.
try_igt() {
	local exit=0 passed skipped failed
	inject "$@"
	"$igt/xe_peer2peer" >"$report" 2>&1 || exit=$?
	read -r passed skipped failed < <(igt_count "$report")
	if ((!passed || !exit != !failed)); then
		echo "xe_peer2peer broke down under $fault: $(tail -n 20 "$report")" >&2
		igt_verdict[$fault]=broke status=1
	elif (($(<"$switches/hits") == 0)); then
		igt_verdict[$fault]=-
		((alarms[igt] += failed))
		[ "$fault" != none ] || ((healthy_cases[igt] += passed))
	elif ((failed)); then
		igt_verdict[$fault]=fails
	elif ((skipped)); then
		igt_verdict[$fault]=skips
	else
		igt_verdict[$fault]=passes
	fi
}

columns=("${movers[@]}")
if have_igt; then
	columns+=(igt)
	try_igt none layout_seed=$((RANDOM + 1))
	for each in "${faults[@]}"; do try_igt "$each"; done
	((${alarms[igt]:-0} == 0)) || status=1
fi
inject none

# row TITLE COMMAND: the command prints the cell of $column.
row() {
	printf '%-24s' "$1"
	for column in "${columns[@]}"; do printf ' %9s' "$(eval "$2")"; done
	echo
}

# shellcheck disable=SC2317
score() {
	local cell=$column/$fault
	if [ "$column" = igt ]; then
		echo "${igt_verdict[$fault]}"
	elif [ -v "trials[$cell]" ]; then
		echo "${trials[$cell]}/${caught[$cell]}/${named[$cell]:-0}"
	else
		echo -
	fi
}

# shellcheck disable=SC2016
{
	row "trials/caught/named" 'echo "$column"'
	for fault in "${faults[@]}"; do row "$fault" score; done
	row "healthy cases passed" 'echo "${healthy_cases[$column]}"'
	row "false alarms" 'echo "${alarms[$column]}"'
}
echo "A dash marks a fault that cannot reach that mover."
! have_igt || echo "igt is what IGT's xe_peer2peer does. The faults are peerprobe's own."
for cell in "${!trials[@]}"; do
	((${caught[$cell]} == ${trials[$cell]} && ${named[$cell]:-0} == ${trials[$cell]})) || status=1
done
exit $status
