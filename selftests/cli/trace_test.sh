#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe trace' on real libibverbs.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

# twins SCENARIO KIND FILTER [OPTION...]
twins() {
	accepted 1 "$1" faulty "${@:4}"
	holds ".findings | length == 1 and (.[0] | .kind == \"$2\" and $3)" run.json
	accepted 0 "$1" correct "${@:4}"
	holds '.findings == [] and .notes == [] and .summary.judged > 0' run.json
}

# The kind, and the true offset that its client is known to have.
while read -r kind offset; do
	eval "test_${kind//-/_}_is_named_and_absent_on_its_twin() {
		[ $kind != offset-truncated ] || case_needs '--vram 8G'
		twins $kind $kind '.true_offset == $offset'
	}"
done <<-EOF
	offset-dropped 4096
	pool-offset-missing 4224
	mapping-offset-missing 2097152
	offset-is-address 0
	offset-truncated 4294979585
	offset-wrong 0
	range-not-covered 128
	iova-misaligned 0
	stale-handle null
	fd-leak null
	fd-wrong-close null
EOF

test_other_ways_to_lose_an_fd() {
	twins fds-pile-up fd-leak '(.reason | startswith("20 fds"))'
	twins fd-replaced fd-wrong-close '.call == "export"'
}

test_confirm_proves_by_content() {
	local proved='.offset_evidence == "content"'
	twins pool-offset-missing pool-offset-missing "$proved and .true_offset == 4224" --confirm
	holds '.summary | .confirmed == 1 and .peer_to_peer == 1' run.json
	CLIENT_WRITES_NOTHING=1 accepted 1 pool-offset-missing faulty --confirm
	holds '.findings[0].offset_evidence == "derived" and (.notes[0] | test("cannot decide"))' run.json
}

test_confirm_proves_an_offset_past_4_gib() {
	case_needs '--vram 8G'
	accepted 1 offset-truncated faulty --confirm
	holds '.findings[0] | .offset_evidence == "content" and .true_offset == 4294979585' run.json
}

test_every_pool_is_judged_rightly() {
	accepted 0 pools correct
	holds '.summary | .judged == 25 and .undecided == 0' run.json
	accepted 1 pools faulty
	holds '.summary.findings == 24' run.json
}

test_refusal_is_a_finding_and_the_program_sees_no_difference() {
	local scenario option
	for scenario in pool-fd-lifetime pool-offset-missing; do
		run 0 "$client" $scenario correct
		mv out alone
		has alone 'refused'
		for option in --verbose --confirm; do
			trace 1 $option -- "$client" $scenario correct
			diff alone out
			holds '.summary.judged == 1 and .summary.refused == 1 and .passed == [] and
				[.findings[] | [.kind, .errno]] == [["registration-refused", 95]]' run.json
		done
	done
	has err 'Operation not supported.*has no dma-buf support'
}

test_nic_without_support_is_named_in_place_of_the_blind_spots() {
	trace 4 -- "$client" gives-up correct
	has err 'rxe0.*lacks dma-buf support'
	lacks err 'cannot see'
	holds '.machine.peers | map([.name, .takes_dmabufs]) == [["rxe0", false]]' run.json
}

test_needs_neither_root_nor_the_module() {
	chmod 777 . /dev/infiniband/uverbs*
	run 1 setpriv --reuid 65534 peerprobe trace -- "$client" pool-offset-missing faulty
	has err '^FAIL  pool-offset-missing   device memory, 4 KiB at 0x'
	has err '^      in ibv_reg_dmabuf_mr from client, on lab, pid [0-9]+$'
	has err '^      claimed offset 0x80, true offset 0x1080 \(derived\)$'
	has err '^registrations: 1 judged \(0 by content\), 0 undecided; findings: 1$'
	refuses '--confirm: no permission' setpriv --reuid 65534 peerprobe trace --confirm -- true
}

test_other_vendors_calls_are_judged() {
	accepted 1 other-vendors faulty
	holds '[.findings[] | select(.kind == "pool-offset-missing") | .call] == ["mlx5dv_reg_dmabuf_mr",
		"ibv_reg_mr_ex", "cxil_map", "mlx5dv_devx_umem_reg_ex"]' run.json
	accepted 0 other-vendors correct
	holds '.summary.judged == 4' run.json
}

test_doubtful_habits_are_notes_and_not_findings() {
	echo "peerprobe-lab: expect rxe_reg_user_mr" >/dev/kmsg
	accepted 0 noteworthy faulty
	holds '.summary.undecided == 1 and (.notes | length == 3 and
		(.[0] | test("^ibv_reg_mr.* device memory")) and (.[1] | test("no live Level Zero")) and
		(.[2] | test("0x1000 bytes into its allocation")))' run.json
	accepted 0 noteworthy correct
	holds '.notes == []' run.json
}

test_loader_and_verbs_may_be_loaded_privately() {
	run 0 "$build/clients/dlopen_client" "$build/clients/transport.so"
	mv out alone
	trace 1 -- "$build/clients/dlopen_client" "$build/clients/transport.so"
	diff alone out
	holds '.findings[0] | .library == "transport.so" and .memory == "host" and .true_offset == 4096' run.json
}

test_drivers_own_fds_are_never_the_programs_fault() {
	LD_PRELOAD=$accepting_nic trace 4 -- "$client" fd-leak correct
	holds '.findings == [] and .summary.exports == 1' run.json
	hold_buffer
	accepted 0 ipc-receiver correct <handle
	holds '.findings == [] and .summary.judged == 1' run.json
}

test_number_in_an_opaque_handle_is_not_the_receivers() {
	start_holder hold-high
	accepted 1 leak-beside-an-import faulty <handle
	holds '[.findings[].kind] == ["fd-leak"]' run.json
	accepted 0 leak-beside-an-import correct <handle
}

test_repeats_are_counted_and_hide_nothing() {
	accepted 1 repeats faulty
	holds '[.findings[] | [.kind, .times]] == [["offset-wrong", 5000], ["iova-misaligned", 1]]' run.json
	has err 'this happened 5000 times'
}

test_memory_that_may_be_compressed_is_noted() {
	accepted 0 compressed faulty
	holds '.notes | length == 1 and (.[0] | test("memory-compressed: .*first byte is free.*export_desc"))' run.json
	accepted 0 compressed correct
	holds '.notes == []' run.json
	NEOReadDebugKeys=1 RenderCompressedBuffersEnabled=0 accepted 0 compressed faulty
	holds '.notes == []' run.json
	accepted 0 unpooled faulty
	holds '.notes == []' run.json
}

test_older_kernel_decompresses_nothing() {
	local older=(setarch -R --uname-2.6 peerprobe trace -o run.json -- "${accepting[@]}" "$client")
	run 0 "${older[@]}" unpooled faulty
	holds '.summary.notes == 1 and (.notes[0] | test("nothing decompresses"))' run.json
	run 0 "${older[@]}" unpooled correct
	holds '.notes == []' run.json
}

test_export_by_an_extension_is_undecided_until_confirmed() {
	accepted 4 unseen-export faulty
	has err 'undecided: .*try --confirm'
	has err '^  - .*zeIntelMemGetHandleForAddressRange'
	accepted 1 unseen-export faulty --confirm
	holds '[.findings[].kind] == ["offset-wrong"]' run.json
}

test_findings_survive_a_crash() {
	trace 137 -- "$client" crash faulty
	holds '.program_status == 137 and .findings[0].kind == "pool-offset-missing"' run.json
}

run_tests
