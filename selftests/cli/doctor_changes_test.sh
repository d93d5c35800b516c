#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# doctor's options, and what it says when the default lab is changed under it.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib/lib.sh"
require_lab

test_it_narrows_and_writes_files() {
	run 0 peerprobe doctor --device gpu0 --peer 04:00.0 -o doctor.ktap
	has doctor.ktap '^ok [0-9]+ route/0000:05:00.0/0000:04:00.0$'
	lacks doctor.ktap 'route/.*dma0chan0'
	refuses "unknown peer 'mlx5_0'; choose dma0chan0" peerprobe doctor --peer mlx5_0
}

test_refused_peer_is_explained() {
	run 1 peerprobe doctor --peer 00:00.0
	has out '^PROBLEM +route .* cannot be the peer'
}

test_sysfs_gives_the_kernels_answer_and_the_module_stays_unloaded() {
	local routes='[.results[] | select(.peer) | [.name, .allowed, .distance]]'
	run 0 peerprobe doctor -o with.json
	rmmod peerprobe
	trap 'insmod /run/peerprobe-lab/modules/peerprobe.ko' EXIT
	run 1 peerprobe doctor --format json
	holds "$routes == $(jq -c "$routes" with.json) and .summary.answer == \"yes\""
	holds '[.results[] | select(.verdict == "fail") | .name] == ["module/state"]'
	holds 'all(.results[] | select(.peer); .evidence == "sysfs")'

	# The root port is the one function here with ACS, which the IOMMU's driver has turned on.
	run 1 peerprobe doctor --peer 00:08.0
	has out '0000:00:08.0 .* BLOCKS: .*ACS ReqRedir\+ CmpltRedir\+$'
	[ ! -e /sys/module/peerprobe ]
}

test_gpu_is_described_without_level_zero() {
	local loader
	loader=$(realpath /usr/lib/*/libze_loader.so.1)
	mount --bind /dev/null "$loader"
	# shellcheck disable=SC2064
	trap "umount $loader" EXIT
	run 1 peerprobe doctor --format json
	holds '[.results[] | select(.verdict == "fail") | .remedy] == ["install libze1"]'
	holds '.machine.devices[0] | .name == .address and .vram_size == .bar_size'
}

test_limit_that_stops_the_runtime_is_named() {
	run 1 prlimit --as=$((60 << 20)) peerprobe doctor --format json
	holds '[.results[] | select(.verdict == "fail") | .remedy] == ["raise '"'ulimit -v'"'"]'
	has out 'did not open the GPU at 0000:05:00.0'
}

test_runtime_that_opens_nothing_still_tells_its_version() {
	local version
	version=$(peerprobe doctor --format json | jq -r .machine.runtime)
	run 1 env ZE_AFFINITY_MASK=7 peerprobe doctor --format json
	has out 'ZE_AFFINITY_MASK=7 hides it'
	has out "runtime is ${version%+*}"
}

test_compression_is_a_warning_until_it_is_turned_off() {
	local result='.results[] | select(.name | endswith("/compression"))'
	run 0 peerprobe doctor --format json
	holds "[$result | .status, .kind] == [\"warning\", \"memory-compressed\"]"
	run 0 env NEOReadDebugKeys=1 RenderCompressedBuffersEnabled=0 peerprobe doctor --format json
	holds "[$result | .status] == [\"ok\"]"
}

test_module_that_is_installed_is_not_to_be_installed() {
	local directory
	directory=/lib/modules/$(uname -r)
	rmmod peerprobe
	trap 'insmod /run/peerprobe-lab/modules/peerprobe.ko' EXIT
	refuses 'not loaded; run .*make install' peerprobe check

	# The lab's kernels enforce no signature, but they do refuse a module of another kernel.
	mkdir -p "root$directory"
	LC_ALL=C sed 's/\(vermagic=[^ ]* \)SMP/\1XXX/' /run/peerprobe-lab/modules/peerprobe.ko \
		>"root$directory/peerprobe.ko"
	depmod -b root 2>/dev/null
	chmod -R a+rX .
	mount --bind "root$directory" "$directory"
	# shellcheck disable=SC2064
	trap "umount $directory; insmod /run/peerprobe-lab/modules/peerprobe.ko" EXIT
	refuses 'installed, but only root can load it; use sudo' setpriv --reuid 65534 peerprobe check
	echo 'peerprobe-lab: expect version magic' >/dev/kmsg
	refuses 'installed, but does not load \(.*Exec format error\); build' peerprobe check
	echo 'peerprobe-lab: expect version magic' >/dev/kmsg
	run 0 peerprobe bench --size 64K
	has out 'no peer was measured: .*installed, but does not load'

	mkdir bin
	cat >bin/modprobe <<-'EOF'
		#!/bin/sh
		[ "$1" = --dry-run ] && exit
		echo "modprobe: ERROR: could not insert 'peerprobe': Key was rejected by service" >&2
		exit 1
	EOF
	chmod +x bin/modprobe
	PATH=$PWD/bin:$PATH refuses 'Key was rejected by service\); sign it' peerprobe check
}

test_engine_that_hung_is_avoided_until_doctors_steps_recover_it() {
	local small=(--memory udmabuf --size 4K --attach dynamic --format json)
	echo 'peerprobe-lab: expect is quarantined' >/dev/kmsg
	echo 1 >/sys/kernel/debug/simdma/stall
	run 1 peerprobe check "${small[@]}"
	is /sys/class/misc/peerprobe/quarantined dma0chan0

	run 1 peerprobe doctor -o doctor.json
	holds '.summary.peer == "0000:04:00.0"' doctor.json
	run 0 peerprobe check "${small[@]}"
	holds '.machine.peers[0] | .name == "0000:04:00.0" and (.chosen_because | test("hung"))'
	refuses 'dma0chan0 is quarantined.*; unbind the driver of 0000:03:00.0' \
		peerprobe check --peer dma0chan0

	jq -r '.results[] | select(.kind == "peer-lost") | .commands[]' doctor.json |
		sed 's/sudo //' | sh -e
	run 0 peerprobe check "${small[@]}"
	holds '.machine.peers[0].name == "dma0chan0"'
}

run_tests
