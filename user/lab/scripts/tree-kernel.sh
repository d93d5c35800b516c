#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: tree-kernel.sh BUILD KERNEL
# Installs the image and modules of the kernel build tree BUILD as the directory KERNEL.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

build=$1 kernel=$2
partial=$cache/kernel.partial
release=$(<"$build/include/config/kernel.release")

# Without these the guest could not even say what is wrong.
for option in MODULES BLK_DEV_INITRD DEVTMPFS DEBUG_FS VIRTIO_PCI VIRTIO_CONSOLE NET_9P_VIRTIO \
	9P_FS OVERLAY_FS DMA_ENGINE DMA_SHARED_BUFFER; do
	grep -q "^CONFIG_$option=[ym]" "$build/.config" ||
		die "--kernel: $build lacks CONFIG_$option: merge $scripts/lab.config and build again"
done

rm -rf "$partial"
mkdir -p "$partial/usr/lib"
ln -s usr/lib "$partial/lib"
logged "--kernel: cannot install the modules of $build: run 'make modules' there" \
	kernel_make -C "$build" INSTALL_MOD_PATH="$partial" INSTALL_MOD_STRIP=1 DEPMOD=true \
	CONFIG_MODULE_COMPRESS_{ALL,GZIP,ZSTD}= modules_install
cp "$build/arch/x86/boot/bzImage" "$partial/lib/modules/$release/vmlinuz"
: >"$partial/versions.txt"
finish_kernel "$partial" "$release" "$kernel"
