#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: own-modules.sh KERNEL SOURCE...
# Builds copies of the SOURCE directories of --module, and writes a directory's path to descriptor 3.
# That has the modules with their order, and those of KERNEL that they need under stock/.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/kbuild.sh
. "$scripts/kbuild.sh"

kernel=$1 sources=("${@:2}")
release=$(<"$kernel/kernel-release.txt")
partial=$cache/own.partial
# Version control, and what a build for another kernel has left.
ignored=(.git .hg .svn '*.o' '*.ko' '*.ko.*' '*.mod' '*.mod.c' '.*.cmd' '.*.d' '.tmp_*'
	modules.order Module.symvers)

# list_files SOURCE: a checksum and a name for each, ending in NUL.
list_files() (
	local name pruned=(-samefile "$cache")
	for name in "${ignored[@]}"; do
		pruned+=(-o -name "$name")
	done
	cd "$1" && find -L . \( "${pruned[@]}" \) -prune -o -type f -print0 | sort -z |
		xargs -0 -r sha256sum -z
)

# shape LIST: while it stays the same, make can tell what is stale.
shape() {
	sed -zE '/\/(Kbuild|Makefile)$/!s/^[^ ]*//' "$1"
}

# update_copy SOURCE LIST WORK: by content, so that make sees every change whatever the dates.
update_copy() {
	if [ ! -e "$3.files" ] || ! cmp -s <(shape "$2") <(shape "$3.files"); then
		rm -rf "$3"
		mkdir -p "$3"
		: >"$3.files"
	fi
	# Until a build has ended by itself, nothing in WORK can be trusted.
	mv "$3.files" "$3.before"
	comm -z -23 <(sort -z "$2") <(sort -z "$3.before") | cut -z -c 67- | (cd "$1" &&
		xargs -0 -r cp -L --parents --no-preserve=mode,timestamps -t "$3") &&
		chmod -R u+rwx "$3"
}

# build SOURCE LIST: and add its modules and their symbols to those of the earlier sources.
build() {
	local entry work inside output status=0 path name
	entry=$cache/own.build-$({ echo "$1" && cat "$partial/kernel"; } | digest)
	work=$entry/source
	inside=$(kbuild_path "$kernel" "$work")
	echo "lab: building $1 for Linux $release"
	logged "--module: cannot copy $1: check the free space in $cache" \
		update_copy "$1" "$2" "$work"
	touch "$entry"
	keep_latest 8 'own.build-*'

	cp "$partial/symbols" "$work/.earlier.symvers"
	output=$(kbuild "$kernel" "$work" PWD="$inside" \
		KBUILD_EXTRA_SYMBOLS="$inside/.earlier.symvers" 2>&1) || status=$?
	((status > 128)) || cp "$2" "$work.files"
	output=${output//"$inside"/"$1"}
	if ((status)); then
		echo "$output" >&2
		die "--module: $1 does not build for Linux $release: mend it, or choose another --kernel"
	fi
	[ -z "$output" ] || echo "$output"
	[ -s "$work/modules.order" ] ||
		die "--module: $1 builds no module: add a line such as 'obj-m += NAME.o' to its Kbuild" \
			"or Makefile"

	cat "$work/Module.symvers" >>"$partial/symbols"
	while read -r path; do
		path=${path#"$inside"/} name=$(basename "${path%.*}" | tr - _)
		[ ! -e "$partial/$name.ko" ] || die "--module: two modules are named $name: rename one"
		cp "$work/${path%.*}.ko" "$partial/$name.ko"
		echo "$name" >>"$partial/names"
	done < <(awk '!seen[$0]++' "$work/modules.order")
}

# Lists every module after those that it needs.
put_in_order() {
	local name needed stock
	while read -r name; do
		echo "$name $name"
		for needed in $(in_tree "$(guest_tree)" "$partial" modinfo -F depends "/mnt/$name.ko" \
			</dev/null | tr ,- ' _'); do
			echo "$needed $name"
		done
	done <"$partial/names" | tsort >"$partial/all" ||
		die "--module: these modules need each other, so none can load first: join them in one"
	grep -xFf "$partial/names" "$partial/all" >"$partial/order"

	mkdir "$partial/stock"
	mapfile -t stock < <(grep -vxFf "$partial/names" "$partial/all")
	{ ((!${#stock[@]})) || unpack_stock "$kernel" "$partial/stock" "${stock[@]}"; } \
		>"$partial/stock/order" ||
		die "--module: the guest leaves out one of the stock modules ${stock[*]}, or one that" \
			"they need: build a kernel that has it, and name that with --kernel"
}

lock_cache own
rm -rf "$partial"
mkdir "$partial"
: >"$partial/symbols"
cat - "$kernel/versions.txt" "$scripts"/{own-modules,kbuild}.sh <<<"$kernel" >"$partial/kernel"
for i in "${!sources[@]}"; do
	list_files "${sources[i]}" >"$partial/files.$i" ||
		die "--module: cannot read all of ${sources[i]}: mend or remove what is named above"
done

modules=$cache/own-$(cd "$partial" && sha256sum kernel files.* | digest)
if [ ! -d "$modules" ]; then
	for i in "${!sources[@]}"; do
		build "${sources[i]}" "$partial/files.$i"
	done
	put_in_order
	# An editor may have saved a file after its checksum was taken.
	for i in "${!sources[@]}"; do
		list_files "${sources[i]}" | cmp -s - "$partial/files.$i" && continue
		rm -rf "$cache"/own.build-*
		die "--module: ${sources[i]} changed while it was being built: run again"
	done
	rm "$partial"/{kernel,symbols,names,all,files.*}
	sync -f "$partial"
	mv "$partial" "$modules"
fi
rm -rf "$partial"
touch "$modules"
keep_latest 16 'own-*'
echo "$modules" >&3
