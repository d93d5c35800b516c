#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: guest.sh TREE
# Unpacks the guest's root file system. TREE appears only once it is whole.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/debian.sh
. "$scripts/debian.sh"

tree=$1
partial=$cache/guest.partial
state=$cache/apt

echo "lab: downloading the guest (Debian forky, about 250 MB) into $cache"
open_suite "$state" forky
release=$(private_apt "$state" apt-cache depends linux-headers-amd64 |
	sed -nE 's/.*Depends: linux-headers-([0-9].*)/\1/p')
[ -n "$release" ] || die "this mirror's forky has no kernel headers: set PEERPROBE_MIRROR to another"
mapfile -t packages < <(grep -v '^#' "$scripts/guest-packages.txt" | xargs -n 1)
download "$state" "${packages[@]}" "linux-binary-$release" "linux-modules-$release"

echo "lab: unpacking the guest"
rm -rf "$partial"
unpack "$state" "$partial"

# What the packages' installation scripts would have done.
ln -s mawk "$partial/usr/bin/awk"
cp "$partial/usr/share/base-passwd/passwd.master" "$partial/etc/passwd"
cp "$partial/usr/share/base-passwd/group.master" "$partial/etc/group"
echo "127.0.0.1 localhost lab" >"$partial/etc/hosts"
mkdir -p "$partial/mnt"
logged "cannot index the guest's libraries" in_tree "$partial" "$state" ldconfig
logged "cannot index the guest's modules" in_tree "$partial" "$state" depmod "$release"
echo "$release" >"$partial/kernel-release.txt"

sync -f "$partial"
rm -rf "$cache"/guest-*
mv "$partial" "$tree"
rm -rf "$state"
