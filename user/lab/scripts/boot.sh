#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: boot.sh TREE KERNEL SOURCE INIT BOOT
# Makes the directory BOOT: a kernel, its root, and an initramfs with INIT and the modules.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

tree=$1 kernel=$2 source=$3 init=$4 boot=$5
release=$(<"$kernel/kernel-release.txt")
work=$kernel.kmod
partial=$cache/boot.partial

need_namespace
echo "lab: building the modules for Linux $release"
logged "the modules do not build for Linux $release" "$scripts/modules.sh" "$kernel" "$source" "$work"

rm -rf "$partial"
mkdir -p "$partial"/initramfs/{dev,modules}
cp "$init" "$partial/initramfs/init"
cd "$partial/initramfs"

mapfile -t ours < <(sed -E 's#.*/##; s/\.k?o$//' "$work/modules.order")
for name in "${ours[@]}"; do
	[ "$name" = peerprobe ] && directory=$work || directory=$work/lab
	cp "$directory/$name/$name.ko" modules/
done
mapfile -t needed < <(in_tree "$tree" "$PWD/modules" sh -c 'modinfo -F depends /mnt/*.ko' |
	tr , '\n' | grep -vxFf <(printf '%s\n' "${ours[@]}" ''))

# Stock modules first, in dependency order. Unpacking them here spares the emulated CPU.
in_tree "$tree" "$kernel" modprobe -d /mnt -S "$release" -a --show-depends \
	virtio_pci virtio_console 9pnet_virtio 9p overlay "${needed[@]}" |
	awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r path; do
	name=$(basename "$path" .xz)
	xz -dcf "$kernel${path#/mnt}" >"modules/$name"
	echo "${name%.ko}"
done >modules/order
printf '%s\n' "${ours[@]}" >>modules/order

find . | cpio --quiet -o -H newc -R 0:0 >../initramfs.cpio
cd "$partial"
rm -r initramfs
ln -s "../${tree##*/}" root
ln -s "../${kernel##*/}/usr/lib/modules" modules
ln -s "modules/$release/vmlinuz" vmlinuz
ln -s "../${work##*/}" objects
sync initramfs.cpio
mv "$partial" "$boot"
# Other checkouts may be booting theirs, so keep the latest few.
find "$cache" -maxdepth 1 -name 'boot-*' -printf '%T@ %p\n' | sort -rn | tail -n +17 |
	cut -d ' ' -f 2- | xargs -r -d '\n' rm -rf
