#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The selftests directory behaves as the kernel's own do.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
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

# The programs that jobs.txt never runs in a lab with the default's devices, kernel and VRAM.
programs_for_other_machines() {
	awk -F ' [|] ' '$2 ~ /^lab/ {
		for (i = split($3, names, " "); i; i--)
			plain[names[i]] += $2 ~ /^lab( --iommu [a-z]+| --vram 8G)?$/
	} END { for (name in plain) if (!plain[name]) print name }' "$here/jobs.txt" | sort
}

# fence_test goes first, and leaves vgem's render node where a second GPU's would be.
test_documented_command_skips_what_needs_another_machine_and_the_kernels_parser_agrees() {
	local command others passed skipped
	command=$(sed -n 's/^  \(build.*run_in_lab\.sh\)$/\1/p' "$project/Documentation/testing.rst")
	mapfile -t others < <(programs_for_other_machines)
	ln -s "$build" build
	# shellcheck disable=SC2046
	run 0 "$command" -- $(printf -- '-t peerprobe:%s ' fence_test "${others[@]}")
	read -r _ _ passed _ _ _ skipped _ < <(tail -n 1 out)
	((passed + skipped == 1 + ${#others[@]})) || fail "$(tail -n 1 out)"
	has out '^ok 1 selftests: peerprobe: fence_test$'
	has out '^# 1\.\.0 # SKIP needs peerprobe-lab --vram 8G --nic --gpus 2$'
	mv out ktap
	run 0 python3 -B "$KSRC/tools/testing/kunit/kunit.py" parse "$PWD/ktap"
	has out "tests: passed: $passed, skipped: $skipped$"
}

# A script stands in for the lab, and repeats what a guest could have printed.
test_status_of_a_run_in_the_lab_tells_failures_and_skips_from_a_pass() {
	mkdir bin kselftest
	cp "$build/kselftest/run_in_lab.sh" kselftest
	refuses 'bin/peerprobe-lab is missing: install' kselftest/run_in_lab.sh
	install /dev/stdin bin/peerprobe-lab <<<$'#!/bin/sh\nprintf "$SAYS"; exit "${STATUS:-0}"'
	SAYS='ok 1 a\nok 2 b # SKIP\n' run 0 kselftest/run_in_lab.sh
	SAYS='ok 1 a\nnot ok 2 b # exit=1\n' run 1 kselftest/run_in_lab.sh
	SAYS='# ok 1 case\nok 1 b # SKIP\n' run 4 kselftest/run_in_lab.sh
	SAYS='1..2\nok 1 a\n' STATUS=124 run 124 kselftest/run_in_lab.sh

	export SAYS='ok 1 a\n'
	refuses 'not written for --gpus: name those to run' kselftest/run_in_lab.sh --gpus=2
	refuses 'not written for --kernel 6.12: ' kselftest/run_in_lab.sh --kernel 6.12 -- -s
	run 0 kselftest/run_in_lab.sh --nic -- -t peerprobe:simnic_test
	run 0 kselftest/run_in_lab.sh --kernel debug-tree --timeout 9000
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
	while IFS=: read -r _ program; do
		run 4 unprivileged "kselftest/peerprobe/$program" </dev/null
		has out '# SKIP .{10}'
	done <kselftest/kselftest-list.txt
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
