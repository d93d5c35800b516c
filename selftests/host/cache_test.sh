#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An interrupted set-up leaves a cache that the next run repairs. This downloads the guest.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

# interrupt_at PATTERN: kill a set-up, with all that it started, once such a file exists.
interrupt_at() {
	setsid peerprobe-lab --prepare >log 2>&1 &
	until compgen -G "$XDG_CACHE_HOME/peerprobe/$1" >/dev/null; do
		kill -0 $! || fail "ended too early: $(<log)"
		sleep 0.05
	done
	kill -KILL -- -$!
	wait $! 2>/dev/null || true
}

test_interrupted_download_and_unpack_are_repaired() {
	export XDG_CACHE_HOME=$PWD/cache
	interrupt_at 'apt/archives/*.deb'
	interrupt_at 'guest.partial/usr/bin/bash'
	run 0 peerprobe-lab --timeout 120 -- peerprobe check --size 4K
	has out ' 0 failed'
}

test_bad_mirror_is_named() {
	run 2 env XDG_CACHE_HOME="$PWD" PEERPROBE_MIRROR="file://$PWD/none" peerprobe-lab -- true
	has err "cannot read Debian forky from file://.*PEERPROBE_MIRROR"
}

run_tests
