#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What past releases promised, as far as it needs the lab. ../interfaces_test.sh has the rest.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"
releases=$build/release
# shellcheck source=selftests/release/release.sh
. "$releases/release.sh"

# with_fault KIND COMMAND...
with_fault() (
	trap 'echo none >/sys/kernel/debug/simfault/kind' EXIT
	echo "$1" >/sys/kernel/debug/simfault/kind
	"${@:2}"
)

test_programs_built_against_old_headers_run() {
	local release
	for release in "$releases"/[0-9]*; do
		LD_LIBRARY_PATH=$build/lib run 0 "$release/old_program"
	done
}

test_commands_keep_their_statuses_and_keys() {
	hold_buffer
	commands_hold guest-commands.txt
}

test_default_cases_keep_their_names() {
	# check_test.sh leaves this behind, if it ran in this guest.
	local report=/tmp/default-check.json
	[ -s $report ] || run 0 peerprobe check -o $report
	run 0 peerprobe report --format ktap $report
	awk '$1 == "ok" { print $3 }' out >today
	released cases.txt | kept today
}

run_tests
