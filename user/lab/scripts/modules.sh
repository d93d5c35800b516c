#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: modules.sh KERNEL SOURCE WORK [MAKE-ARGUMENT...]
# Builds SOURCE (kmod/) in WORK, for KERNEL. The guest's own has its compiler with it.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/kbuild.sh
. "$scripts/kbuild.sh"

kernel=$1 source=$2 work=$3

# Copy by content, so that make sees every change whatever the files' dates.
mkdir -p "$work"
touch "$work/sources"
(cd "$source" && find . -type f | sort) >"$work/sources.new"
comm -23 "$work/sources" "$work/sources.new" | (cd "$work" && xargs -r -d '\n' rm -f)
mv "$work/sources.new" "$work/sources"
while read -r file; do
	cmp -s "$source/$file" "$work/$file" || install -D "$source/$file" "$work/$file"
done <"$work/sources"

kbuild "$kernel" "$work" PEERPROBE_LAB=y "${@:4}"
