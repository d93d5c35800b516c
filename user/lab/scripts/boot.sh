#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: boot.sh TREE KERNEL SOURCE INIT BOOT
# Makes the directory BOOT: a kernel, its root, and an initramfs with INIT and the modules.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/kbuild.sh
. "$scripts/kbuild.sh"

tree=$1 kernel=$2 source=$3 init=$4 boot=$5
release=$(<"$kernel/kernel-release.txt")
work=$kernel.kmod
partial=$cache/boot.partial

need_namespace
echo "lab: building the modules for Linux $release"
logged "the modules do not build for Linux $release" "$scripts/modules.sh" "$kernel" "$source" "$work"

# add_modules 'STOCK...' OURS...: put these, and all that they need, in ./modules.
add_modules() {
	local name directory needed
	for name in "${@:2}"; do
		[ "$name" = peerprobe ] && directory=$work || directory=$work/lab
		cp "$directory/$name/$name.ko" modules/
	done
	mapfile -t needed < <({
		tr ' ' '\n' <<<"$1"
		in_tree "$tree" "$PWD/modules" sh -c 'modinfo -F depends /mnt/*.ko' | tr , '\n'
	} | grep -vxFf <(printf '%s\n' "${@:2}" ''))

	unpack_stock "$kernel" modules "${needed[@]}" >modules/order
	printf '%s\n' "${@:2}" >>modules/order
}

# make_initramfs NAME 'STOCK...' OURS...
make_initramfs() {
	mkdir -p "$partial"/initramfs/{dev,modules}
	cd "$partial/initramfs"
	cp "$init" init
	add_modules "${@:2}"
	find . | cpio --quiet -o -H newc -R 0:0 >"../$1"
	cd "$partial"
	rm -r initramfs
	sync "$1"
}

rm -rf "$partial"
stock='virtio_pci virtio_console 9pnet_virtio 9p overlay'
mapfile -t ours < <(sed -E 's#.*/##; s/\.k?o$//; /^simnic$/d' "$work/modules.order")
make_initramfs initramfs.cpio "$stock" "${ours[@]}"
# A second one, so that a guest without --nic need not unpack the RDMA modules.
if grep -q simnic "$work/modules.order"; then
	make_initramfs initramfs-nic.cpio "$stock veth ib_uverbs rdma_rxe" "${ours[@]}" simnic
fi

ln -s "../${tree##*/}" root
ln -s "../${kernel##*/}/usr/lib/modules" modules
ln -s "modules/$release/vmlinuz" vmlinuz
ln -s "../${work##*/}" objects
mv "$partial" "$boot"
keep_latest 16 'boot-*'
