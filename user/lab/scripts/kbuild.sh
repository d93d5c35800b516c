# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Modules for a KERNEL of the cache: building ours or the user's, and finding the stock ones.

has_own_compiler() {
	[ -e "$1/usr/bin/make" ]
}

# kbuild_path KERNEL WORK: what the compiler calls WORK.
kbuild_path() {
	if has_own_compiler "$1"; then echo /mnt; else echo "$2"; fi
}

# kbuild KERNEL WORK [MAKE-ARGUMENT...]
kbuild() {
	local build arguments
	build=/lib/modules/$(<"$1/kernel-release.txt")/build
	arguments=(M="$(kbuild_path "$1" "$2")" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}" modules)
	if has_own_compiler "$1"; then
		in_tree "$1" "$2" make -s -j"$(nproc)" -C "$build" "${arguments[@]}"
	else
		need make
		! grep -q ^CONFIG_CC_IS_CLANG=y "$1$build/.config" || arguments+=(LLVM=1)
		kernel_make -C "$1$build" "${arguments[@]}"
	fi
}

# unpack_stock KERNEL DIRECTORY NAME...: put these stock modules and all that they need there,
# and list them in the order for loading. Unpacking them here spares the emulated CPU.
unpack_stock() {
	local path name
	in_tree "$(guest_tree)" "$1" \
		modprobe -d /mnt -S "$(<"$1/kernel-release.txt")" -a --show-depends "${@:3}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r path; do
		name=$(basename "$path" .xz)
		xz -dcf "$1${path#/mnt}" >"$2/$name" || exit
		echo "${name%.ko}"
	done
}
