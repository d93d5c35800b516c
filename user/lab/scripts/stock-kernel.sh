#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: stock-kernel.sh VERSION KERNEL
# Unpacks one of Debian 12's kernels, with its headers, as the directory KERNEL.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/debian.sh
. "$scripts/debian.sh"

version=$1 kernel=$2
partial=$cache/kernel.partial
state=$cache/apt-$version
declare -A headers=([6.1]=linux-headers-amd64 [6.12]=linux-headers-6.12-amd64)

# dependencies PACKAGE PREFIX
dependencies() {
	private_apt "$state" apt-cache depends "$1" | sed -nE "s/.*Depends: ($2.*)/\1/p"
}

echo "lab: downloading Debian 12's Linux $version (about 100 MB) into $cache"
open_suite "$state" bookworm-security
package=$(dependencies "${headers[$version]}" linux-headers-)
[ -n "$package" ] || die "this mirror has no Linux $version: set PEERPROBE_SECURITY_MIRROR to another"
release=${package#linux-headers-}
common=$(dependencies "$package" linux-headers-)
download "$state" "!linux-image-$release" "!$package" "!$common" \
	"!$(dependencies "$package" linux-kbuild-)"

rm -rf "$partial"
mkdir -p "$partial/usr/lib"
ln -s usr/lib "$partial/lib"
unpack "$state" "$partial"

# The packages expect to lie at the root.
modules=$partial/lib/modules/$release
mv "$partial/boot/vmlinuz-$release" "$modules/vmlinuz"
ln -sfn "../../../src/$package" "$modules/build"
# shellcheck disable=SC2016
sed -i 's#/usr/src/#$(dir $(realpath $(lastword $(MAKEFILE_LIST))))../#' \
	"$partial/usr/src/$package/Makefile"
[ -r "$partial/usr/src/$common/Makefile" ] || die "$common has no Makefile"
finish_kernel "$partial" "$release" "$kernel"
rm -rf "$state"
