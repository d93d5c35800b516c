#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What past releases promised, as far as it needs no kernel. guest/ has the rest.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
top=$here/../..
releases=$here
# shellcheck source=selftests/release/release.sh
. "$releases/release.sh"

library=$(dirname "$(command -v peerprobe)")/../lib/libpeerprobe.so
headers=(-I"$top/user/include" -I"$top/kmod/include/uapi")

exports() {
	nm -D --defined-only --just-symbols "$library" | grep -v '^PEERPROBE_'
}

test_symbols_keep_their_versions() {
	{ exports && objdump -p "$library" | awk '$1 == "SONAME" { print $2 }'; } >today
	released symbols.txt | kept today
}

test_library_exports_what_the_header_declares() {
	cc "${headers[@]}" -fsyntax-only -aux-info prototypes -xc "$top/user/include/peerprobe.h"
	sed -nE 's/.*[ *](peerprobe_\w+) \(.*/\1/p' prototypes | sort >declared
	has declared .
	exports | sed 's/@.*//' | sort -u | diff declared -
}

# Other projects link it, and should not have to take the reports' dependencies along.
test_library_does_not_need_json_c() {
	run 0 ldd "$library"
	has out 'libc\.so'
	lacks out json-c
}

test_released_symbol_version_gains_no_function() {
	released symbols.txt >old
	exports | grep -Ff <(grep -o '@@.*' old) >today
	! grep -vxFf old today || fail "these are new; list them under a new version"
}

test_headers_keep_their_constants_layouts_and_prototypes() {
	local include
	for include in "$releases"/[0-9]*/include; do
		awk -f "$releases/declarations.awk" "$include"/{linux/,}peerprobe.h >facts.c
		cc -Werror -I"$include" -o before facts.c
		cc -Werror "${headers[@]}" -o after facts.c
		./before >released
		has released '^offset of struct peerprobe_ioc_'
		./after | diff released -
	done
}

# parses STATUS WORD...: $program exits with 0 if it takes the words and so comes to --help. It
# exits with 2 if it refuses them, or takes --help for a value.
parses() {
	run "$1" "${program[@]}" "${@:2}" --help --no-such-option
}

# takes OPTION [VALUE...]
takes() {
	local value
	parses $(($# > 1 ? 2 : 0)) "$1"
	[[ $1 != --* ]] || parses $(($# > 1 ? 0 : 2)) "$1=${2:-1}"
	for value in "${@:2}"; do
		parses 0 "$1" "$value"
	done
}

test_options_are_taken_with_or_without_a_value_as_before() {
	local commands command option program
	touch libze_intel_gpu.so.1
	released options.txt >options
	while read -r commands option; do
		mapfile -t option < <(expand <<<"$option")
		for command in ${commands//,/ }; do
			program=(peerprobe "$command")
			[ "$command" != lab ] || program=(peerprobe-lab)
			takes "${option[@]}" </dev/null
		done
	done <options
}

test_commands_keep_their_statuses_and_keys() {
	commands_hold host-commands.txt
}

# page KIND: of a failure of that kind, with the kind's name taken out.
page() {
	sed "s/\"pages-misplaced\"/\"$1\"/" "$releases/format1/check-misplaced.json" |
		peerprobe report --format html - | sed "s/$1//g"
}

# The page explains a kind only if the program knows it.
test_fault_kinds_keep_their_names() {
	local kind
	page no-such-kind >unknown
	page nor-this | cmp unknown -
	released kinds.txt | expand >kinds
	has kinds .
	while read -r kind; do
		! page "$kind" | cmp -s <(sed "s/$kind//g" unknown) - || fail "$kind is unknown"
	done <kinds
}

test_saved_reports_open_whole_in_every_format() {
	local report format name
	for report in "$releases"/format*/*.json; do
		for format in text json ktap junit html; do
			peerprobe report "$report" --format $format >out 2>err || [[ $? == [14] ]]
			has out .
			is err ""
			mv out $format
		done
		jq -s '.[0] == .[1]' "$report" json >same
		is same true
		has junit '</testsuites?>$'
		has html '</html>$'
		while read -r name; do
			[ "$(grep -lF "$name" ktap junit | wc -l)" = 2 ] || fail "$report: no case $name"
		done < <(jq -r '(.results, .changes | .[]?.name), .findings[]?.kind' "$report")
	done
}

run_tests
