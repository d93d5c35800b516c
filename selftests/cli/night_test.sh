#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check as a nightly job, in a lab with little VRAM.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
require_lab '--vram 512M'

build=$here
[ -r "$build/clients/nightly.rst" ] || skip_all "needs the clients that 'make kselftest' builds"
switches=/sys/kernel/debug/simfault
small=(--memory device/export --size 64K --attach dynamic)

# inject KIND [SWITCH=VALUE...]: until this case ends.
inject() {
	local setting
	trap 'echo none >$switches/kind; echo 0x21000 >$switches/offset; echo 20000 >$switches/period' EXIT
	for setting in "${@:2}" "kind=$1"; do echo "${setting#*=}" >"$switches/${setting%=*}"; done
}

# start COMMAND...: a soak in the background, as $check, once its first case has begun.
start() {
	"$@" --duration 5m -o run.json 2>err &
	check=$!
	trap 'kill -KILL "$check" 2>/dev/null || true' EXIT
	until grep -qs '"running"' run.json.journal; do
		kill -0 $check || fail "$(<err)"
		sleep 0.1
	done
}

# stop: after whatever the kernel has yet to log.
stop() {
	sleep 0.5
	kill -TERM "$check"
	run 143 wait "$check"
}

expect_warnings() {
	local text
	for text; do echo "peerprobe-lab: expect $text" >/dev/kmsg; done
}

# A command may fail only where the page shows a failure after it.
test_manual_page_runs_as_written() {
	local line status=0 commands=0
	# shellcheck disable=SC2317
	sudo() { "$@"; }
	# shellcheck disable=SC2162
	while IFS= read line; do
		if [[ $line == '$ '* ]]; then
			((!status)) || fail "exit $status: $(<out)"
			line=${line/--duration 6h/--duration 1s --size 4K}
			eval "${line#\$ }" >out 2>&1 </dev/null || status=$?
			[[ $line != *KILL* || $status != 137 ]] || status=0
			commands=$((commands + 1))
		else
			[[ $line != FAIL* ]] || { [ $status = 1 ] && status=0; } || fail "exit $status, not 1"
			has out "^$(sed -E 's/[][()*+?|]/\\&/g; s/\.\.\./.*/g' <<<"$line")\$"
		fi
	done < <(sed -n '/^  \$ /,/^$/s/^  //p' "$build/clients/nightly.rst")
	((!status && commands >= 10))
	holds '[.results[] | select(.size == 0) | [.name, .verdict]] == [["load/gpu", "pass"],
		["load/vram", "pass"], ["load/peers@dma0chan1", "pass"], ["require/p2p", "pass"]]' runs/*.json
	holds '.sweep | .share > 0.9 and .share < 1 and .verified == .covered and .places == []' sweeps/*.json
	has fleet.html 'Soak: '
}

test_failure_is_repeated_by_its_command_and_excused_by_its_name() {
	inject data-corrupt offset=0x5000
	run 1 peerprobe check "${small[@]}" --offset 0,128 -o run.json
	eval "$(sed -n 's/^      repeat: //p' err | tail -n 1) -o again.json" 2>again.txt || [ $? = 1 ]
	jq -s . run.json again.json >out
	holds 'map(.results[] | select(.name | test("128/read")) | [.kind, .first_word, .details[0]]) |
		length == 2 and .[0] == .[1]'
	holds '.[0].seed == .[1].seed and (.[1].results | length == 1)'

	printf '%s\r\n' '*/+0/read  bug <1>' '*/+65535/*  bug 2' >known.txt
	run 0 peerprobe check "${small[@]}" --offset 0,last --expect known.txt -o - -o run.xml \
		-o known.json --format ktap
	has out '^ok 1 device/export/64K/dynamic/\+0/read # XFAIL bug <1>$'
	has out '^ok 4 device/export/64K/dynamic/\+65535/write # XPASS bug 2$'
	has out '^# Totals: pass:0 fail:0 xfail:1 xpass:2 skip:1 '
	holds '.results[1] | .verdict == "skip" and .expected == "bug <1>"' known.json
	has run.xml ' time="0\.[0-9]*[1-9][0-9]*"><skipped message="expected failure: bug &#60;1'
}

test_soak_finds_a_rare_fault_and_its_seed_repeats_the_data() {
	inject rare-short-copy period=2000
	run 0 peerprobe check "${small[@]}"
	run 1 peerprobe check "${small[@]}" --repeat 200 --seed 1000 -o run.json
	holds ".soak.rounds == 200 and (.results | length == 15) and .results[-1].verdict == \"pass\" and
		([.results[].rounds.failed] | add) == $(<$switches/hits) and .soak.first.fds == .soak.last.fds" run.json
	jq '[.results[] | select(.verdict == "fail")][0]' run.json >failure.json
	holds '.round > 1 and .seed == 999 + .round and .place.bad_bytes == 64' failure.json
	echo none >$switches/kind
	eval "$(jq -r .rerun failure.json) --format json" >out
	holds ".results[0].first_word == $(jq .first_word failure.json)"
}

test_soak_that_leaks_fails() {
	# It leaks an fd with each allocation.
	run 1 env LD_PRELOAD="$build/clients/leaky_udmabuf.so" peerprobe check --memory udmabuf/small \
		--size 4K --offset 0 --attach dynamic --repeat 16 --load peers
	has out 'held [0-9]+ file descriptors after round 6, and [0-9]+ after round 16'
	run 1 prlimit --nofile=64 env LD_PRELOAD="$build/clients/leaky_udmabuf.so" peerprobe check \
		--memory udmabuf/small --size 4K --offset 0 --attach dynamic --repeat 100
	has out '^FAIL  resource-creep'
}

test_load_reports_its_own_wrong_bytes() {
	inject data-corrupt offset=0x20000
	run 1 peerprobe check --memory host/export --size 4K --load peers --format json
	holds '[.results[] | select(.verdict == "fail") | [.name, .kind]] == [["load/peers@dma0chan1", "data-corrupt"]]'
}

test_load_that_dies_is_a_failure_and_the_cases_go_on() {
	local runner load
	start peerprobe check "${small[@]}" --load gpu
	runner=$(xargs <"/proc/$check/task/$check/children")
	load=$(xargs <"/proc/$runner/task/$runner/children")
	kill -KILL "$load"
	stop
	holds '[.results[] | select(.verdict == "fail") | [.name, .kind]] == [["load/gpu", "crashed"]]' run.json
}

test_sweep_gives_the_places_and_its_progress() {
	inject write-lost offset=0x5000
	run 1 peerprobe check --sweep -o run.json
	has err 'sweep/[0-9]/.*: [0-9]+%, [0-9.]+ GB/s, [0-9:]+ left'
	holds '.sweep | .share > 0.9 and .verified == 0 and (.places | length > 0) and
		all(.places[]; .kind == "write-lost" and .offset == 20480 and .length == 4096 and .vram_offset >= 0)' run.json
}

test_sweep_fails_if_a_later_piece_leaves_vram() {
	peerprobe check --sweep -o run.json 2>err &
	until grep -qs '"running":{"name":"sweep/0/write"' run.json.journal; do
		kill -0 $! || fail "$(<err)"
		sleep 0.02
	done
	# The runner cannot begin a case while its parent is stopped.
	kill -STOP $!
	inject system-memory-fallback
	kill -CONT $!
	run 1 wait $!
	holds '[.results[:2][].kind] == [null, "system-memory-fallback"]' run.json
}

test_plan_of_a_stream_holds_beside_an_excused_case_that_was_not_planned() {
	inject mapping-leak offset=0
	echo '*/unmap bug 3' >known.txt
	run 0 peerprobe check "${small[@]}" --offset 0 --expect known.txt --format ktap
	[ "$(grep -E '^(1\.\.|ok|not ok)' out | cut -c 1-4 | xargs)" = '1..2 ok 1 ok 2' ]
	has out '^# \| fail: device/export/64K/dynamic/unmap$'
}

test_run_that_dies_before_its_first_case_hides_no_older_pass() {
	run 0 peerprobe check "${small[@]}" -o run.json
	mkfifo never
	# The runtime's loader waits for ever to read this driver.
	run 137 env ZE_ENABLE_ALT_DRIVERS="$PWD/never" timeout -s KILL 2 peerprobe check -o run.json
	run 1 peerprobe report run.json
	has out 'its journal stops before the first case'
}

test_iommu_fault_fails_a_run_whose_bytes_are_right() {
	expect_warnings 'handling fault status' 'fault addr 0x100000'
	start peerprobe check "${small[@]}"
	echo 0x100000 >/sys/kernel/debug/simdma/stray
	stop
	holds '.kernel_log.ours == 1 and .summary.failed == 1 and (.results[] | select(.verdict == "fail") |
		.kind == "iommu-fault" and (.events[0].line | test("0x100000")))' run.json
}

# A correctable receiver error of the root port, as struct aer_error_inj.
inject_pcie_error() {
	modprobe aer_inject
	expect_warnings 'PCIe Bus Error' 'error status/mask' RxErr
	printf '\0\10\0\0\0\0\0\0\1\0\0\0%020d' 0 | tr 0 '\0' >error
	cat error >/dev/aer_inject
}

test_pcie_error_is_attached_once() {
	start peerprobe check "${small[@]}"
	inject_pcie_error
	stop
	holds 'all(.results[] | select(.verdict == "fail"); .kind == "pcie-error" and .events) and .summary.failed > 0' run.json
	holds '.links[] | select(.address == "0000:00:08.0") | .after.correctable == .before.correctable + 1 and
		.before.speed == "2.5 GT/s" and .after.width == 1' run.json
}

test_without_the_log_the_counters_still_tell() {
	start setpriv --bounding-set -syslog peerprobe check "${small[@]}"
	inject_pcie_error
	stop
	holds '(.kernel_log.read | not) and any(.notes[]; test("log cannot be read")) and
		[.results[] | select(.verdict == "fail") | .name] == ["links"]' run.json
}

test_case_that_hangs_is_named_by_the_journal_the_log_and_the_report() {
	local runner name
	start peerprobe check "${small[@]}" --size 4K..256K:4K
	read -r runner _ <"/proc/$check/task/$check/children" || [ -n "$runner" ]
	kill -STOP "$runner"
	sleep 0.5
	run 1 peerprobe report run.json --format json
	name=$(jq -r '.results[-1].case' out)
	dmesg | tail -n 1 | grep -qF "peerprobe check: $name" || fail "$name is not in $(dmesg | tail -n 3)"
	stop
	holds ".results[-1] | .kind == \"unfinished\" and .case == \"$name\"" run.json
	[ ! -e run.json.journal ]
}

test_new_run_keeps_an_old_journal_and_a_private_report_private() {
	echo evidence >run.json.journal
	install -m 600 /dev/null run.json
	start peerprobe check "${small[@]}"
	[ "$(stat -c %a run.json.journal)" = 600 ]
	stop
	is run.json.journal.old evidence
}

run_tests
