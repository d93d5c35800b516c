#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh BUILD SUITES [REGEX]
# Runs the programs of these suites of jobs.txt that match REGEX, JOBS at a time.
set -u
shopt -s nullglob
BUILD=$(realpath "$1") KSRC=$(realpath "$KSRC")
suites=$2 only=${3:-.}
export BUILD LOGS=$BUILD/logs/${suites// /-}
cd "$(dirname "$0")/.." || exit
declare -A named job_of
jobs=()

# One for each core, as far as there are 4 GiB for each guest.
default_jobs() {
	awk -v cores="$(nproc)" '/^MemTotal/ { n = int($2 / 2^22); print (n > cores ? cores : n ? n : 1) }' \
		/proc/meminfo
}

# add SUITE WHERE PROGRAM
add() {
	local job="$2 $3"
	[ -z "${named[$job]:-}" ] || return
	named[$job]=1 named[$3]=1
	[[ " $suites " == *" $1 "* && $3 =~ $only ]] || return
	# The host's shell tests build or boot for themselves, and count nothing.
	[[ -z ${COVERAGE:-} || $2 == lab* || $3 == unit/* ]] || return
	[[ $2 != lab* ]] || job="$1 $2"
	[ -n "${job_of[$job]:-}" ] || job_of[$job]=${#jobs[@]} jobs+=("$2 --")
	jobs[${job_of[$job]}]+=" $3"
}

while IFS=$'\t' read -r suite where programs; do
	for program in $programs; do
		add "$suite" "$where" "${program%.c}"
	done
done < <(sed '/^#/d; s/ | /\t/g' host/jobs.txt)

if [ -r "$BUILD/kselftest/kselftest-list.txt" ]; then
	while IFS=: read -r _ program; do
		[ -n "${named[$program]:-}" ] || { echo "No guest in jobs.txt runs $program" && exit 2; }
	done <"$BUILD/kselftest/kselftest-list.txt"
fi
((${#jobs[@]})) || { echo "No program of '$suites' matches '$only'; try 'make test-all'" && exit 2; }

rm -rf "$LOGS" && mkdir -p "$LOGS"
printf '%s\n' "${jobs[@]}" | xargs -L 1 -P "${JOBS:-$(default_jobs)}" host/job.sh

# A job that left no count has failed.
awk -v jobs=${#jobs[@]} '{ passed += $1; failed += $2 } END {
	failed += jobs - NR
	printf "%d passed, %d failed, 0 skipped\n", passed, failed
	exit failed > 0
}' "$LOGS"/*.count /dev/null
