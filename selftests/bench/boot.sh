#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: boot.sh PEERPROBE_LAB DIR
# The lab takes turns with its kernel on a bare machine, whose init exits.
# Prints NAME OURS BASELINE.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/../../user/lab/scripts/common.sh"
# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

lab=$1 work=$2 tree=$(guest_tree)
kernel=$tree/usr/lib/modules/$(<"$tree/kernel-release.txt")/vmlinuz

mkdir -p "$work"
echo 'int main(void) { return 0; }' | cc -static -s -xc -o "$work/init" -
(cd "$work" && echo init | cpio --quiet -o -H newc >initramfs.cpio)

bare() {
	timeout 120 qemu-system-x86_64 -nodefaults -no-user-config -no-reboot -display none -nic none \
		-machine q35,sata=off,smbus=off,usb=off,i8042=off -accel tcg -cpu max,la57=off \
		-smp 2 -m 3G -kernel "$kernel" -initrd "$work/initramfs.cpio" \
		-serial "file:$work/console" -append "console=ttyS0 loglevel=5 panic=-1 no_timer_check
		maxcpus=1 mitigations=off cryptomgr.notests init_on_alloc=0"
	grep -q 'kill init! exitcode=0x00000000' "$work/console"
}

for _ in {1..5}; do
	ours=$(nanoseconds "$lab" --accel tcg -- true)
	baseline=$(nanoseconds bare)
	echo "lab_vs_empty_init $ours $baseline"
done
