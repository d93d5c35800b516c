# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# Download and unpack Debian packages without installing them.

# mirror ARCHIVE VARIABLE: the host's mirror of debian or debian-security, unless VARIABLE is set.
mirror() {
	local uri=${!2:-}
	[ -n "$uri" ] || uri=$(apt-get update --print-uris 2>/dev/null |
		sed -nE "s#^'(.*/$1(\.list)?)/dists/[a-z-]+/InRelease'.*#\1#p" | sed -n 1p)
	[ -n "$uri" ] || die "apt's sources name no mirror of $1: set $2 to one"
	echo "$uri"
}

# private_apt STATE TOOL ARGUMENT...: the host's apt and its settings, on state of our own.
private_apt() {
	"$2" -q -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
		-o Dir::State="$1" -o Dir::State::status="$1/status" -o Dir::Cache="$1" \
		-o APT::Default-Release= -o APT::Install-Recommends=false -o Acquire::Retries=3 \
		-o APT::Architecture=amd64 -o APT::Architectures=amd64 \
		-o APT::System='Debian dpkg interface' "${@:3}"
}

# open_suite STATE SUITE
open_suite() {
	local uri archive=debian variable=PEERPROBE_MIRROR
	local keyring=${PEERPROBE_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}
	local copy="; or copy a cache from another machine to $cache"
	OTHERWISE=$copy need apt-get:apt apt-cache:apt dpkg-deb:dpkg tar
	[ -r "$keyring" ] || die "$keyring is missing: install debian-archive-keyring," \
		"or set PEERPROBE_KEYRING$copy"
	need_namespace
	[[ $2 != *-security ]] || archive=debian-security variable=PEERPROBE_SECURITY_MIRROR
	uri=$(mirror $archive $variable)
	mkdir -p "$1/lists/partial" "$1/archives/partial"
	: >"$1/status"
	echo "deb [signed-by=$(realpath "$keyring")] $uri $2 main" \
		>"$1/sources.list"
	local remedy="check the network, or set $variable (for a missing key, PEERPROBE_KEYRING)"
	logged "cannot read Debian $2 from $uri: $remedy" \
		private_apt "$1" apt-get update --error-on=any
	# An interrupted run may have left versions that the suite has since replaced.
	private_apt "$1" apt-get autoclean >/dev/null
}

# download STATE PACKAGE...: with their dependencies, unless written as !PACKAGE.
download() {
	local failure="the download failed: run again to resume it" package whole=() alone=()
	for package in "${@:2}"; do
		if [[ $package == !* ]]; then alone+=("${package#!}"); else whole+=("$package"); fi
	done
	((!${#whole[@]})) || logged "$failure" private_apt "$1" apt-get install -d -y "${whole[@]}"
	((!${#alone[@]})) ||
		(cd "$1/archives" && logged "$failure" private_apt "$1" apt-get download "${alone[@]}")
}

# unpack STATE TREE: every downloaded package, base-files first for its directory links.
unpack() {
	local deb
	mkdir -p "$2"
	for deb in "$1"/archives/base-files_*.deb "$1"/archives/*.deb; do
		[ -e "$deb" ] || continue
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$2" --keep-directory-symlink --no-same-owner \
				--exclude-from="$scripts/guest-excludes.txt" || {
			rm -f "$deb"
			die "cannot unpack ${deb##*/}: check the free space in $cache and run again"
		}
	done
	for deb in "$1"/archives/*.deb; do
		dpkg-deb --show "$deb"
	done >"$2/versions.txt"
}
