#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: prepare.sh SOURCE INIT
# Brings the cache up to date, and writes the boot directory's path to descriptor 3.
# Directories are named after what went into them, so a stale one is never used.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

source=$1 init=$2

lock_cache
tree=$(guest_tree)
[ -d "$tree" ] || "$scripts/guest.sh" "$tree"

boot=$cache/boot-$({
	cat "$tree/versions.txt" "$init" "$scripts"/{boot,modules}.sh
	echo "${tree##*/}"
	cd "$source" && find . -type f -exec sha256sum {} + | sort
} | digest)
[ -d "$boot" ] || "$scripts/boot.sh" "$tree" "$source" "$init" "$boot"

awk 'NR == FNR { tested[$1] = $2; next }
	$1 in tested && tested[$1] != $2 {
		print "lab: the guest has " $1 " " $2 "; peerprobe was tested with " tested[$1]
	}' "$scripts/tested-versions.txt" "$tree/versions.txt"
echo "$boot" >&3
