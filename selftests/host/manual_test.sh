#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The man pages, and what Tab offers in bash.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
top=$here/../..
pages=$top/Documentation/man
generated=$(dirname "$(command -v peerprobe)")/../share/man/man1/peerprobe.1

commands() {
	peerprobe --help | sed -nE 's/^  ([a-z]+) .*/\1/p' | grep .
}

# options COMMAND...: the long ones that its --help lists, and that one.
options() {
	{ "$@" --help && echo '  --help'; } | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' | sort -u
}

# offers LINE: what Tab offers at its end goes to the file out, sorted.
offers() {
	bash -s "$top/user/packaging/completions" "$1" 2>err <<-'END' | sort >out
		. /usr/share/bash-completion/bash_completion
		for file in "$1"/*; do . "$file"; done
		# Only readline may call the real one.
		compopt() { :; }
		COMP_LINE=$2 COMP_POINT=${#2}
		read -ra COMP_WORDS <<<"${2//=/ = }"
		[[ $2 == *' ' ]] && COMP_WORDS+=('')
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		read -r _ _ function _ < <(complete -p "${COMP_WORDS[0]}")
		"$function" "${COMP_WORDS[0]}"
		printf '%s\n' "${COMPREPLY[@]}"
	END
	is err ""
}

# completes LINE WORD...
completes() {
	offers "$1"
	is out "$(printf '%s\n' "${@:2}" | sort)"
}

test_man_pages_format_without_warnings() {
	local page
	for page in "$generated" "$pages"/*.[1-8]; do
		MANWIDTH=80 LC_ALL=C.UTF-8 run 0 man --warnings=w -l "$page"
		is err ""
		has out '^NAME'
	done
}

# Both come from one table, but roff has its own ideas about quotes, dots and dashes.
test_man_page_says_all_that_help_says() {
	local command paragraph
	MANWIDTH=1000 LC_ALL=C man -l "$generated" | tr -s ' \n' ' ' >page
	for command in $(commands); do
		peerprobe "$command" --help | sed -E '1d; s/^(  -|$)/|&/' | tr -s ' \n|' '  \n' |
			grep -o '[^ ].*[^ ]' >paragraphs
		has paragraphs '^--format FORMAT Write'
		while read -r paragraph; do
			grep -qF -- "$paragraph" page || fail "the page lacks: $paragraph"
		done <paragraphs
	done
}

test_lab_has_its_options_in_the_man_page_and_no_others() {
	sed 's/\\-/-/g' "$pages/peerprobe-lab.1" | sed -n '/^\.SH OPTIONS/,/^\.SH /p' |
		sed -n '/^\.TP/{n;p}' | grep -oE -- '--[a-z-]+' | sort | diff <(options peerprobe-lab) -
}

test_library_page_names_only_real_functions() {
	local name
	grep -oE 'peerprobe_[a-z_]+' "$pages/libpeerprobe.3" >names
	while read -r name; do
		has "$top/user/include/peerprobe.h" "^ \* $name\(\) - "
	done <names
}

# shellcheck disable=SC2046
test_commands_and_options_are_completed() {
	local command
	completes 'peerprobe ' $(commands) --help --version
	for command in $(commands); do
		completes "peerprobe $command --" $(options peerprobe "$command") \
			$([ "$command" != trace ] || echo --)
	done
	completes 'peerprobe-lab --strict --' $(options peerprobe-lab) --
	completes 'peerprobe bench ' pattern transfer import
}

test_values_are_completed() {
	completes 'peerprobe check --attach ' dynamic pinned static
	completes 'peerprobe check --engine=d' dma
	completes 'peerprobe check --format j' json junit
	completes 'peerprobe check --memory h' heap host
	completes 'peerprobe check --memory host,s' host,shared
	offers 'peerprobe inspect --pid '
	has out "^$$\$"
	completes 'peerprobe check --size '
	completes 'peerprobe-lab --iommu ' on pt off
	completes 'peerprobe-lab --fault table-' table-{overlap,short}
	completes 'peerprobe-lab --vram '
	completes 'peerprobe-lab --topology ' switch split zen
	completes 'peerprobe-lab --package '
}

test_files_are_completed_by_type() {
	mkdir dir
	touch data.json data.txt
	completes 'peerprobe diff a.json d' data.json dir
	completes 'peerprobe check -o da' data.json data.txt
	completes 'peerprobe-lab --rw d' dir
	completes 'peerprobe-lab --module d' dir
	completes 'peerprobe-lab --kernel d' default debug dir
	completes 'peerprobe-lab --kernel-log da' data.json data.txt
}

test_command_after_two_dashes_completes_as_itself() {
	completes 'peerprobe-lab --gpu max -- peerprobe check --attach p' pinned
	completes 'peerprobe trace --confirm -- peerprobe-lab --topology sp' split
}

test_manual_gives_the_releases_that_known_faults_name() {
	local releases
	releases=$(grep -oE 'runtimes [0-9.]+ to [0-9.]+' "$top/user/lib/level_zero/quirks.c" | sort -u)
	[ -n "$releases" ]
	while read -r; do
		has "$top/Documentation/sharing.rst" "$REPLY"
	done <<<"$releases"
}

run_tests
