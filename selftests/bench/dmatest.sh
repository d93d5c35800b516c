#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: dmatest.sh TARBALL DIR
# Builds DIR/dmatest.ko, from the kernel's source package, for the lab's default kernel.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/../../user/lab/scripts/common.sh"

tarball=$1 work=$2 tree=$(guest_tree)

mkdir -p "$work"
[ "$work/dmatest.c" -nt "$tarball" ] ||
	tar -x -m -f "$tarball" -C "$work" --strip-components=3 --wildcards '*/drivers/dma/dmatest.c'
echo 'obj-m := dmatest.o' >"$work/Kbuild"
logged "dmatest does not build" in_tree "$tree" "$work" \
	make -s -C "/lib/modules/$(<"$tree/kernel-release.txt")/build" M=/mnt \
	CONFIG_DEBUG_INFO_BTF_MODULES= modules
