#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tests load the module where it is installed, and skip where it is not.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

test_module_is_loaded_once_it_is_installed() {
	local directory
	directory=/lib/modules/$(uname -r)
	rmmod peerprobe
	run 4 "$here/fence_test"
	has out '^1\.\.0 # SKIP .*peerprobe module'

	# depmod would read every module over 9p. It gets only ours, and the index is put back.
	mkdir -p "root$directory"
	cp /run/peerprobe-lab/modules/peerprobe.ko "root$directory"
	depmod -b root 2>/dev/null
	mount --bind "root$directory" "$directory"
	"$here/fence_test" -l >out 2>&1 || true
	umount "$directory"
	test -c /dev/peerprobe
}

run_tests
