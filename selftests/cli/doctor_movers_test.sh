#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What doctor says of a NIC and a second card, and that the command it ends with gives a verdict.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic
require_second_card

movers='[.results[] | select(.mover) | [.name, .status] | join(" ")]'

# next_proves ENGINE: run the next command of the report in out, as nobody.
next_proves() {
	local next
	holds ".summary | .answer == \"yes\" and .mover == \"$1\" and (.next | test(\"^sudo\") | not)"
	read -ra next < <(jq -r .summary.next out)
	run 0 "${nobody[@]}" "${next[@]}" --memory device --size 4K --format json
	holds ".summary.peer_to_peer > 0 and .machine.peers[0].engine == \"$1\""
}

test_root_with_the_module_has_every_mover() {
	run 0 peerprobe doctor --format json
	holds "$movers"' == ["mover/dma ok", "mover/rdma/rxe0 ok", "mover/gpu ok", "mover/cpu ok"]'
	holds '[.machine.peers[] | [.name, .engine]] ==
		[["dma0chan0", "dma"], ["rxe0", "rdma"], ["gpu0", "gpu"], ["gpu1", "gpu"]]'
	holds 'all(.results[] | select(.peer); .allowed == "yes" and .evidence == "kernel")'
}

test_second_card_can_be_named() {
	run 0 peerprobe doctor --peer gpu1
	has out '^ok +route +gpu1 to gpu0'
	has out 'from gpu1 to gpu0. Next: [^ ]*peerprobe check --peer gpu1$'
	run 1 peerprobe doctor --device gpu1 --peer gpu1
	has out '^PROBLEM +route .* no PCIe peers'
}

test_nobody_needs_no_module() {
	unload_module
	run 0 "${nobody[@]}" peerprobe doctor --format json
	holds "$movers"' == ["mover/dma note", "mover/rdma/rxe0 ok", "mover/gpu ok", "mover/cpu note"]'
	holds '.results[] | select(.name == "module/state") | .status == "warning"'
	holds '[.results[] | select(.peer == "rxe0") | .evidence] == ["trial", "trial"]'
	next_proves rdma
}

test_port_that_is_down_leaves_the_second_card() {
	unload_module
	set_port down DOWN
	run 0 "${nobody[@]}" peerprobe doctor --format json
	holds '.results[] | select(.name == "mover/rdma/rxe0") | .status == "note" and
		.kind == "peer-unavailable" and (.reason | test("down")) and (.remedy | test("ip link"))'
	next_proves gpu
}

run_tests
