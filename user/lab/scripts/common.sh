# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Shared by the lab's scripts. Progress goes to standard output, errors to standard error.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/peerprobe
unshare=(unshare --mount)
((EUID == 0)) || unshare+=(--map-root-user)

die() {
	echo "peerprobe-lab: $*" >&2
	exit 2
}

# need PROGRAM[:PACKAGE]...: name all that are missing at once.
need() {
	local item programs=() packages=()
	for item; do
		command -v "${item%:*}" >/dev/null ||
			programs+=("${item%:*}") packages+=("${item#*:}")
	done
	((!${#programs[@]})) || die "this host lacks ${programs[*]}: install Debian's" \
		"$(printf '%s\n' "${packages[@]}" | uniq | paste -sd ' ')," \
		"or the equivalent${OTHERWISE:-}"
}

# A short name for the content on standard input.
digest() {
	sha256sum | cut -c1-16
}

# Where the guest is, or will be, unpacked.
guest_tree() {
	echo "$cache/guest-$(cat "$scripts"/guest{.sh,-packages.txt,-excludes.txt} | digest)"
}

# logged FAILURE COMMAND...: run quietly; if it fails, show its output and die.
logged() {
	local failure=$1 output
	shift
	output=$("$@" 2>&1) || {
		tail -n 60 <<<"$output" >&2
		die "$failure"
	}
}

# lock_cache [PART]: serialise changes until the script exits, or takes another lock.
lock_cache() {
	mkdir -p "$cache" 2>/dev/null || true
	[ -w "$cache" ] || die "cannot write to $cache: set XDG_CACHE_HOME to a writable directory"
	exec 9>"$cache/lock${1:+.$1}"
	flock 9
}

# keep_latest COUNT PATTERN: prune such entries of the cache. Other guests may be using theirs.
keep_latest() {
	local entry pruned
	pruned=$cache/pruned-$(digest <<<"$2")
	find "$cache" -maxdepth 1 -name "$2" -printf '%T@ %p\n' | sort -rn | tail -n +$(($1 + 1)) |
		cut -d ' ' -f 2- | while IFS= read -r entry; do
		# Half of an entry must never be left under its name.
		rm -rf "$pruned"
		mv "$entry" "$pruned"
		rm -rf "$pruned"
	done
}

need_namespace() {
	"${unshare[@]}" true 2>/dev/null ||
		die "cannot make a mount namespace. Run as root, or allow user namespaces:" \
			"sysctl user.max_user_namespaces=1024, and where they exist" \
			"kernel.unprivileged_userns_clone=1 and" \
			"kernel.apparmor_restrict_unprivileged_userns=0"
}

# in_tree TREE DIR COMMAND...: run one of TREE's programs on the host, with DIR at /mnt.
# The mounts are private to the command. objtool reads /proc.
in_tree() {
	need_namespace
	# shellcheck disable=SC2016
	"${unshare[@]}" sh -ec '
		tree=$1 dir=$2; shift 2
		mount --rbind /proc "$tree/proc"
		mount --rbind /dev "$tree/dev"
		mount --bind "$dir" "$tree/mnt"
		exec env -i PATH=/usr/sbin:/usr/bin LC_ALL=C "$(command -v chroot)" "$tree" "$@"' sh "$@"
}

# The host's make for a kernel tree, deaf to any make that we were started from.
kernel_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u O -u CFLAGS -u LDFLAGS make -s -j"$(nproc)" "$@"
}

# finish_kernel PARTIAL RELEASE KERNEL: index it, and put it in place of its older versions.
finish_kernel() {
	logged "cannot index the modules of Linux $2" in_tree "$(guest_tree)" "$1" depmod -b /mnt "$2"
	echo "$2" >"$1/kernel-release.txt"
	sync -f "$1"
	rm -rf "${3%-*}"-*
	mv "$1" "$3"
}
