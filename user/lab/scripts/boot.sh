#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: boot.sh TREE SOURCE INIT BOOT
# Makes the directory BOOT: a kernel, its root, and an initramfs with INIT and the modules.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

tree=$1 source=$2 init=$3 boot=$4
release=$(<"$tree/kernel-release.txt")
work=$tree.kmod
partial=$cache/boot.partial

need cpio cpio
need xz xz-utils
echo "lab: building the modules for Linux $release"
logged "the modules do not build for Linux $release" "$scripts/modules.sh" "$tree" "$source" "$work"

rm -rf "$partial"
mkdir -p "$partial"/initramfs/{dev,modules}
cp "$init" "$partial/initramfs/init"
cd "$partial/initramfs"

# Stock modules first, in dependency order. Unpacking them here spares the emulated CPU.
# shellcheck disable=SC2016
in_tree "$tree" "$work" sh -c 'modprobe -S "$0" -a --show-depends \
	virtio_pci virtio_console 9pnet_virtio 9p overlay \
	$(modinfo -F depends /mnt/*/*.ko | tr , " ")' "$release" |
	awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r path; do
	name=$(basename "$path" .xz)
	xz -dcf "$tree$path" >"modules/$name"
	echo "${name%.ko}"
done >modules/order
for path in "$work"/*/*.ko; do
	cp "$path" modules/
	basename "$path" .ko
done >>modules/order

find . | cpio --quiet -o -H newc -R 0:0 >../initramfs.cpio
cd "$partial"
rm -r initramfs
ln -s "../${tree##*/}" root
ln -s "root/usr/lib/modules/$release/vmlinuz" vmlinuz
sync initramfs.cpio
mv "$partial" "$boot"
# Other checkouts may be booting theirs, so keep the latest few.
find "$cache" -maxdepth 1 -name 'boot-*' -printf '%T@ %p\n' | sort -rn | tail -n +9 |
	cut -d ' ' -f 2- | xargs -r -d '\n' rm -rf
