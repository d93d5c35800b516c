#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What doctor must say of this configuration of the lab, and that check then finds the same.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

engine=$(realpath /sys/class/dma/dma0chan0/device)
mapfile -t gpus < <(compgen -G '/sys/bus/pci/drivers/simgpu/0000:*')
# Debian 12's kernels lack the options, and its 6.1 has no GPU either.
[[ $(uname -r) == *+deb12* || $(uname -r) == 6.1.* ]] && p2pdma=false || p2pdma=true
[[ $engine == */pci*/*/*/*/* ]] && switch=true || switch=false
$p2pdma && $switch && status=0 answer=yes || status=1 answer=no

# result NAME FILTER
result() {
	holds "any(.results[]; (.name | test(\"$1\"))) and
		all(.results[] | select(.name | test(\"$1\")); $2)"
}

test_answer_and_its_causes() {
	local mode
	mode=$(iommu_mode "$engine")
	run $status peerprobe doctor --format json
	holds ".format == 1 and .summary.answer == \"$answer\" and .machine.iommu == \"$mode\""
	holds "(.machine.devices | length) == ${#gpus[@]} and (.trees | length) == ${#gpus[@]}"
	result . '.verdict == "pass" or .remedy'
	result '^kernel/(p2pdma|move)' "(.verdict == \"pass\") == $p2pdma"
	result '^(module|dma)/' '.verdict == "pass"'
	if ((!${#gpus[@]})); then
		result ^gpu/ '.verdict == "fail"'
		return
	fi

	holds ".machine.devices[0] | .name == \"gpu0\" and .address == \"${gpus[0]##*/}\""
	result '^runtime|/(device|driver|bar)$' '.verdict == "pass"'
	result ^route/ "(.allowed == \"yes\") == $switch and (.evidence == \"kernel\") == $p2pdma"
	holds "[.trees[].nodes[] | select(.blocks) | .id] == if $switch then [] else [\"8086:29c0\"] end"

	mv out doctor.json
	run $((status ? 4 : 0)) peerprobe check --memory device --size 4K --attach dynamic --format json
	holds "(.summary.peer_to_peer > 0) == (\"$answer\" == \"yes\")"
	jq -s . doctor.json out >both.json
	holds 'map(.machine | [.runtime, .loader, .iommu, .peers[0].name, .peers[0].distance,
		.devices[0].bar_size]) | .[0] == .[1]' both.json
	holds 'map(.machine.devices[0]) | [.[1].name] - [.[0].name] - .[0].tiles == []' both.json
}

test_without_root() {
	run $status setpriv --reuid 65534 peerprobe doctor
	has out '^unknown +module .* only root'
	$p2pdma || has out '^PROBLEM +kernel +it lacks CONFIG_PCI_P2PDMA'
	((${#gpus[@]})) || return 0
	has out "^ .*- ${gpus[0]##*/} .* GPU gpu0$"
	if $switch; then
		has out '^unknown +route +dma0chan0 to gpu0'
	else
		has out '^ +pci0000:00 +8086:29c0 +host bridge +<== BLOCKS'
	fi
}

run_tests
