# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For tests of the movers that need no module.

require_lab
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
switches=/sys/kernel/debug/simfault
engine=$(realpath /sys/class/dma/dma0chan0/device)

require_nic() {
	require_lab --nic
}

require_second_card() {
	require_lab '--gpus 2'
}

# A case that calls one of the functions below must set no trap of its own.
restore() {
	echo none >$switches/kind
	[ -e /dev/peerprobe ] || insmod /run/peerprobe-lab/modules/peerprobe.ko
	[ -e "$engine/driver" ] || basename "$engine" >/sys/bus/pci/drivers_probe
	[ ! -e /sys/module/simnic ] || set_port up ACTIVE
}

unload_module() {
	trap restore EXIT
	rmmod peerprobe
	chmod 777 .
}

unbind_engine() {
	trap restore EXIT
	basename "$engine" >"$engine/driver/unbind"
}

inject() {
	trap restore EXIT
	echo "$1" >$switches/kind
}

# set_port up|down STATE
set_port() {
	trap restore EXIT
	ip link set nic "$1"
	for _ in {1..50}; do
		! grep -q "$2" /sys/class/infiniband/rxe0/ports/1/state || return 0
		sleep 0.1
	done
	fail "the port is not $2"
}

# proves ENGINE EVIDENCE: the report in out has enough passes in VRAM, one at a pooled offset.
proves() {
	holds "[.results[] | select(.peer_to_peer)] | length >= 20 and
		all(.verdict == \"pass\" and .placement == \"vram\" and .engine == \"$1\" and
			.placement_evidence == \"$2\") and any(.true_offset > .offset)"
}

# fails_as KIND
fails_as() {
	holds "[.results[] | select(.verdict == \"fail\").kind] | unique == [\"$1\"]"
}
