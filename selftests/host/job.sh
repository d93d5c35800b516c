#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage, by run.sh: job.sh lab|host|sanitized [OPTION...] -- PROGRAM...
# Runs one job of jobs.txt, says how it went, and leaves its output and its counts in LOGS.
set -u -o pipefail
where=$1 options=()
while shift && [ "$1" != -- ]; do options+=("$1"); done
programs=("${@:2}")

[ "$where" != sanitized ] || BUILD+=/sanitize
export PATH=$BUILD/bin:$PATH

on_host() {
	local program=./${programs[0]}
	[[ $program == *.sh ]] || program=$BUILD/selftests/$program
	env "${options[@]}" timeout 1500 "$program"
}

# Copies the output of kselftest's runner, and adds the time of the boot and of each program.
add_times() {
	local line start=$SECONDS finished='^(not )?ok [0-9]+ selftests: peerprobe: ([^ ]+)'
	while IFS= read -r line || [ -n "$line" ]; do
		printf '%s\n' "$line"
		[[ $line =~ $finished || $line == 'TAP version'* ]] || continue
		printf '# took %4d s  %s\n' $((SECONDS - start)) "${BASH_REMATCH[2]:-boot}"
		start=$SECONDS
	done
}

in_guest() {
	local lab=(peerprobe-lab --strict --timeout 1800) runner=(./run_kselftest.sh) program
	if [ -n "${COVERAGE:-}" ]; then
		# Every process writes a file for each of its objects, over 9p.
		lab+=(--rw "$BUILD" --timeout 7200)
		runner=("$BUILD/with-counters.sh" "$BUILD/counters" "${runner[@]}" --override-timeout 1800)
	fi
	for program in "${programs[@]}"; do
		runner+=(-t "peerprobe:$program")
	done
	# QEMU translates a program again at each new address, so without randomised addresses
	# short commands are four times as fast.
	env -C "$BUILD/kselftest" "${lab[@]}" "${options[@]}" -- setarch -R "${runner[@]}" 2>&1 | add_times
}

# A guest's cases are one level down in its output.
case $where in
lab) run=in_guest prefix='# ' title="lab ${options[*]:-(default)}" ;;
host) run=on_host prefix='' title=${programs[0]} ;;
sanitized) run=on_host prefix='' title="sanitized ${programs[0]}" ;;
esac
log=$(mktemp --suffix=.log "$LOGS/$(printf %s "$title" | tr -cs '[:alnum:]_.' -).XXX")
TIMEFORMAT='%0R %U %S'
status=0
times=$({ time "$run" >"$log" 2>&1 </dev/null; } 2>&1) || status=$?
times=$(LC_ALL=C awk '{ printf "%d s, %.0f s of CPU", $1, $2 + $3 }' <<<"$times")

passed=$(grep "^${prefix}ok " "$log" | grep -cv '# SKIP')
failed=$(grep -c "^${prefix}not ok " "$log")
# A crash, a time-out or a kernel warning fails even where every case passed.
if ((!failed)) && { ((status || !passed)) || grep -q '^not ok ' "$log"; }; then
	failed=1
fi
# Everything that a case could need is here, so one that skips has gone wrong.
((failed += $(grep -cE "^$prefix(ok .*|1\.\.0) # SKIP" "$log")))
echo "$passed $failed" >"${log%.log}.count"

summary() {
	if ((failed)); then
		grep -vE '^(# )*( +(RUN|OK) |ok [0-9]+ [^#]*$|took )' "$log" | tail -n 100
		echo "FAIL  $title: $failed failed, $passed passed in $times; see $log"
	else
		echo "ok    $title: $passed passed in $times"
	fi
	sed -n 's/^# took/     /p' "$log"
}
# In one piece, since other jobs print too.
printf '%s\n' "$(summary)"
