# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016,SC2154
# For tests that run the clients of selftests/cli/clients on a software NIC.

require_lab
build=$here
client=$build/clients/client
accepting_nic=$build/clients/accepting_nic.so
accepting=(sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"' "$accepting_nic")
[ -x "$client" ] || skip_all "needs the clients that 'make kselftest' builds"

if [ ! -e /sys/class/infiniband/rxe0 ]; then
	modprobe -a veth rdma_rxe
	ip link add name nic type veth peer name nowhere
	ip link set nic up
	rdma link add rxe0 type rxe netdev nic
fi
[ -e /sys/class/infiniband/rxe0 ] || skip_all "needs a kernel with RDMA_RXE and VETH"

case_needs_ucx() {
	[ -x "$build/examples/ucx_offsets" ] ||
		skip "needs ucx_offsets: run 'peerprobe-lab --prepare' before building the selftests"
}

# start_holder SCENARIO: a client that keeps 3 MiB of VRAM until this shell ends. Sets PID and FD.
start_holder() {
	local word
	coproc holder { "$client" "$1" correct; }
	while read -r word PID FD <&"${holder[0]}" && [ "$word" != holding ]; do :; done
}

hold_buffer() {
	start_holder hold
}

# trace STATUS [OPTION...] -- COMMAND...: the report is in run.json.
trace() {
	run "$1" peerprobe trace -o run.json "${@:2}"
}

# accepted STATUS SCENARIO VARIANT [OPTION...]: trace the client on a NIC that accepts dma-bufs.
accepted() {
	trace "$1" "${@:4}" -- "${accepting[@]}" "$client" "$2" "$3"
}
