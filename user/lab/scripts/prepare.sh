#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: prepare.sh SOURCE INIT KERNEL RUNTIME 'PACKAGE...' [MODULE-SOURCE...]
# Brings the cache up to date, and writes paths to descriptor 3: the boot directory, the root,
# and the directory of the user's own modules if there are any.
# Directories are named after what went into them, so a stale one is never used.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

source=$1 init=$2 name=$3 runtime=$4
mapfile -t packages < <(xargs -r -n 1 <<<"$5" | sort -u)

[ "$(uname -m)" = x86_64 ] || die "the lab needs an x86-64 host, to run its guest's compiler"
need qemu-system-x86_64:qemu-system-x86 cpio xz:xz-utils {flock,unshare}:util-linux mount \
	find:findutils cmp:diffutils awk:mawk

# Under a lock of its own, so that other guests can boot meanwhile.
build_debug_kernel() {
	local archive=${PEERPROBE_KERNEL_SOURCE:-/usr/src/linux-source-6.12.tar.xz} recipe
	[ -r "$archive" ] ||
		die "$archive is missing: install linux-source-6.12, or set PEERPROBE_KERNEL_SOURCE"
	name=$cache/debug-$(stat -Lc '%n %s %Y' "$archive" | digest)
	recipe=$(cat "$scripts"/{lab,debug}.config | digest)
	lock_cache debug
	grep -qsx "$recipe" "$name/recipe.txt" && return
	rm -f "$name/recipe.txt"
	"$scripts/debug-kernel.sh" "$archive" "$name"
	echo "$recipe" >"$name/recipe.txt"
}

[ "$name" != debug ] || build_debug_kernel
if [[ $name == /* ]]; then
	products=("$name"/{arch/x86/boot/bzImage,Module.symvers,include/config/kernel.release})
	ls "${products[@]}" >/dev/null 2>&1 ||
		die "--kernel: $name holds no built x86 kernel: run 'make bzImage modules' there"
fi

lock_cache
tree=$(guest_tree)
[ -d "$tree" ] || "$scripts/guest.sh" "$tree"

# Under a lock of their own, too. Their name lets them go when the guest is replaced.
root=$tree
if ((${#packages[@]})); then
	root=$tree.packages-$(cat "$tree/versions.txt" "$scripts/packages.sh" - <<<"${packages[*]}" |
		digest)
	lock_cache packages
	[ -d "$root" ] || "$scripts/packages.sh" "$tree" "$root" "${packages[@]}"
	touch "$root"
	keep_latest 8 '*.packages-*'
	lock_cache
fi

# Level Zero's loader would pass over it in silence.
if [ -n "$runtime" ]; then
	logged "--runtime: the guest cannot load $runtime: put the libraries it needs beside it" \
		in_tree "$root" "${runtime%/*}" \
		env LD_LIBRARY_PATH=/mnt ld.so --list "/mnt/${runtime##*/}"
fi

# A kernel is a directory with lib/modules/RELEASE/{vmlinuz,build}, as the guest's own is.
case $name in
default)
	kernel=$tree
	;;
/*)
	kernel=$cache/kernel-$(digest <<<"$name")-$(find "${products[@]}" "$name" -type f \
		\( -name bzImage -o -name '*.ko' \) -printf '%T@\n' | digest)
	[ -d "$kernel" ] || "$scripts/tree-kernel.sh" "$name" "$kernel"
	;;
*)
	kernel=$cache/kernel-$name-$(digest <"$scripts/stock-kernel.sh")
	[ -d "$kernel" ] || "$scripts/stock-kernel.sh" "$name" "$kernel"
	;;
esac

boot=$cache/boot-$({
	cat "$tree/versions.txt" "$kernel/versions.txt" "$init" "$scripts"/{boot,kbuild,modules}.sh
	echo "${tree##*/} ${kernel##*/}"
	cd "$source" && find . -type f -exec sha256sum {} + | sort
} | digest)
[ -d "$boot" ] || "$scripts/boot.sh" "$tree" "$kernel" "$source" "$init" "$boot"
touch "$boot"

awk 'NR == FNR { tested[$1] = $2; next }
	$1 in tested && tested[$1] != $2 {
		print "lab: the guest has " $1 " " $2 "; peerprobe was tested with " tested[$1]
	}' "$scripts/tested-versions.txt" "$root/versions.txt"
printf '%s\n' "$boot" "$root" >&3
(($# == 5)) || exec "$scripts/own-modules.sh" "$kernel" "${@:6}"
