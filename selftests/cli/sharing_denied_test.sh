#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# IPC when the other process may not be traced, stops, or dies.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

test_yama_is_named_and_the_socket_still_works() {
	local scope=/proc/sys/kernel/yama/ptrace_scope
	# shellcheck disable=SC2064
	trap "echo $(<$scope) >$scope" EXIT
	echo 2 >$scope
	run 0 setpriv --bounding-set -sys_ptrace peerprobe check --size 4K --format json \
		--memory ipc/opaque-socket,ipc/opaque-pidfd,ipc/opaque-driver
	holds 'all(.results[]; if .style == "opaque-socket" then .verdict == "pass" else
		.verdict == "skip" and .kind == "fd-transfer-denied" and
		(.reason | test("Yama.*scope 2.*CAP_SYS_PTRACE")) end)'
}

# disturb SIGNAL: send it to the exporter as soon as there is one. No process may stay behind.
disturb() {
	local check spawner='' exporter='' status=0
	peerprobe check --memory ipc/host --size 4K --format json >out &
	check=$!
	# Without a fork, which on a busy host can take longer than the exporter does to start.
	until [ -n "$exporter" ]; do
		read -r spawner _ <"/proc/$check/task/$check/children" || true
		[ -z "$spawner" ] || read -r exporter _ <"/proc/$spawner/task/$spawner/children" || true
		kill -0 "$check"
	done
	kill "-$1" "$exporter"
	wait "$check" || status=$?
	[ "$status" = 1 ] || fail "exit $status"
	[ ! -e "/proc/$exporter" ] && [ ! -e "/proc/$spawner" ]
}

test_process_that_dies_fails_the_case() {
	disturb KILL
	holds 'all(.results[]; .verdict == "fail" and (.reason | test("has died")))'
}

test_process_that_hangs_times_out() {
	disturb STOP
	holds 'all(.results[]; .verdict == "fail" and (.reason | test("no answer in 20 s")))'
}

run_tests
