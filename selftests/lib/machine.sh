# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which of the lab's machines this is, as read off the guest itself.

in_lab() {
	grep -qsx peerprobe-lab /sys/class/dmi/id/product_name
}

lab_gpus() {
	compgen -G '/sys/bus/pci/drivers/simgpu/0000:*' | wc -l
}

# In MiB, and 0 without a GPU. It is the third BAR.
lab_vram() {
	local gpus=(/sys/bus/pci/drivers/simgpu/0000:*) start end
	read -r start end _ < <(sed -n 3p "${gpus[0]}/resource" 2>/dev/null)
	echo $(((end - start + 1) >> 20))
}

lab_topology() {
	if [ -n "$(lspci -nd 104c:8232)" ]; then
		echo switch
	elif grep -q '^cpu family.*: 2[3-9]$' /proc/cpuinfo; then
		echo zen
	else
		echo split
	fi
}

# lab_has 'OPTION [VALUE]': 8G stands for that or more, 512M for that or less, 2 GPUs for 2 to 4.
lab_has() {
	case $1 in
	--nic) [ -e /sys/module/simnic ] ;;
	'--gpu '*) grep -qsx "${1#* }" /sys/module/simgpu/parameters/model ;;
	'--gpus 1') (($(lab_gpus) == 1)) ;;
	'--gpus 2') (($(lab_gpus) >= 2)) ;;
	'--vram 8G') (($(lab_vram) >= 8192)) ;;
	'--vram 512M') (($(lab_vram) <= 512)) ;;
	'--topology '*) [ "$(lab_topology)" = "${1#* }" ] ;;
	'--kernel 6.12') [[ $(uname -r) == 6.12.*+deb12* ]] ;;
	'--kernel debug') [ -e /sys/kernel/debug/kmemleak ] ;;
	*) echo "lab_has does not know '$1'" && exit 1 ;;
	esac
}

# require_lab ['OPTION [VALUE]'...]: or else skip the program.
# shellcheck disable=SC2120
require_lab() {
	local option
	in_lab || skip_all "needs the simulated devices of peerprobe-lab"
	for option; do
		lab_has "$option" || skip_all "needs peerprobe-lab $*"
	done
}

# case_needs 'OPTION [VALUE]': or else skip this case.
case_needs() {
	lab_has "$1" || skip "needs peerprobe-lab $1"
}

# iommu_mode DEVICE: from its sysfs directory, as reports name it.
iommu_mode() {
	case $(cat "$1/iommu_group/type" 2>/dev/null) in
	DMA*) echo translating ;;
	identity) echo passthrough ;;
	*) echo off ;;
	esac
}
