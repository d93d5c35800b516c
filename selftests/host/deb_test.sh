#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Debian packages are unpacked, never installed, and the module is built for the guest's kernel.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/installed.sh
. "$here/../lib/installed.sh"

top=$(realpath "$here/../..")
debs=$top/build/deb
# shellcheck source=user/lab/scripts/common.sh
tree=$(. "$top/user/lab/scripts/common.sh" && guest_tree)

list_files() {
	dpkg-deb --fsys-tarfile "$debs/$1"_*.deb | tar -t | grep -v '/$' | cut -c 2- >"$1"
}

# As DKMS does by default, and with no more than the package's dkms.conf tells it.
build_as_dkms() (
	. "$top/user/lab/scripts/common.sh"
	# shellcheck source=/dev/null
	. root/usr/src/peerprobe-*/dkms.conf
	cp -r "root/usr/src/$PACKAGE_NAME-$PACKAGE_VERSION" dkms
	for target in clean modules; do
		in_tree "$tree" "$PWD/dkms" make -j"$(nproc)" CONFIG_DEBUG_INFO_BTF_MODULES= \
			-C "/lib/modules/$(<"$tree/kernel-release.txt")/build" M=/mnt $target
	done
	cp "dkms/${BUILT_MODULE_LOCATION[0]}/${BUILT_MODULE_NAME[0]}.ko" "$1"
)

test_six_packages_share_no_file() {
	local package packages=(libpeerprobe-dev libpeerprobe0 peerprobe{,-dkms,-lab,-selftests})
	[ ! -e "$top/debian" ]
	for package in "${packages[@]}"; do
		list_files "$package"
	done
	sort "${packages[@]}" | uniq -d >shared
	is shared ""
	has peerprobe '^/usr/share/man/man1/peerprobe\.1\.gz$'
	has peerprobe '^/usr/share/bash-completion/completions/peerprobe$'
	has peerprobe-lab '^/usr/lib/peerprobe/lab-nic\.so$'
	has peerprobe-lab '^/usr/share/man/man1/peerprobe-lab\.1\.gz$'
	has peerprobe-lab '^/usr/share/bash-completion/completions/peerprobe-lab$'
	has peerprobe-lab '^/usr/share/doc/peerprobe/examples/exporter/Kbuild$'
	has libpeerprobe-dev '^/usr/share/man/man3/libpeerprobe\.3\.gz$'
	lacks peerprobe-dkms '/sim|\.ko'

	run 0 dpkg-deb --field "$debs"/peerprobe-lab_*.deb Depends
	has out 'qemu-system-x86'
	lacks out 'dkms|linux-'
	run 0 dpkg-deb --info "$debs"/peerprobe-dkms_*.deb postinst
	has out 'dkms'
}

test_unpacked_packages_work_from_another_directory() {
	local deb example flags
	for deb in "$debs"/*.deb; do
		dpkg-deb --extract "$deb" root
	done
	find root -type l \( -lname '/*' -o -xtype l \) >strays
	is strays ""
	has_its_clients root/usr/lib/peerprobe/kselftest

	mkdir elsewhere ucx
	run 0 build_as_dkms elsewhere
	cp -r "$tree"/usr/include/uc[st] "$tree"/usr/lib/x86_64-linux-gnu/libuc[st].so* ucx
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 \
		PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 PKG_CONFIG_PATH=$(echo root/usr/lib/*/pkgconfig) \
		pkg-config --cflags --libs peerprobe)
	for example in "$top"/user/examples/*.c; do
		example=$(basename "$example" .c)
		cc -Wall -Werror "root/usr/share/doc/peerprobe/examples/$example.c" "${flags[@]}" \
			-isystem ucx -Lucx -Wl,--as-needed,--allow-shlib-undefined -luct -lze_loader -libverbs \
			-o "elsewhere/$example"
	done

	cd elsewhere
	run 0 ../root/usr/bin/peerprobe-lab --strict --nic --timeout 300 -- sh -ec '
		rmmod peerprobe && insmod peerprobe.ko
		peerprobe check --size 4K --memory device
		./true_offset
		./ucx_offsets --export
		cd /run/peerprobe-lab/prefix/lib/peerprobe/kselftest
		./run_kselftest.sh -t peerprobe:uapi_test
		TESTS=walk_through peerprobe/trace_tools_test.sh'
	has out '^Peer-to-peer: [1-9]'
	has out 'pool-offset-missing'
	has out "^0 of UCX's answers"
	has out '^ok 1 selftests: peerprobe: uapi_test$'
	# Its backtraces have lines only if the clients have kept their debug information.
	has out '^ok 1 walk_through_does_what_it_shows$'
}

make -s -C "$top" deb >&2 || exit
run_tests
