#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The walk-through of Documentation/exporter.rst.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

top=$(realpath "$here/../..")

# Runs each "$ command" of the page. Each line shown under it must appear; "..." is any text.
test_walk_through_names_the_fault_and_its_fix_passes() {
	local line out=$PWD/out all=$PWD/all status=0
	ln -s "$top/user" .
	while IFS= read -r line; do
		if [[ $line == '$ '* ]]; then
			# Only a command whose status the page then shows may fail.
			((!status)) || [ "$line" = '$ echo $?' ] || fail "exit $status: $(tail -n 30 "$out")"
			{ eval "(exit $status); ${line#\$ }" && status=0 || status=$?; } >"$out" 2>&1 </dev/null
			cat "$out" >>"$all"
		else
			has "$out" "^$(sed -E 's/[][()*+?|]/\\&/g; s/\.\.\./.*/g' <<<"$line")\$"
		fi
	done < <(sed -n '/^  \$ /,/^$/s/^  //p' "$top/Documentation/exporter.rst" | grep .)
	has "$all" '^FAIL  pages-misplaced'
	has "$all" '^[1-9][0-9]* passed, 0 failed'
	diff "$top/user/examples/exporter/exporter.c" exporter.c | grep -c '^>' >changed
	is changed 1
}

run_tests
