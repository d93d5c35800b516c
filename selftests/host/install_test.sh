#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'make install', into scratch directories and for the guest's kernel only.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/installed.sh
. "$here/../lib/installed.sh"

top=$(realpath "$here/../..")
# shellcheck source=user/lab/scripts/common.sh
tree=$(. "$top/user/lab/scripts/common.sh" && guest_tree)
make=(env -u MAKEFLAGS -u MAKELEVEL make -j"$(nproc)" KDIR=/nonexistent)

clone() {
	mkdir clone
	cp -r "$top"/{Makefile,COPYING,kmod,user,selftests,Documentation,.ci} clone
}

# The guest's make and compiler, with the current directory at /mnt.
guest_make() (
	. "$top/user/lab/scripts/common.sh"
	in_tree "$tree" "$PWD" make -j"$(nproc)" -C /mnt/clone KVER="$release" DESTDIR=/mnt/root \
		CONFIG_DEBUG_INFO_BTF_MODULES= "$@"
)

exports() {
	nm -D --defined-only --just-symbols "$1" |
		sed -n 's/@@PEERPROBE_.*//; /^PEERPROBE_/!p' | sort
}

declared() {
	sed -nE 's/^[a-z].*\b(peerprobe_\w+)\(.*/\1/p' "$top"/user/include/*.h | sort
}

test_install_outlives_its_clone() {
	clone
	(umask 077 && run 0 "${make[@]}" -C clone install CFLAGS=-O0 \
		PREFIX="$PWD/opt/pp" LIBDIR=lib64 DESTDIR=/)
	has out 'module.*install.*linux-headers'
	rm -rf clone
	find opt ! -type l ! -perm -o=r >private
	is private ""

	export PKG_CONFIG_PATH=$PWD/opt/pp/lib64/pkgconfig
	read -ra flags < <(pkg-config --cflags --libs peerprobe)
	mkdir elsewhere && cd elsewhere
	cc -Wall -Werror ../opt/pp/share/doc/peerprobe/examples/true_offset.c "${flags[@]}" \
		-o example
	run 0 ../opt/pp/bin/peerprobe-lab --timeout 120 -- sh -ec '
		peerprobe check --size 4K --memory device
		peerprobe trace -- ./example || [ $? = 4 ]'
	has err 'in 1 process'
	has out '^Peer-to-peer: [1-9]'
	has out '^pointer - base +0x0 +pool-offset-missing'
	has out "^peerprobe_query\(\) +0x1000 +the peer reads the pointer's bytes"
}

test_library_is_versioned_and_exports_the_header_alone() {
	run 0 "${make[@]}" -C "$top" install-library DESTDIR="$PWD" PREFIX=/usr
	run 0 readelf -d --dyn-syms -W usr/lib/libpeerprobe.so.0
	has out 'SONAME.*\[libpeerprobe\.so\.0\]'
	has out ' peerprobe_verify@@PEERPROBE_0\.1$'
	lacks out 'NEEDED.*libze'
	diff <(declared) <(exports usr/lib/libpeerprobe.so.0)
}

test_selftests_are_installed_with_their_clients() {
	run 0 "${make[@]}" -C "$top" install-selftests DESTDIR="$PWD" PREFIX=/usr
	has_its_clients usr/lib/peerprobe/kselftest
	test -x usr/lib/peerprobe/kselftest/run_in_lab.sh
}

test_uninstall_removes_ours_and_leaves_the_rest() {
	local where=(-C "$top" DESTDIR="$PWD/a root" PREFIX=/usr KVER=6.1.0)
	install -D /dev/null 'a root/usr/bin/other'
	install -D /dev/null 'a root/lib/modules/6.1.0/updates/peerprobe.ko'
	run 0 "${make[@]}" "${where[@]}" install
	run 0 "${make[@]}" "${where[@]}" install
	run 2 "${make[@]}" "${where[@]}" uninstall LIBDIR='bin x'
	has err 'LIBDIR must be one directory under /usr'
	run 2 "${make[@]}" "${where[@]}" uninstall PREFIX=usr
	has err 'PREFIX must be an absolute path'
	test -x 'a root/usr/bin/peerprobe'

	run 0 "${make[@]}" "${where[@]}" uninstall
	find 'a root' ! -type d -o -name '*peerprobe*' >left
	is left 'a root/usr/bin/other'
}

# signed_by MODULE CERTIFICATE: the signature precedes a 12-byte header and a 28-byte marker.
signed_by() {
	local length
	length=$(tail -c 32 "$1" | od -An -N4 -tu4 --endian=big)
	head -c $((-length - 40)) "$1" >content
	tail -c $((length + 40)) "$1" | head -c $((length)) >signature
	openssl cms -verify -binary -inform DER -in signature -content content -certfile "$2" \
		-noverify -out /dev/null
}

test_module_is_built_signed_and_installed_alone() {
	local release module name
	release=$(<"$tree/kernel-release.txt")
	module=root/lib/modules/$release/updates/peerprobe.ko
	clone
	for name in ours other; do
		run 0 openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$name -keyout $name.key \
			-outform DER -out $name.der
		openssl x509 -inform DER -in $name.der -out $name.pem
	done
	run 2 guest_make install-module SIGN_KEY=/mnt/other.key SIGN_CERT=/mnt/ours.der
	has err 'Cannot sign the module'
	[ ! -e root ]

	run 0 guest_make module SIGN_KEY=/mnt/ours.key SIGN_CERT=/mnt/ours.der
	run 0 guest_make install-module
	find root -type f >files
	is files "$module"
	run 0 signed_by "$module" ours.pem
	run 4 signed_by "$module" other.pem

	# As on a real machine: installed, not loaded, and 'peerprobe check' just works.
	run 0 peerprobe-lab --timeout 120 -- sh -ec 'rmmod peerprobe
		mount -t tmpfs none /lib/modules && cp -r root/lib/modules /lib && depmod
		modinfo -F signer peerprobe && peerprobe check --size 4K --memory device'
	has out '^ours$'
}

test_without_level_zero_the_other_exporters_are_tested() {
	local header
	for header in level_zero/{ze_api,loader/ze_loader,layers/zel_tracing_ddi}; do
		install -D <(echo '#error absent') "absent/$header.h"
	done
	run 0 env CFLAGS='-O0 -Werror' CPPFLAGS="-I$PWD/absent" "${make[@]}" -C "$top" \
		O="$PWD/build" kselftest TEST_CFLAGS="-O0 -I$PWD/absent"
	has out '^Building without Level Zero.*libze-dev'
	diff <(declared) <(exports build/lib/libpeerprobe.so)
	refuses 'built without Level Zero; install libze-dev' build/bin/peerprobe trace -- true

	run 1 build/bin/peerprobe-lab --strict --timeout 300 -- sh -ec '
		cd build/kselftest
		./run_kselftest.sh -t peerprobe:transfer_test -t peerprobe:fence_test >&2
		peerprobe check --size 4K --memory udmabuf,xe/movable >&2
		peerprobe check --size 4K --format json'
	has err '^ok 1 selftests: peerprobe: transfer_test$'
	has err '^ok 2 selftests: peerprobe: fence_test$'
	holds 'any(.results[]; .verdict == "pass" and .memory == "udmabuf")'
	holds '[.results[] | select(.verdict == "fail") | [.kind, .reason]] |
		length == 1 and .[0][0] == "gpu-unavailable" and (.[0][1] | test("built without Level Zero"))'
}

test_dkms_takes_an_old_kernel_only_with_backports() {
	local minimum='. usr/src/peerprobe-*/dkms.conf && echo "$PACKAGE_VERSION $BUILD_EXCLUSIVE_KERNEL_MIN"'
	run 0 "${make[@]}" -C "$top" install-dkms DESTDIR="$PWD" PREFIX=/usr
	printf '0x0\tdma_buf_map_attachment\tvmlinux\n' >Module.symvers
	run 0 env kernel_source_dir=. bash -c "$minimum"
	has out '^[0-9.]+ 6\.1$'
	printf '0x0\tdma_buf_map_attachment_unlocked\tvmlinux\n' >>Module.symvers
	run 0 env kernel_source_dir=. bash -c "$minimum"
	has out '^[0-9.]+ $'
}

test_missing_package_is_named() {
	run 2 "${make[@]}" -C "$top" O="$PWD/build" CPPFLAGS=-nostdinc LEVEL_ZERO=y
	has err 'apt-get install .*libjson-c-dev.*libze-dev'
	mkdir bin && ln -s "$(type -P false)" bin/dnf
	run 2 env PATH="$PWD/bin" CC=dnf "$top/user/packaging/check-build-tools.sh" y
	has err 'dnf install glibc-devel json-c-devel .*level-zero-devel$'
	run 2 "${make[@]}" -C "$top" install-module DESTDIR="$PWD"
	has out 'install linux-headers'
}

run_tests
