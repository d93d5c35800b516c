#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: modules.sh TREE SOURCE WORK [MAKE-ARGUMENT...]
# Builds SOURCE (kmod/) in WORK, with the headers and compiler in TREE.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

tree=$1 source=$2 work=$3

# Copy by content, so that make sees every change whatever the files' dates.
mkdir -p "$work"
touch "$work/sources"
(cd "$source" && find . -type f | sort) >"$work/sources.new"
comm -23 "$work/sources" "$work/sources.new" | (cd "$work" && xargs -r -d '\n' rm -f)
mv "$work/sources.new" "$work/sources"
while read -r file; do
	cmp -s "$source/$file" "$work/$file" || install -D "$source/$file" "$work/$file"
done <"$work/sources"

in_tree "$tree" "$work" make -s -j"$(nproc)" -C "/lib/modules/$(<"$tree/kernel-release.txt")/build" \
	M=/mnt PEERPROBE_LAB=y CONFIG_DEBUG_INFO_BTF_MODULES= "${@:4}" modules
