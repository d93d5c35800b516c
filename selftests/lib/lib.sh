# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For shell tests. Each function named test_* is a case; it runs in a subshell, in a
# scratch directory, and fails at its first failing command.

here=$(cd "$(dirname "$0")" && pwd)
for helpers in "$here"/{..,../..}/kselftest/ktap_helpers.sh \
	"${KSRC:-}/tools/testing/selftests/kselftest/ktap_helpers.sh"; do
	[ -r "$helpers" ] && break
done
# shellcheck source=/dev/null
. "$helpers"
# shellcheck source=selftests/lib/machine.sh
. "$(dirname "${BASH_SOURCE[0]}")/machine.sh"

skip_all() {
	ktap_print_header
	ktap_skip_all "$1"
	exit "$KSFT_SKIP"
}

# skip REASON: end this case, as one that this machine cannot run.
skip() {
	echo "$1"
	: >"$scratch/.skipped"
	exit
}

fail() {
	echo "$*"
	return 1
}

# run STATUS COMMAND...: its streams go to the files out and err.
run() {
	local status=0
	"${@:2}" >out 2>err || status=$?
	[ "$status" = "$1" ] || fail "${*:2}: exit $status, not $1: $(tail -n 30 out err)"
}

# has FILE REGEX
has() {
	grep -qE -- "$2" "$1" || fail "no '$2' in: $(tail -n 40 "$1")"
}

# lacks FILE REGEX
lacks() {
	! grep -E -- "$2" "$1" || fail "'$2' should not be in $1"
}

# is FILE TEXT
is() {
	[ "$(<"$1")" = "$2" ] || fail "expected '$2', got '$(<"$1")'"
}

# holds FILTER [FILE]: jq finds it true of the JSON report.
holds() {
	# jq 1.6 finds anything true of an empty file.
	[ -s "${2:-out}" ] || fail "there is no report in ${2:-out}"
	jq -e "$1" "${2:-out}" >/dev/null || fail "not true: $1"
}

# refuses REGEX COMMAND...: exit status 2, one line on standard error, and nothing else.
refuses() {
	run 2 "${@:2}"
	has err "$1"
	is out ""
	[ "$(wc -l <err)" = 1 ] || fail "more than one line: $(<err)"
}

# hidden PATH COMMAND...: as if the file were empty, or the directory.
hidden() {
	# shellcheck disable=SC2016
	unshare --mount sh -c '
		if [ -d "$0" ]; then mount -t tmpfs empty "$0"; else mount --bind /dev/null "$0"; fi
		exec "$@"' "$@"
}

run_tests() {
	local name scratch tests
	mapfile -t tests < <(compgen -A function test_ | grep -E "${TESTS:-.}")
	ktap_print_header
	ktap_set_plan "${#tests[@]}"
	for name in "${tests[@]}"; do
		scratch=$(mktemp -d)
		(
			set -e
			cd "$scratch"
			"$name"
		) 2>&1 </dev/null | sed 's/^/# /'
		if [ "${PIPESTATUS[0]}" != 0 ]; then
			ktap_test_fail "${name#test_}"
		elif [ -e "$scratch/.skipped" ]; then
			ktap_test_skip "${name#test_}"
		else
			ktap_test_pass "${name#test_}"
		fi
		rm -rf "$scratch"
	done
	# kselftest's own helper exits with 0 even if every case skipped.
	if ((KTAP_CNT_SKIP == ${#tests[@]})); then
		ktap_print_totals
		exit "$KSFT_SKIP"
	fi
	ktap_finished
}
