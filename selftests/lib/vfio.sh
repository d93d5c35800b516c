# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For tests that give the second card to vfio-pci. It is given back when they end.

# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_second_card
with=$here/clients/with_dmabuf
[ -x "$with" ] || skip_all "needs the clients that 'make kselftest' builds"
modprobe vfio_iommu_type1 allow_unsafe_interrupts=1
modprobe vfio-pci || skip_all "needs vfio-pci"

devices=/sys/bus/pci/devices
# Render nodes get other numbers when an earlier test unbinds a card.
read -r gpu card < <(lspci -Dd 1af4:1110 | cut -d ' ' -f 1 | xargs)

# bind ADDRESS [DRIVER]: without one, it gets its own.
bind() {
	[ ! -e "$devices/$1/driver" ] || echo "$1" >"$devices/$1/driver/unbind"
	echo "${2:-}" >"$devices/$1/driver_override"
	echo "$1" >/sys/bus/pci/drivers_probe
}
bind "$card" vfio-pci
trap 'bind $card' EXIT

# vfio STATUS STYLE [OPTION...]
vfio() {
	run "$1" peerprobe check --memory "vfio/$2" --device "$card" --format json "${@:3}"
}
