#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What 'check --full' must say of every way to share memory, in this configuration of the lab.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

cards=(/sys/bus/pci/drivers/simgpu/0000:*)
report=$(mktemp)
trap 'rm -f "$report" "$report.all"; echo 0 >/proc/sys/vm/nr_hugepages; rmmod vgem' EXIT
modprobe vgem
echo 8 >/proc/sys/vm/nr_hugepages
peerprobe check --full --format json >"$report.all"
status=$?
# Emulated, jq is slow. Keep what the cases look at, and of plain memory only the news.
jq -c '.names_differ = ([.results[].name] | length == (unique | length)) |
	.results |= map(select(.verdict == "fail" or (.name | contains("@")) or
			(.memory | . != "device" and . != "host" and . != "shared")) |
		{name, verdict, kind, reason, known_fault, memory, style, size, offset, length, attach,
			direction, data, device, peer, placement, numa_node, peer_to_peer, true_offset,
			offset_evidence})' "$report.all" >"$report"

# passes SOURCE...: every dynamic case of each passes in both directions. Content proves
# the offset, except that fewer than 8 bytes could match by chance.
passes() {
	# shellcheck disable=SC2016
	jq -r '.results as $all | $ARGS.positional[] | . as $source |
		[$all[] | select(.memory + "/" + .style == $source and .attach == "dynamic" and .data)] |
		select(all(.verdict == "pass" and (.offset_evidence == "content") == (.size >= 8)) and
			([.[].direction] | unique == ["read", "write"]) | not) | $source' \
		"$report" --args "$@" >failing
	is failing ""
}

test_only_known_faults_of_the_runtime_fail() {
	jq -r '.results[] | select(.verdict == "fail") | "\(.name): \(.kind): \(.reason)"' "$report"
	holds '.complete and .summary.failed == .summary.known_faults and
		all(.results[] | select(.known_fault); .verdict == "fail" and (.style | test("driver"))) and
		.names_differ' "$report"
	holds "(.summary.failed > 0) == ($status == 1)" "$report"
}

test_every_pair_of_memory_types_is_copied_from_one_byte_up() {
	passes copy/pageable-{pageable,shared,host,device} copy/shared-{shared,host,device} \
		copy/host-{host,device} copy/device-device
	holds '[.results[] | select(.memory == "copy") | .size] | min == 1' "$report"
}

test_mappings_have_their_true_offsets() {
	passes virtual/{offset,joined}
	holds 'all(.results[] | select(.style == "offset"); .true_offset >= .size)' "$report"
	holds '[.results[] | select(.name | test("^virtual/joined/3M/dynamic/\\+0/read")) | .length] |
		length == 2 and add == 3145728' "$report"
}

test_foreign_memory_is_imported() {
	passes import/{device,host}
	if ((${#cards[@]} > 1)); then
		passes import/gpu
	else
		holds 'any(.results[]; .style == "gpu" and (.reason | test("no second card")))' "$report"
	fi
}

test_receivers_view_is_the_exporters() {
	passes ipc/{legacy,opaque}-{socket,pidfd} ipc/{opaque-driver,host,interior,realloc,orphaned}
	holds 'all(.results[] | select(.style == "interior" and .offset == 0 and .direction);
		.true_offset % 512 == 1021 % 512)' "$report"
}

test_no_fd_leaks_where_we_carry_it() {
	holds '[.results[] | select((.name | endswith("/cycles")) and .style != "gpu" and
		(.style | test("driver") | not))] | length == 18 and all(.verdict == "pass")' "$report"
}

test_other_exporters_pass_and_name_their_node() {
	passes udmabuf/{small,huge} heap/system drm/dumb xe/{system,vram}
	holds 'all(.results[] | select(.placement); (.numa_node == 0) == (.placement == "system"))' \
		"$report"
}

test_cpu_agrees_with_the_peer_wherever_it_can_map() {
	holds '["copy", "drm", "heap", "import", "ipc", "udmabuf", "virtual", "xe"] -
		[.results[] | select((.name | test("/mmap")) and .verdict == "pass").memory] == []' "$report"
	holds 'any(.results[]; .reason | test("only in a mapping from offset 0")) ==
		any(.notes[]; test("mmap ignores its offset"))' "$report"
}

test_every_gpu_meets_every_peer() {
	holds ".machine.candidates.devices | map(split(\".\")[0]) | unique | length == ${#cards[@]}" \
		"$report"
	holds '([.results[] | select(.peer_to_peer) | [.device, .peer]] | unique) ==
		(.machine.candidates | ([.devices, .peers] | [combinations]) + (.devices |
			[combinations(2) | select(map(split(".")[0]) | .[0] != .[1])]) | sort)' "$report"
}

test_the_choice_is_explained_and_can_be_overridden() {
	local last
	last=$(jq -r '.machine.candidates.devices[-1]' "$report")
	holds '.machine | .devices[0].name == .candidates.devices[0] and
		.devices[0].chosen_because == "the first discrete GPU"' "$report"
	run 0 peerprobe check --full --memory device/export --size 4K --device "$last" \
		--peer dma0chan1 --format json
	holds "all(.results[]; .device == \"$last\" and .peer == \"dma0chan1\")"
	holds ".machine.devices[0].address == \"${cards[-1]##*/}\""
}

test_a_mask_renumbers_nothing() {
	local count
	count=$(jq '.machine.candidates.devices | length' "$report")
	ZE_AFFINITY_MASK=$((count - 1)) run 0 peerprobe check --memory device/export --size 4K --format json
	holds ".machine.candidates.devices == $(jq -c '.machine.candidates.devices[-1:]' "$report")"
}

run_tests
