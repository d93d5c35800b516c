#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The launcher's contract. Each case boots a guest.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

lab=(peerprobe-lab --timeout 120)

test_streams_and_status_are_the_commands_alone() {
	head -c 3000000 /dev/urandom >input
	run 37 "${lab[@]}" -- sh -c 'cat; printf "<%s>" "$@" >/dev/stderr; exit 37' sh 'a b' '' '$x' <input
	cmp -b input out
	is err '<a b><><$x>'
}

test_directory_is_read_only_but_for_rw_and_there_is_no_network() {
	mkdir 'a, b' && echo seen >file
	run 0 "${lab[@]}" --rw 'a, b' -- sh -c 'pwd; cat file; ls /sys/class/net; touch no; echo yes >"a, b/new"'
	is out "$(pwd -P)"$'\nseen\nlo'
	has err 'Read-only'
	is 'a, b/new' yes
}

test_no_command_gives_a_shell() {
	run 127 "${lab[@]}" <<<'echo "$((6 * 7))"; nonesuch'
	is out 42
}

test_guest_is_stopped_at_the_time_out() {
	run 124 peerprobe-lab --timeout 1 -- sleep 1000
	has err 'timed out after 1 s'
}

test_guest_that_is_killed_in_a_check_leaves_its_case() {
	local name
	mkdir kept
	"${lab[@]}" --rw kept --kernel-log console -- peerprobe check --size 4K..256K:4K -o kept/run.json \
		-o kept/run.ktap 2>err &
	until grep -qs '^ok 20 ' kept/run.ktap; do
		kill -0 $! || fail "$(<err)"
		sleep 0.1
	done
	kill -KILL $!
	run 137 wait $!
	sleep 1
	run 1 peerprobe report kept/run.json --format json
	holds '(.complete | not) and .summary.passed >= 16 and .results[-1].kind == "unfinished"'
	lacks out 'could not be read'
	# The console hears of a case just after the journal does.
	name=$(grep -a 'peerprobe check: ' console | tr -d '\r' | tail -n 2 | head -n 1)
	jq -r '.running.name // empty' kept/run.json.journal | uniq | tail -n 3 >last
	grep -qxF "${name##* }" last || fail "the console ends with $name, and the journal with $(<last)"
	holds ".results[-1].case == \"$(tail -n 1 last)\""
}

test_crash_is_reported_with_the_kernels_last_words() {
	run 125 "${lab[@]}" -- sh -c 'echo c >/proc/sysrq-trigger'
	has err 'Kernel panic'
}

test_strict_fails_on_a_kernel_warning() {
	run 125 "${lab[@]}" --strict -- sh -c 'echo l >/proc/sysrq-trigger'
	has err "^kernel: .*Call Trace"
}

# To the guest, a pause of QEMU looks like this: a real-time thread that ran for over a second.
test_strict_excuses_what_a_busy_host_causes() {
	run 0 "${lab[@]}" --strict --kernel 6.1 -- \
		sh -c 'timeout 3 chrt --fifo 1 sh -c "while :; do :; done"; dmesg'
	has out 'RT throttling activated'
}

test_fault_is_set_at_boot() {
	run 1 "${lab[@]}" --fault table-short -- peerprobe check --memory device --size 3M --format json
	holds 'any(.results[]; .verdict == "fail" and .kind == "table-short")'
}

test_bad_fault_is_refused() {
	run 0 peerprobe-lab --fault list
	has out '^pages-misplaced$'
	refuses "cannot inject 'gremlins'; see --fault list" peerprobe-lab --fault gremlins
	refuses '6.1 has no simulated GPU' peerprobe-lab --kernel 6.1 --fault data-stale
}

test_bad_kernel_is_refused() {
	refuses "'5.4' is not one of .* or a directory" peerprobe-lab --kernel 5.4
	mkdir -p linux/{arch/x86/boot,include/config}
	refuses "holds no built x86 kernel: run 'make bzImage" peerprobe-lab --kernel linux
	touch linux/{arch/x86/boot/bzImage,Module.symvers,include/config/kernel.release}
	echo CONFIG_MODULES=y >linux/.config
	refuses 'lacks CONFIG_BLK_DEV_INITRD: merge .*lab.config' peerprobe-lab --kernel linux
	refuses 'is missing: install linux-source' \
		env PEERPROBE_KERNEL_SOURCE=none peerprobe-lab --kernel debug
}

test_own_runtime_is_the_only_one_loaded() {
	local libraries
	# shellcheck source=user/lab/scripts/common.sh
	libraries=$(. "$here/../../user/lab/scripts/common.sh" && guest_tree)
	libraries+=/usr/lib/x86_64-linux-gnu
	mkdir -p neo/bin elsewhere
	refuses "'neo' has no libze_intel_gpu.so.1" peerprobe-lab --runtime neo
	echo text >neo/bin/libze_intel_gpu.so.1
	run 2 "${lab[@]}" --runtime neo -- true
	has err 'the guest cannot load .*/neo/bin/libze_intel_gpu.so.1'

	rm neo/bin/*
	cp -P "$libraries"/{libze_intel_gpu,libigdgmm}.so.* neo/bin
	cd elsewhere
	run 0 "${lab[@]}" --runtime ../neo -- \
		env LD_DEBUG=files peerprobe check --size 4K --memory device
	has out '^Peer-to-peer: [1-9]'
	has err 'calling init: .*/neo/bin/libze_intel_gpu'
	has err 'calling init: .*/neo/bin/libigdgmm'
	lacks err 'calling init: (/usr)?/lib/.*(libze_intel_gpu|libigdgmm)'
}

test_interrupted_check_still_reports() {
	local status=0
	"${lab[@]}" -- sh -c 'echo started >&2; exec peerprobe check --size 256M --format json' >out 2>err &
	until [ -s err ]; do sleep 0.1; done
	sleep 5
	kill -INT $!
	wait $! || status=$?
	((status == 130)) || fail "the exit status is $status"
	holds '.complete == false and (.results | length > 0)'
}

run_tests
