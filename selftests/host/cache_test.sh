#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cache, as a user who is not root fills, repairs and copies it. The first run downloads the
# guest's packages, and keeps them for the next.
# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

prefix=$(dirname "$(dirname "$(command -v peerprobe-lab)")")
kept=${XDG_CACHE_HOME:-$HOME/.cache}/peerprobe/test-packages

# The build may lie where only root can read it.
become_user() {
	mkdir -p prefix/{lib/peerprobe,share}
	cp -r "$prefix/bin" prefix
	cp "$prefix/lib/peerprobe/lab-init" prefix/lib/peerprobe
	cp -rL "$prefix/share/peerprobe" prefix/share
	as_user=(env PATH="$PWD/prefix/bin:/usr/bin")
	((EUID)) && return
	chown -R 65534:65534 .
	as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups "${as_user[@]}")
}

# path_without REGEX: the directory ./bin, with the host's other programs.
path_without() {
	mkdir bin
	find /usr/bin/ -mindepth 1 -maxdepth 1 -regextype egrep ! -regex ".*/($1)" \
		-exec ln -s -t bin {} +
	ln -s "$prefix/bin/peerprobe-lab" bin
}

# interrupt_at PATTERN: kill a set-up, with all that it started, once such a file exists.
interrupt_at() {
	setsid "${as_user[@]}" peerprobe-lab --prepare >log 2>&1 &
	until compgen -G "$XDG_CACHE_HOME/peerprobe/$1" >/dev/null; do
		kill -0 $! || fail "ended too early: $(<log)"
		sleep 0.05
	done
	kill -KILL -- -$!
	wait $! 2>/dev/null || true
}

test_interrupted_download_and_unpack_are_repaired_and_the_copy_needs_no_apt() {
	local archives=cache/peerprobe/apt/archives
	export XDG_CACHE_HOME=$PWD/cache
	become_user
	interrupt_at 'apt/archives/*.deb'
	# apt takes from these what is current, and fetches the rest.
	mkdir -p "$kept"
	rsync -r --ignore-existing "$kept/" "$archives"
	interrupt_at 'guest.partial/usr/bin/bash'
	rsync --dirs --delete --size-only --include='*.deb' --exclude='*' "$archives/" "$kept"
	run 0 "${as_user[@]}" peerprobe-lab --timeout 120 -- peerprobe check --size 4K
	has out ' 0 failed'

	# Another path, no apt or dpkg, modules to rebuild, and a mount(8) set-uid to its owner.
	mv cache copy
	rm -r copy/peerprobe/boot-*
	chmod u+s copy/peerprobe/guest-*/usr/bin/mount
	path_without 'apt.*|dpkg.*'
	run 0 env XDG_CACHE_HOME="$PWD/copy" PATH="$PWD/bin" peerprobe-lab --timeout 120 -- \
		sh -c 'mount -t tmpfs none /mnt && peerprobe check --size 4K --memory device'
	has out ' 0 failed'
}

test_host_that_is_not_debian_is_told_what_it_needs() {
	export XDG_CACHE_HOME=$PWD
	refuses "none is missing: .* set PEERPROBE_KEYRING; or copy a cache .* to $PWD/peerprobe" \
		env PEERPROBE_KEYRING=none peerprobe-lab -- true
	path_without 'apt.*|dpkg.*'
	refuses "lacks apt-get apt-cache dpkg-deb: install Debian's apt dpkg, .*; or copy a cache" \
		env PATH="$PWD/bin" peerprobe-lab -- true
	rm bin/{qemu-system-x86_64,xz}
	refuses "lacks qemu-system-x86_64 xz: install Debian's qemu-system-x86 xz-utils" \
		env PATH="$PWD/bin" peerprobe-lab -- true
}

test_want_of_namespaces_is_named_before_the_download() {
	path_without unshare
	ln -s /usr/bin/false bin/unshare
	refuses 'Run as root, or allow user namespaces: sysctl' \
		env XDG_CACHE_HOME="$PWD" PATH="$PWD/bin" peerprobe-lab -- true
	[ ! -e peerprobe/apt ]
}

test_bad_mirror_is_named() {
	run 2 env XDG_CACHE_HOME="$PWD" PEERPROBE_MIRROR="file://$PWD/none" peerprobe-lab -- true
	has err "cannot read Debian forky from file://.*PEERPROBE_MIRROR"
}

run_tests
