#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'make install', into a scratch directory and for the guest's kernel only.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

top=$(realpath "$here/../..")

test_installed_tools_and_library_work_from_their_prefix() {
	run 0 make -C "$top" install DESTDIR="$PWD/root" PREFIX=/opt/pp KDIR=/nonexistent
	has out 'module.*install.*linux-headers'
	printf '#include <peerprobe.h>\nint main(void) { return *peerprobe_error(); }\n' >use.c
	cc -Wall -Werror -Iroot/opt/pp/include use.c -Lroot/opt/pp/lib -lpeerprobe -o use
	LD_LIBRARY_PATH=root/opt/pp/lib ./use
	nm -D --defined-only root/opt/pp/lib/libpeerprobe.so | grep -v ' peerprobe_' >symbols || true
	is symbols ""
	run 0 root/opt/pp/bin/peerprobe-lab --timeout 120 -- peerprobe check --size 4K
}

test_module_is_built_and_installed_alone() {
	# shellcheck source=user/lab/scripts/common.sh
	. "$top/user/lab/scripts/common.sh"
	tree=$(guest_tree)
	release=$(<"$tree/kernel-release.txt")
	cp -r "$top"/{Makefile,kmod,user,selftests,.ci} .
	run 0 in_tree "$tree" "$PWD" make -j2 -C /mnt install-module KVER="$release" \
		DESTDIR=/mnt/root CONFIG_DEBUG_INFO_BTF_MODULES=
	(cd root && find . -type f) >files
	is files "./lib/modules/$release/updates/peerprobe.ko"

	run 0 in_tree "$tree" "$PWD" depmod -b /mnt/root "$release"
	# As on a real machine: installed, not loaded, and 'peerprobe check' just works.
	run 0 peerprobe-lab --timeout 120 -- sh -ec 'rmmod peerprobe
		mount --bind root/lib/modules /lib/modules && peerprobe check --size 4K'
}

test_missing_package_is_named() {
	run 2 make -C "$top" O="$PWD/build" CPPFLAGS=-nostdinc
	has err 'apt-get install .*libze-dev'
}

run_tests
