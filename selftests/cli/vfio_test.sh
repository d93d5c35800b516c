#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# vfio-pci as the exporter, of the second card's memory.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab
if ! grep -q '^cpu family.*25$' /proc/cpuinfo || lspci | grep -q XIO3130 ||
	[ ! -e /sys/module/simnic ]; then
	skip_all "needs peerprobe-lab --topology zen --gpus 2 --nic"
fi
# shellcheck source=selftests/lib/vfio.sh
. "$here/lib/vfio.sh"

# set_domain identity|DMA-FQ: of the DMA engine.
set_domain() {
	basename "$engine" >"$engine/driver/unbind"
	echo "$1" >"$engine/iommu_group/type"
	basename "$engine" >/sys/bus/pci/drivers_probe
}

passes_in_the_bar() {
	holds '.summary.failed == 0 and ([.results[] | select(.peer_to_peer and .engine == "dma" and
		.device == "'"$card"'") | [.attach, .direction]] | unique | length == 4)'
}

test_bar_passes_by_dma_and_the_user_is_told() {
	vfio 0 one-range --require p2p
	passes_in_the_bar
	has err "^peerprobe: this run writes to BAR 2 of $card, and VFIO resets that device$"
}

test_manuals_commands_work_as_shown() {
	trap 'bind $gpu' EXIT
	sed -n '/^  \$ /,/^$/s/^  //p' "$here/clients/other-exporters.rst" >shown
	run 0 bash -ec "exec 2>&1; $(sed -n 's/^\$ //p' shown)"
	grep -v '^\$ ' shown >expected
	is <(grep -xFf expected out) "$(<expected)"
}

test_three_ranges_are_a_finding_or_a_pass() {
	if "$with" "$card,3" 3M peerprobe inspect --fd 9 -o inspect.json; then
		vfio 0 three-ranges
		passes_in_the_bar
		return
	fi
	holds '.findings | length == 1 and .[0].kind == "import-failed" and
		(.[0].remedy | test("d57e3a7d880d"))' inspect.json
	run 1 peerprobe report inspect.json
	vfio 1 three-ranges
	fails_as import-failed
	run 1 "$with" "$card,3" 3M peerprobe check --fd 9 --format json
	fails_as import-failed
}

test_three_ranges_pass_without_translation() {
	trap 'set_domain DMA-FQ' EXIT
	set_domain identity
	vfio 0 three-ranges --peer dma0chan0
	passes_in_the_bar
	holds 'all(.results[] | select(.peer_to_peer); .segments == 3)'
}

test_inspect_finds_the_exporting_device() {
	trap 'bind $gpu' EXIT
	bind "$gpu" vfio-pci
	run 0 "$with" "$card,1" 3M peerprobe inspect --fd 9 --offset 0x100080 --length 4 --format json
	holds '.findings == [] and .dmabuf.placement == "vram" and
		(.at | .device == "'"$card"'" and .bytes == "80001000")'
	run 0 "$with" "$card,1" 3M peerprobe check --fd 9 --format json
	holds ".machine.devices[0].address == \"$card\""
}

test_unmappable_dmabuf_is_audited_and_compared_but_not_written() {
	run 0 "$with" "$card,1" 5M sh -ec 'peerprobe check --fd 9 --peer dma0chan0 -o check.json
		peerprobe check --fd 9 --peer dma0chan0 --list >names
		peerprobe inspect --fd 9 --offset 0x100080 --length 4 --format json'
	holds '.at.bytes == "80001000"'
	is names "$(jq -r '.results[].name' check.json)"
	holds '.summary.peer_to_peer == 0 and ([.results[] | select(.verdict == "pass").reason] |
		.[0] == "the table is sound; placement vram" and
		(.[1] | test("^dma0chan0 and .* read the same 5 MiB$")))' check.json
}

test_export_of_a_closed_device_is_no_alarm() {
	run 4 "$with" "$card,1" 1M bash -c 'exec 10>&- peerprobe check --fd 9 --peer dma0chan0'
	has out 'has revoked the dma-buf'
}

test_nic_that_cannot_be_revoked_is_a_skip() {
	vfio 4 one-range --peer rxe0
	holds '.results[0].reason | test("declines a pinned attachment")'
}

test_registers_stay_refused() {
	local nic
	nic=$(lspci -Dd 1af4:1044 | cut -d ' ' -f 1)
	# shellcheck disable=SC2064
	trap "bind $nic" EXIT
	bind "$nic" vfio-pci
	refuses "$nic may all be registers" peerprobe check --memory vfio --device "$nic"
	refuses "$nic may all be registers" "$with" "$nic,1" 4K peerprobe check --fd 9 --device "$nic"
	run 1 "$with" "$nic,1" 4K peerprobe inspect --fd 9 --offset 0 --device "$nic" --format json
	holds '.at.bytes == null'
	run 1 "$with" "$nic,1" 4K peerprobe inspect --fd 9 --offset 0 --format json
	holds '.at.bytes == null and (.findings[0] | .kind == "outside-bar" and
		(.remedy | test("Resizable") | not))'
	run 1 "$with" "$nic,1" 4K peerprobe check --fd 9 --format json
	fails_as outside-bar
}

test_only_a_named_and_bound_device_is_touched() {
	local resets
	resets=$(dmesg | grep -c "$card: resetting" || true)
	refuses "name it with --device ADDRESS; vfio-pci has $card$" peerprobe check --memory vfio
	refuses "$gpu is bound to simgpu;" peerprobe check --memory vfio --device "$gpu"
	refuses "test host in another run" peerprobe check --memory vfio,host --device "$card"
	refuses "allow that with --memory vfio" peerprobe check --case vfio/one-range --device "$card"
	refuses "--device: .*gpu0" peerprobe check --memory vfio --device gpu0
	run 0 peerprobe check --memory vfio --device "$card" --list
	has out '^vfio/three-ranges/3M/pinned/\+0/write$'
	run 0 peerprobe check --full --list
	lacks out vfio
	[ "$(dmesg | grep -c "$card: resetting")" = "$resets" ] || fail "the device was reset"
}

run_tests
