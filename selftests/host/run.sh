#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh BUILD [REGEX]
# Runs the unit tests, the kselftests in each guest that runs/*.txt list, and the host's shell tests;
# or only the programs that match REGEX. Each one's whole output is kept in BUILD/logs.
set -u
here=$(dirname "$0")
build=$(realpath "$1")
only=${2:-.}
export PATH=$build/bin:$PATH
passed=0 failed=0 skipped=0 runs=0

# tally TITLE PREFIX COMMAND...: count the KTAP lines that start with PREFIX.
tally() {
	local log=$build/logs/$((++runs)).log status=0 ok skips bad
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
		echo "ok    $1: $ok passed"
	fi
}

rm -rf "$build/logs"
mkdir -p "$build/logs"

for program in "$here"/../unit/*.c; do
	name=unit/$(basename "$program" .c)
	[[ $name =~ $only ]] && tally "$name" "" "$build/selftests/$name"
done

while IFS='|' read -r options programs; do
	read -ra options <<<"$options"
	selected=()
	for program in $programs; do
		[[ $program =~ $only ]] && selected+=(-t "peerprobe:$program")
	done
	((${#selected[@]})) && tally "lab ${options[*]:-(default)}" "# " env -C "$build/kselftest" \
		peerprobe-lab --strict --timeout 900 "${options[@]}" -- ./run_kselftest.sh "${selected[@]}"
done < <(awk -F ' *[|]' '!/^#/ && NF == 2 { programs[$1] = programs[$1] $2 }
	END { for (options in programs) print options "|" programs[options] }' "$here"/runs/*.txt | sort)

for program in "$here"/*_test.sh; do
	name=host/${program##*/}
	[[ $name =~ $only ]] && tally "$name" "" timeout 1500 "$program"
done

echo "$passed passed, $failed failed, $skipped skipped"
((passed && !failed))
