#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Mistakes on the command line, which are refused before any device is touched.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

test_peerprobe_names_the_mistake_and_the_valid_values() {
	refuses "unknown command 'chek'; choose from: doctor, check" peerprobe chek
	refuses "unknown option '--sise' .*--memory, --size" peerprobe check --sise 4K
	refuses "unknown option '-size' .*--memory, --size" peerprobe check --full -size 4K
	refuses "--full=yes takes no value" peerprobe check --full=yes
	refuses "--size: range '1M..4K': it goes down" peerprobe check --size 1M..4K
	refuses "--size: more than 64 values" peerprobe check --size 4K..1M:4K
	refuses "--size: ',096' looks like thousands" peerprobe check --size 4,096
	refuses "--size: ',536' looks like thousands" peerprobe check --size 65,536
	refuses "--offset: range '4-64K': .* write 4K or 4B" peerprobe check --offset 4-64K
	refuses "offset 8192 is past the end" peerprobe check --size 1K-8K --offset 0..8K:4K
	refuses "--size needs a value" peerprobe check --size
	refuses "--size: '4Q' is not a size" peerprobe check --size 4K,4Q
	refuses "--size: '0' is out of range" peerprobe check --size 0
	refuses "--offset: 'end' .* or 'last'" peerprobe check --offset end
	refuses "unknown memory 'vram'; choose from: device, host" peerprobe check --memory vram
	refuses "--attach: .*'pin'.*dynamic, pinned, static" peerprobe check --attach pin
	refuses "--format: .*'xml'.*text, json, ktap, junit" peerprobe check --format xml
	refuses "unexpected argument 'device'" peerprobe check device
	refuses "cannot write missing/run.json" peerprobe check -o missing/run.json
	refuses "offset 4096 is past the end" peerprobe check --size 4K --offset 4K
	refuses "unknown heap 'nonesuch'" peerprobe check --memory heap/nonesuch
	refuses "--fd: fd 0 is not a dma-buf" peerprobe check --fd 0
	refuses "--fd: fd 99 is not open" peerprobe check --fd 99
}

test_trace_and_inspect_name_the_mistake() {
	refuses "say what to run" peerprobe trace
	refuses "cannot run 'nonesuch'" peerprobe trace -- nonesuch
	refuses "unknown '%x'.*%h, %p" peerprobe trace -o run.%x -- true
	refuses "--peer is of no use without --confirm" peerprobe trace --peer mlx5_0 -- true
	refuses "say which dma-buf" peerprobe inspect
	refuses "--fd: 'x' is not a number" peerprobe inspect --fd x
	refuses "fd 0 is not a dma-buf" peerprobe inspect --fd 0
	refuses "fd 99 is not open" peerprobe inspect --fd 99
	refuses "there is no process 2147483647" peerprobe inspect --pid 2147483647
}

test_trace_that_judged_nothing_is_no_pass() {
	run 4 peerprobe trace -- sh -c 'echo mine'
	is out mine
	has err '^No registration was judged'
	has err '^  - work requests that bypass libibverbs'
	RANK=0 run 7 peerprobe trace -o 'run.%%.%r.json' -- sh -c 'exit 7'
	holds '.format == 1 and .findings == [] and .program_status == 7' run.%.0.json
}

test_value_that_a_later_one_replaces_is_named() {
	run 0 peerprobe check --peer a --peer b --size 4K --size 8K --device c --device c --help
	is err "peerprobe: --peer takes one value, so 'b' replaces 'a'"
}

test_lab_names_the_mistake_and_the_valid_values() {
	refuses "--gpu: .*'b580'.*arc, max" peerprobe-lab --gpu b580
	refuses "--gpus: '9' is not a number from 1 to 4" peerprobe-lab --gpus 9
	refuses "--vram: '3G' cannot be a BAR" peerprobe-lab --vram 3G
	refuses "--rw: 'missing' is not a directory" peerprobe-lab --rw missing
	refuses "--rw: /usr would hide" peerprobe-lab --rw /usr
	refuses "--nic: the kernel 'debug' cannot .* leave out --kernel" peerprobe-lab --nic --kernel debug
}

test_lab_refuses_what_is_no_package_or_module() {
	local name
	for name in '' 'strace,' Strace strace=6.1 -oDebug 'str*' 'a b' ../strace; do
		refuses "--package: '.*' is not a Debian package's name; give" peerprobe-lab --package "$name"
	done
	refuses "--topology: .*'epyc'.*switch, split, zen" peerprobe-lab --topology epyc
	mkdir -p src linux/scripts {1..9}
	touch src/one.c linux/{Makefile,scripts/Kbuild.include} {1..9}/Kbuild
	refuses "--module: 'missing' is not a directory" peerprobe-lab --module missing
	refuses "--module: 'src/one.c' is not a directory" peerprobe-lab --module src/one.c
	refuses "--module: 'src' has no Kbuild or Makefile; write" peerprobe-lab --module src
	refuses "--module: 'linux' is a whole kernel; .* --kernel" peerprobe-lab --module linux
	refuses "--module: at most 8 directories" peerprobe-lab --module={1..9}
}

test_help_goes_to_standard_output() {
	run 0 peerprobe check --help
	has out '^Usage: peerprobe check'
	run 0 peerprobe-lab --help
	has out '^Usage: peerprobe-lab'
}

run_tests
