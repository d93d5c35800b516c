#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: report.sh BUILD
# Prints line and branch coverage for each file, and writes the lines never run to BUILD/missed.txt.
set -euo pipefail
build=$1

# files PATTERN PREFIX OBJECT...: counts summed over all objects and runs, for each source file.
files() {
	gcov --json-format --branch-probabilities --stdout "${@:3}" 2>/dev/null |
		jq -s --arg pattern "$1" --arg prefix "$2" '
		[.[].files[] | (.file | capture($pattern).name) as $name | .lines[] | .file = $name] |
		group_by(.file)[] | (group_by(.line_number) | map({
			number: .[0].line_number,
			run: any(.count > 0),
			branches: ([.[].branches] | transpose | map(any(.count > 0)))
		})) as $lines | {
			name: ($prefix + .[0].file),
			lines: [$lines[].run],
			branches: [$lines[].branches[]],
			missed: [$lines[] | select(.run | not).number]
		}'
}

# table TITLE, of the files on standard input.
table() {
	tee >(jq -r 'select(.missed != []) | "\(.name): \(.missed | join(" "))"' >>"$build/missed.txt") |
		jq -rs --arg title "$1" '
		def counts: [(map(select(.)) | length), length];
		if . == [] then error("no counters for the \($title)") else . end |
		. + [{name: $title, lines: map(.lines[]), branches: map(.branches[])}] |
		.[] | [.name] + (.lines | counts) + (.branches | counts) | @tsv' |
		awk -F '\t' 'function share(part, all) { return all ? 100 * part / all : 100 }
		BEGIN { printf "\n%-40s %17s %17s\n", "", "lines", "branches" }
		{ printf "%-40s %5.1f%% %10s %5.1f%% %10s\n", $1, share($2, $3), $2 "/" $3,
			share($4, $5), $4 "/" $5 }'
}

: >"$build/missed.txt"
mapfile -t notes < <(find "$build"/obj/user/{lib,harness,report,trace,cli} -name '*.gcno')
files '^user/(?<name>.*)' user/ "${notes[@]}" | table 'library and commands'
files '[.]kmod/peerprobe/(?<name>[a-z_]+[.][ch])$' kmod/peerprobe/ "$build"/counters/*/*.gcda |
	table module
echo
echo "The lines that never ran are listed in $build/missed.txt"
