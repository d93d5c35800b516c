#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The selftests directory behaves as the kernel's own do.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

project=$(realpath "$here/../..")
build=$(dirname "$(dirname "$(command -v peerprobe-lab)")")

# Never as root, since the tests would then load a module that is installed on this machine.
unprivileged() {
	local drop=()
	chmod -R a+rwX .
	((EUID)) || drop=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${drop[@]}" env -u MAKEFLAGS -u MAKELEVEL -u KSRC PATH=/usr/bin:/bin "$@"
}

test_kernels_parser_accepts_the_output() {
	run 0 env -C "$build/kselftest" peerprobe-lab --timeout 120 -- \
		./run_kselftest.sh -t peerprobe:fence_test -t peerprobe:allocation_test
	mv out ktap
	run 0 python3 -B "$KSRC/tools/testing/kunit/kunit.py" parse "$PWD/ktap"
	has out 'Ran 2 tests: passed: 1, skipped: 1$'
}

test_missing_tool_is_named_before_anything_is_built() {
	mkdir bin
	ln -s /usr/bin/* bin
	rm bin/rsync
	run 2 env -u MAKEFLAGS -u MAKELEVEL PATH="$PWD/bin" make -C "$project" O="$PWD/o" kselftest
	has err '^The selftests need rsync'
	lacks out ' CC '
	run 2 env -u MAKEFLAGS -u MAKELEVEL -u KSRC make -C "$project" O="$PWD/o" kselftest \
		KERNEL_TARBALL=missing
	has err '^No kernel source'
	lacks out ' CC '
}

test_installed_programs_skip_with_a_reason() {
	local program
	cp -r "$build/kselftest" .
	for program in {uapi,fence,transfer,importer,lifetime,race,fuzz,simfault}_test \
		simgpu_{memory,engine}_test machine_test.sh; do
		run 4 unprivileged "kselftest/peerprobe/$program"
		has out '^1\.\.0 # SKIP needs .+'
	done
}

test_directory_builds_and_runs_in_a_kernel_tree() {
	local directory=tools/testing/selftests/drivers/peerprobe
	mkdir -p $directory include/uapi usr/include
	cp -r "$KSRC"/tools/testing/selftests/{kselftest*,lib.mk} tools/testing/selftests
	cp -r "$KSRC/include/uapi/drm" include/uapi
	cp -r "$project"/selftests/{Makefile,config,settings,lib,module,api,cli,lab} $directory
	# As 'make headers' would, were the module in the tree.
	cp -r "$project/kmod/include/uapi/linux" usr/include

	run 0 unprivileged make -j"$(nproc)" -C $directory USERCFLAGS=-O0 run_tests
	has out '^ok [0-9]+ selftests: drivers/peerprobe: uapi_test # SKIP'
	lacks out '^not ok'
	lacks err 'warning:'
}

run_tests
