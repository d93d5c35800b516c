#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What 'peerprobe trace' makes of transfers, imports, CPU mappings and refusals. Needs --nic.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

# family NAME: the input has SCENARIO KIND CALL for each finding of its faulty twins. A finding's
# scenario is the first in its backtraces. The reports are left in faulty.json and run.json.
family() {
	sort >expected
	trace 1 -- "$client" "$1" faulty
	mv run.json faulty.json
	cat out err >faulty.txt
	jq -r --rawfile expected expected '[$expected | splits("\n") | split(" ")[0] // empty] as $names
		| .findings[] | [(first(.backtrace[], .history[].backtrace[] | .function | select(IN($names[]))) // "?"),
			.kind, .call] | join(" ")' faulty.json | sort | diff expected -
	trace 0 -- "$client" "$1" correct
	holds '.findings == [] and .notes == []' run.json
}

test_keys_of_other_bytes() {
	echo 'peerprobe-lab: expect make_send_cqe' >/dev/kmsg
	family keys <<-EOF
		send_after_free stale-key ibv_post_send
		receive_with_old_key stale-key ibv_post_recv
		built_with_old_key stale-key ibv_wr_complete
		write_to_old_rkey stale-key ibv_post_send
		send_after_remap stale-key ibv_post_send
		send_from_freed_part_of_pool stale-key ibv_post_send
		last_range_passes_the_end outside-key-range ibv_post_send
		pointer_with_zero_based_key outside-key-range ibv_post_send
		list_with_neighbours_key outside-key-range ibv_wr_complete
		shared_receive_too_long outside-key-range ibv_post_srq_recv
	EOF
	holds '.summary.transfers == 16' run.json
	mv out traced
	run 0 "$client" keys correct
	diff traced out

	# All that a bug report needs.
	holds '.machine | .kernel and .runtime and .loader and .devices[0].model and
		.peers[0].takes_dmabufs' faulty.json
	holds '.machine as $machine | .findings[0] | .fd > 2 and .iova == .pointer and .length == 8 and
		.gpu == $machine.devices[0].address and .nic == "rxe0" and
		(.library_path | endswith("/clients/client")) and (.build_id | test("^[0-9a-f]{40}$")) and
		[.history[] | [.step, .call]] == [["allocated", "zeMemAllocDevice"],
			["exported", "zeMemGetAllocProperties"], ["registered", "ibv_reg_dmabuf_mr"],
			["freed", "zeMemFree"]]' faulty.json
	od -An -v -tx1 -N 4096 "$client" | tr -d ' \n' >start
	has start "$(jq -r '.findings[0].build_id' faulty.json)"
	has faulty.txt '^System  Linux .*, Level Zero .*, loader '
	has faulty.txt '^        #[0-9] send_after_free at keys.c:[0-9]+ \(client\+0x[0-9a-f]+\)$'
}

test_transfers_can_be_left_alone() {
	trace 0 --no-transfers -v -- "$client" send_after_free faulty
	holds '.summary.transfers == 0 and (.blind_spots[-1] | test("--no-transfers")) and
		[.passed[] | [.call, .length]] == [["ibv_reg_dmabuf_mr", 4096]]' run.json
	has err '^pass  ibv_reg_dmabuf_mr from client, pid [0-9]+: offset 0x0, device memory, 4 KiB'
}

test_sends_that_overtake_the_gpu() {
	family ordering < <(printf '%s_not_awaited gpu-write-pending ibv_post_send\n' \
		fill copy rows read_back barrier list fence queue)
}

test_uses_without_a_pointer_and_refusals() {
	for _ in {1..8}; do
		echo 'peerprobe-lab: expect rxe_reg_user_mr' >/dev/kmsg
	done
	family aims <<-EOF
		zero_based_in_pool pool-offset-missing ibv_reg_dmabuf_mr
		zero_based_after_neighbour pool-offset-missing ibv_reg_dmabuf_mr
		zero_based_pieces offset-dropped ibv_reg_dmabuf_mr
		registered_after_free stale-handle ibv_reg_dmabuf_mr
		found_by_dlsym pool-offset-missing ibv_reg_dmabuf_mr
		found_by_dlvsym pool-offset-missing ibv_reg_dmabuf_mr
		view_of_pool_start pool-offset-missing mmap
		short_views pool-offset-missing mmap
		view_of_allocation_start offset-dropped mmap
		view_by_extension pool-offset-missing mmap
		view_by_handle_with_properties pool-offset-missing mmap
		address_refused dmabuf-not-used ibv_reg_mr
		host_address_refused dmabuf-not-used ibv_reg_mr
		view_refused dmabuf-not-used ibv_reg_mr
		flags_refused registration-refused ibv_reg_dmabuf_mr
	EOF
	holds '[.findings[].errno // empty] == [14, 14, 14, 22]' faulty.json
	holds '.summary.undecided == 0 and .summary.mappings == 11' run.json
}

test_memory_of_another_process() {
	family ipc <<-EOF
		only_the_fd_is_sent pool-offset-missing zeMemOpenIpcHandle
		handle_loses_its_offset pool-offset-missing zeMemOpenIpcHandle
		pooled_fd_is_imported pool-offset-missing zeMemAllocDevice
		read_after_free_in_pool ipc-use-after-free zeCommandListAppendMemoryCopy
		fill_after_free ipc-use-after-free zeCommandListAppendMemoryFill
		send_after_exporters_free ipc-use-after-free ibv_post_send
		opened_after_free stale-handle zeMemOpenIpcHandle
		opaque_number_is_reused stale-handle zeMemOpenIpcHandle
		opened_too_late stale-handle zeMemOpenIpcHandle
		proxy_sends_after_free stale-key ibv_post_send
		put_after_free ipc-put-after-free zeMemPutIpcHandle
		received_fd_stays_open fd-leak exit
	EOF
	has faulty.txt 'the receiver got another buffer'
	lacks out 'another buffer'
}

test_fds_and_vram_that_are_held_wrongly() {
	family ownership <<-EOF
		imported_fd_is_closed fd-double-close close
		second_close_hits_a_log fd-double-close close
		physical_fd_stays_open fd-leak exit
		views_hold_freed_vram freed-vram-held zeMemAllocDevice
	EOF
	holds '.notes | length == 1 and (.[0] | test("freed-vram-held"))' faulty.json
}

run_tests
