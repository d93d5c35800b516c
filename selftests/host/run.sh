#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh BUILD [REGEX [SUITES]]
# Runs the programs that match REGEX in these suites, by default all but the last:
#   unit   the library's unit tests
#   lab    the kselftests, in each guest with a stock kernel that runs/*.txt list
#   host   the host's shell tests
#   debug  the kselftests, in each guest with the debug kernel
# Each one's whole output is kept in BUILD/logs. With COVERAGE set, guests leave counters in BUILD.
set -u
here=$(dirname "$0")
build=$(realpath "$1")
only=${2:-.}
suites=${3:-unit lab host}
export PATH=$build/bin:$PATH
passed=0 failed=0 skipped=0 runs=0

# tally TITLE PREFIX COMMAND...: count the KTAP lines that start with PREFIX.
tally() {
	local log=$logs/$((++runs)).log status=0 start=$SECONDS ok skips bad
	"${@:3}" >"$log" 2>&1 </dev/null || status=$?
	skips=$(grep -cE "^$2(ok .*|1\.\.0) # SKIP" "$log")
	ok=$(grep -E "^$2ok " "$log" | grep -cv '# SKIP')
	bad=$(grep -c "^$2not ok " "$log")
	# A crash, a time-out or a kernel warning fails even where every case passed.
	if ((!bad)) && { ((status || !ok)) || grep -q '^not ok ' "$log"; }; then
		bad=1
	fi
	# Everything that a case could need is here, so one that skips has gone wrong.
	((bad += skips, passed += ok, failed += bad))
	if ((bad)); then
		grep -vE '^(# )*( +(RUN|OK) |ok [0-9]+ [^#]*$)' "$log" | tail -n 100
		echo "FAIL  $1: $bad failed, $ok passed; see $log"
	else
		echo "ok    $1: $ok passed in $((SECONDS - start)) s"
	fi
}

suite_unit() {
	local program name
	for program in "$here"/../unit/*.c; do
		name=unit/$(basename "$program" .c)
		[[ $name =~ $only ]] && tally "$name" "" "$build/selftests/$name"
	done
}

suite_host() {
	local program name
	for program in "$here"/*_test.sh; do
		name=host/${program##*/}
		[[ $name =~ $only ]] && tally "$name" "" timeout 1500 "$program"
	done
}

# guests GREP-OPTION: one line for each, with all its programs.
guests() {
	awk -F ' *[|]' '!/^#/ && NF == 2 { programs[$1] = programs[$1] $2 }
		END { for (options in programs) print options "|" programs[options] }' \
		"$here"/runs/*.txt | sort | grep "$1" '--kernel debug'
}

# boot_each RUNNER-OPTION...: the guests on standard input.
boot_each() {
	local options programs program selected lab runner=(./run_kselftest.sh "$@")
	lab=(peerprobe-lab --strict --timeout 1800)
	if [ -n "${COVERAGE:-}" ]; then
		# Every process writes a file for each of its objects, over 9p.
		lab+=(--rw "$build" --timeout 7200)
		runner=("$build/with-counters.sh" "$build/counters" "${runner[@]}" --override-timeout 1800)
	fi
	while IFS='|' read -r options programs; do
		read -ra options <<<"$options"
		selected=()
		for program in $programs; do
			[[ $program =~ $only ]] && selected+=(-t "peerprobe:$program")
		done
		((${#selected[@]})) && tally "lab ${options[*]:-(default)}" "# " \
			env -C "$build/kselftest" "${lab[@]}" "${options[@]}" -- \
			"${runner[@]}" "${selected[@]}"
	done
}

suite_lab() {
	boot_each < <(guests -ve)
}

suite_debug() {
	boot_each --override-timeout 900 < <(guests -e)
}

for suite in $suites; do
	logs=$build/logs/$suite
	rm -rf "$logs"
	mkdir -p "$logs"
	"suite_$suite"
done

echo "$passed passed, $failed failed, $skipped skipped"
((passed && !failed))
