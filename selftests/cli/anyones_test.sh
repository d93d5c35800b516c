#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Inherited dma-bufs and named heaps; and what the CPU and the runtime do beside the peer.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
with=$here/clients/with_dmabuf
[ -x "$with" ] || skip_all "needs the clients that 'make kselftest' builds"

# check_fd STATUS MEMORY SIZE [OPTION...]
check_fd() {
	run "$1" "$with" "$2" "$3" peerprobe check --fd 9 --format json "${@:4}"
}

passes_by_dma() {
	holds '.summary.failed == 0 and ([.results[] | select(.verdict == "pass" and .direction and
		.engine == "dma" and .placement == "'"$1"'").direction] | unique == ["read", "write"]) and
		any(.results[]; (.name | endswith("/mmap")) and .verdict == "pass")'
}

test_inherited_ram_passes_and_is_said_to_be_overwritten() {
	check_fd 0 udmabuf/small 100K
	passes_by_dma system
	has err '^peerprobe: this run overwrites fd 9, a dma-buf of 100 KiB from udmabuf$'
	holds '.notes[0] == "this run overwrites fd 9, a dma-buf of 100 KiB from udmabuf" and
		.summary.skipped == 0 and .machine.devices == [] and .machine.runtime == null and
		all(.results[]; .name | startswith("fd/inherited/100K/"))'
}

test_inherited_vram_is_peer_to_peer() {
	check_fd 0 xe/vram 1M --require p2p
	passes_by_dma vram
	holds '[.results[] | select(.verdict == "skip").attach] | unique == ["static"]'
}

test_fault_in_an_inherited_buffer_is_named_and_nothing_is_written() {
	inject pages-misplaced
	check_fd 1 xe/vram 3M --offset 0 --attach dynamic
	fails_as pages-misplaced
	holds '.results | (.[0].remedy | test("its mmap")) and .[1].verdict == "skip" and
		(.[0].rerun | startswith("peerprobe check --fd 9 "))'
}

test_list_is_exact_and_writes_nothing() {
	run 0 "$with" heap/system 8K sh -ec 'peerprobe check --fd 9 --list >names
		peerprobe inspect --fd 9 --offset 4096 --length 4 -o inspect.json
		peerprobe check --fd 9 --format json'
	holds '.at.bytes == "00100000"' inspect.json
	is names "$(jq -r '.results[].name' out)"
}

test_read_only_dmabuf_is_only_read() {
	check_fd 0 read-only 64K --attach dynamic
	has err 'is only read, .* not exported with O_RDWR'
	holds '[.results[] | [(.name | ltrimstr("fd/inherited/64K/")), .verdict]] ==
		[["dynamic/table", "pass"], ["dynamic/compare/read", "skip"], ["dynamic/unmap", "pass"],
			["mmap", "skip"]] and (.results[3].reason | test("every byte is 00"))'
	mv out run.json
	run 0 peerprobe report run.json
	lacks out 'no route'
}

test_options_that_do_not_fit_an_fd_are_refused() {
	refuses "leave out --memory, --size" "$with" heap/system 4K peerprobe check --fd 9 --size 4K
	refuses "past the end of the dma-buf" "$with" heap/system 4K peerprobe check --fd 9 --offset 4K
	refuses "leave out --offset" "$with" read-only 4K peerprobe check --fd 9 --offset 0
	refuses "--load needs a GPU" "$with" heap/system 4K peerprobe check --fd 9 --load gpu
	refuses "no PCI device 0000:7f:00.0" "$with" heap/system 4K peerprobe check --fd 9 --device 7f:00.0
}

test_any_heap_is_taken_by_its_name() {
	trap 'rm /dev/dma_heap/acme,*' EXIT
	cp -a /dev/dma_heap/system /dev/dma_heap/acme,video@80000000
	run 0 peerprobe check --memory heap/acme,video@80000000,udmabuf/small --size 64K --format json
	passes_by_dma system
	holds '[.results[].style] | unique == ["acme,video@80000000", "small"]'
	run 0 peerprobe check --case 'heap/acme,video@80000000/4K/mmap' --format json
	holds '.summary.passed == 1'
	refuses "unknown heap 'acme'; choose from: heap/acme,video@80000000, heap/system$" \
		peerprobe check --memory heap/acme
	refuses "unknown heap '../null'" peerprobe check --memory heap/../null
}

test_cpu_and_peer_agree_past_4g() {
	(($(peerprobe check --case device/export/4K/mmap --format json |
		jq '.machine.devices[0].vram_size') > 5 << 30)) || skip "needs peerprobe-lab --vram 8G"
	run 0 peerprobe check --case device/export/4100M/mmap --format json
	holds '.results[0] | .verdict == "pass" and (.reason | test("samples"))'
}

careless() {
	LD_PRELOAD=$here/clients/careless_runtime.so run 1 peerprobe check --format json "$@"
}

test_runtime_that_leaks_an_fd_is_a_finding() {
	careless --memory device/export --size 3M --offset 0 --attach dynamic
	fails_as fd-leak
	holds '.results[-1] | .name == "device/export/3M/fds" and (.details[0] | startswith("zeMem"))'
	careless --case device/export/3M/fds
	fails_as fd-leak
}

test_runtime_that_closes_an_fd_of_ours_is_a_finding() {
	CLOSES=0 careless --memory import/host --size 64K
	fails_as fd-wrong-close
	holds '.complete == false and (.results[-1].reason | startswith("zeMemAllocHost closed fd 0,"))'
	CLOSES=0 careless --memory ipc/legacy-socket --size 4K
	fails_as fd-wrong-close
	holds '.results[0].reason | startswith("zeMemOpenIpcHandle closed fd 0,")'
}

run_tests
