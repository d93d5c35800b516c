#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe check' as people run it, in the default lab.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

modules=/run/peerprobe-lab/modules
nic=$(lspci -Dd 1af4:1044 | cut -d ' ' -f 1)
engine=$(lspci -Dd 1b36:0010 | cut -d ' ' -f 1)
small=(--memory device/pooled --size 4K --attach dynamic)

test_pooled_allocation_has_its_true_offset() {
	run 0 peerprobe check "${small[@]}" --offset 128 --format json
	holds '[.results[] | [.name, .true_offset, .dmabuf_size, .offset_evidence, .placement]] == [
		["device/pooled/4K/dynamic/+128/read", 4224, 2097152, "content", "vram"],
		["device/pooled/4K/dynamic/+128/write", 4224, 2097152, "content", "vram"]]'
}

test_text_is_a_table_and_a_summary_without_colour() {
	run 0 peerprobe check "${small[@]}"
	has out '^System .*\(simulated\)$'
	has out '^device/pooled +4 KiB +2 MiB +0x1000 +9 ok vram'
	has out '^10 passed, 0 failed, 0 skipped$'
	lacks out $'\033'
	is err ""
}

test_ktap_has_a_plan_and_a_line_for_each_case() {
	run 0 peerprobe check --memory device/export --size 4K --offset last --format ktap
	head -n 2 out >start
	is start $'KTAP version 1\n1..6'
	has out '^ok 2 device/export/4K/dynamic/\+4095/write$'
	has out '^ok 6 device/export/4K/static/\+4095/write # SKIP a static'
}

test_output_file_takes_the_format_of_its_name() {
	run 0 peerprobe check "${small[@]}" -o run.json
	is out ""
	holds '.summary.passed == 10' run.json
	has err '^10 passed, 0 failed, 0 skipped$'
}

# A saved run that takes no time to make.
save_a_run() {
	run 4 peerprobe trace -o run.json -- true
	mv err text
}

test_output_to_an_open_fd_joins_what_is_there() {
	local path
	save_a_run
	ln -s /dev/stderr link
	for path in /dev/stderr /dev/stdout /dev/fd/7 /proc/self/fd/7 link job.log; do
		(
			echo start
			peerprobe report run.json -o $path 7>&1 || echo "status $?"
		) >job.log 2>&1
		[ "$(head -n 1 job.log), $(tail -n 1 job.log)" = "start, status 4" ] || fail "$path"
		has job.log '^No registration was judged'
	done
	[ -L /dev/stderr ]

	echo start >theirs.log
	exec 7>>theirs.log
	run 4 peerprobe report run.json -o "/proc/$BASHPID/fd/7"
	is theirs.log "start"$'\n'"$(<text)"
}

test_output_that_cannot_be_written_is_refused_before_the_run() {
	refuses 'cannot write /dev/fd/9: its fd is not open' peerprobe check -o /dev/fd/9 9>&-
	refuses 'cannot write /dev/stdin: its fd is not open for writing' peerprobe check -o /dev/stdin
	refuses 'cannot write /sys/run.json' peerprobe check -o /sys/run.json
	chmod 777 .
	echo old >roots.json
	refuses 'Permission denied' setpriv --reuid 65534 peerprobe trace -o roots.json -- true
}

test_output_file_keeps_its_owner_and_mode() {
	save_a_run
	install -o 12 -g 34 -m 640 run.json theirs
	run 4 peerprobe report run.json -o theirs
	cmp -b theirs text
	[ "$(stat -c '%u %g %a' theirs)" = '12 34 640' ]

	# Neither of these can be replaced by a new file.
	chmod 755 .
	install -m 666 run.json shared
	run 4 setpriv --reuid 65534 peerprobe report run.json -o shared
	cmp -b shared text
	touch source mounted
	run 4 unshare --mount sh -c 'mount --bind source mounted; peerprobe report run.json -o mounted'
	cmp -b source text
}

test_full_disk_loses_neither_the_old_report_nor_the_new() {
	local path
	save_a_run
	mkdir disk
	trap 'umount disk' EXIT
	mount -t tmpfs -o size=8k small disk
	echo old | tee disk/alone >disk/linked
	ln disk/linked disk/other
	jq '.notes = [range(2000) | tostring]' run.json >long.json
	for path in disk/alone disk/linked /dev/full; do
		run 2 peerprobe report long.json --format json -o $path
		has err "cannot write $path: No space left"
		holds '.notes | length == 2000'
	done
	is disk/alone old
	is disk/linked old
	[ -c /dev/full ]
}

test_full_run_has_more_sizes() {
	run 0 peerprobe check --full --memory device,host --format json
	holds '[.results[] | select(.peer_to_peer) | .size] | min == 1 and max > 16777216'
}

test_everything_skipped_is_status_4() {
	run 4 peerprobe check --memory shared --size 4K
	has out '^skip .*shared memory has no dma-buf'
	run 4 peerprobe check --memory device/export --size 100G --offset 0
	has out '^skip .*zeMemAllocDevice'
}

test_peer_is_found_by_channel_or_address() {
	run 0 peerprobe check "${small[@]}" --peer dma0chan1 --format json
	holds 'all(.results[]; .peer == "dma0chan1" and .engine == "dma")'
	run 0 peerprobe check "${small[@]}" --peer "${engine#0000:}" --engine cpu --format json
	holds 'all(.results[]; .peer == "dma0chan0" and .engine == "cpu" and
		.placement == if .name | endswith("/mmap") then null else "vram" end)'
}

test_without_a_channel_the_cpu_path_is_used_and_labelled() {
	trap 'echo 2 >/sys/kernel/debug/simdma/channels' EXIT
	echo 0 >/sys/kernel/debug/simdma/channels
	run 0 peerprobe check --size 64K --format json
	holds '.summary.peer_to_peer == 0 and all(.results[]; .engine == "cpu") and
		any(.results[]; .verdict == "pass" and .placement == "vram")'
	refuses "no DMA channel is free" peerprobe check --engine dma
	refuses "has no DMA channel" peerprobe check --engine dma --peer "$nic"
}

test_engine_that_needs_alignment_skips_only_unaligned_writes() {
	trap 'echo 1 >/sys/kernel/debug/simdma/alignment' EXIT
	echo 4 >/sys/kernel/debug/simdma/alignment
	run 0 peerprobe check "${small[@]}" --format json
	holds 'all(.results[]; (.verdict == "skip") == (.direction == "write" and .offset > 0))'
}

test_rdma_nics_mapping_is_checked_too() {
	modprobe ib_core
	trap 'umount /sys/class/infiniband' EXIT
	mount -t tmpfs nics /sys/class/infiniband
	ln -s "/sys/bus/pci/devices/$nic" /sys/class/infiniband/mlx5_0
	run 0 peerprobe check "${small[@]}" --format json
	holds '.results[] | select(.name == "device/pooled/4K/dynamic/+0/read@mlx5_0") |
		.verdict == "pass" and .engine == "cpu" and .placement == "vram"'
	holds 'any(.notes[]; startswith("mlx5_0 moved no data"))'
	holds 'any(.results[]; .name == "peer@mlx5_0" and .kind == "peer-unavailable")'
	run 4 peerprobe check "${small[@]}" --peer mlx5_0
	has out 'mlx5_0 has no device node'
	run 0 peerprobe check "${small[@]}" --peer mlx5_0 --engine cpu
	has out "^Peer +mlx5_0 +$nic"
}

test_peer_that_vfio_owns_is_refused() {
	local device=/sys/bus/pci/devices/$nic
	modprobe vfio-pci
	rebind() {
		echo "$1" >"$device/driver_override"
		echo "$nic" >"$device/driver/unbind"
		echo "$nic" >/sys/bus/pci/drivers_probe
	}
	rebind vfio-pci
	refuses "manages DMA itself" peerprobe check --peer "$nic" || touch failed
	rebind ""
	[ ! -e failed ]
}

test_unknown_devices_are_named_with_the_choices() {
	refuses "unknown peer 'mlx5_7'; choose dma0chan0, dma0chan1" peerprobe check --peer mlx5_7
	refuses "unknown peer '99:00.0'" peerprobe check --peer 99:00.0
	refuses "has no driver" peerprobe check --peer 00:1f.0
	refuses "unknown GPU 'gpu7'; choose from: gpu0 \(0000:" peerprobe check --device gpu7
}

test_missing_module_is_explained() {
	trap 'insmod $modules/peerprobe.ko' EXIT
	rmmod peerprobe
	refuses "module is not loaded; run .*modprobe" peerprobe check
}

test_missing_permission_is_explained() {
	refuses "no permission.*sudo" setpriv --reuid 65534 peerprobe check
	refuses "no permission.*CAP_SYS_ADMIN" setpriv --bounding-set -sys_admin peerprobe check
}

test_module_of_another_abi_is_explained() {
	refuses "has ABI version 0, and this needs 1; install both" hidden /dev/peerprobe peerprobe check
}

run_tests
