#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe inspect' on a running program's buffer, and the UCX example.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

test_pid_alone_lists_the_dmabufs() {
	hold_buffer
	run 0 peerprobe inspect --pid "$PID" --format json
	holds ".dmabufs == [{fd: $FD, inode: $(stat -Lc %i "/proc/$PID/fd/$FD"), size: 3145728, exporter: \"drm\"}]"
	refuses "fd 1 of process $PID is not a dma-buf" peerprobe inspect --pid "$PID" --fd 1
	refuses "has no fd 999" peerprobe inspect --pid "$PID" --fd 999
	refuses "use sudo" setpriv --reuid 65534 peerprobe inspect --pid "$PID" --fd "$FD"
	refuses "past the end of this 3 MiB" peerprobe inspect --pid "$PID" --fd "$FD" --offset 3M
}

test_pointer_is_found_in_a_traced_process() {
	local pointer
	hold_buffer
	refuses "does not run under this 'peerprobe trace'" peerprobe inspect --pid "$PID" --pointer 0x1000
	mkfifo orders answers
	peerprobe trace -- "$client" hold-pooled correct <orders >answers 2>/dev/null &
	exec 8>orders 9<answers
	read -r _ PID FD pointer < <(grep -m 1 holding <&9)
	run 0 peerprobe inspect --pid "$PID" --pointer "$(printf %#X $((pointer + 5)))" --format json
	holds '.dmabuf.size == 2097152 and .at.offset == 4101'
	refuses 'no exported memory' peerprobe inspect --pid "$PID" --pointer "$(printf %#x $((pointer - 1)))"
	refuses 'has been freed' peerprobe inspect --pid "$PID" --pointer "$(printf %#x $((pointer + 4096)))"
}

test_root_is_told_what_refuses_it() {
	local scope=/proc/sys/kernel/yama/ptrace_scope
	hold_buffer
	# shellcheck disable=SC2064
	trap "echo $(<$scope) >$scope" EXIT
	echo 2 >$scope
	refuses "Yama's ptrace_scope 2.*CAP_SYS_PTRACE" setpriv --bounding-set -sys_ptrace \
		peerprobe inspect --pid "$PID" --fd "$FD"
}

test_offset_is_followed_to_the_bar() {
	local start
	hold_buffer
	run 0 peerprobe inspect --pid "$PID" --fd "$FD" --offset 2500001 --format json
	holds '.dmabuf.placement == "vram" and ([.runs[].length] | add) == 3145728 and
		(.segments[.at.segment] | .offset <= 2500001 and .offset + .length > 2500001)'
	read -r start _ < <(sed -n 3p "/sys/bus/pci/devices/$(jq -r .at.device out)/resource")
	(($(jq -r .at.physical out) == start + $(jq .at.bar_offset out)))

	# rand_r() from seed 0 begins with 1012484, 1716955679.
	run 0 peerprobe inspect --pid "$PID" --fd "$FD" --offset 1 --length 7
	has out '^ +0  \*[Vv]{63}$'
	has out '^offset 0x1 -> segment 0 -> DMA address 0x'
	has out '^ +1  73 0f 00 1f aa 56 66 +\|s....Vf\|$'
}

test_live_buffer_is_not_migrated_without_leave() {
	hold_buffer
	refuses "could migrate.*--may-move" peerprobe inspect --pid "$PID" --fd "$FD" --attach pinned
	run 0 peerprobe inspect --pid "$PID" --fd "$FD" --attach pinned --may-move
}

test_memory_of_another_device_than_named_is_a_finding_and_is_not_read() {
	hold_buffer
	run 1 peerprobe inspect --pid "$PID" --fd "$FD" --device 00:01.0 --offset 0 --format json
	holds '.findings[0].kind == "outside-bar" and .at.bytes == null'
}

# The offsets are those at which the runtime is known to put them, whatever UCX says.
test_ucx_is_judged_by_independently_known_offsets() {
	local expected='(($2 - 1) * 4096 * pooled + substr($4, 2))' option
	case_needs_ucx
	for option in "" --export; do
		"$build/examples/ucx_offsets" $option >out || [ $? = 1 ]
		awk -v pooled=$((${#option} == 0)) '/^(device|host) / {
			truth = sprintf("0x%x", '"$expected"'); judged++
			verdict = $6 == truth ? "ok" : "FAIL pool-offset-missing:"
			if ($8 != truth || index($0, " " verdict) == 0) { print; exit 1 }
		} END { exit judged != 12 }' out
		has out '^shared 1 .*UCX gives no dma-buf'
	done
	has out '^0 of UCX'
}

test_ucx_example_is_traced_without_false_alarms() {
	case_needs_ucx
	run 4 peerprobe trace --format json -o run.json -- "$build/examples/ucx_offsets" --export
	holds '.findings == [] and .summary.exports >= 12' run.json
}

run_tests
