#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: packages.sh TREE ROOT NAME...
# Makes ROOT: hard links to the guest's TREE, plus these packages and what they need.
# ROOT appears only once it is whole.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=user/lab/scripts/debian.sh
. "$scripts/debian.sh"

tree=$1 root=$2 names=("${@:3}")
partial=$cache/packages.partial
state=$cache/apt-packages

# One line for each of the suite's packages: its name and version.
list_suite() {
	private_apt "$state" apt-cache dumpavail |
		awk '$1 == "Package:" { name = $2 } $1 == "Version:" { print name, $2 }' >"$state/suite.txt"
}

# apt would take a name that it does not know for a pattern.
require_known() {
	local unknown
	unknown=$(printf '%s\n' "$@" | grep -vxFf <(cut -d ' ' -f 1 "$state/suite.txt") || true)
	[ -z "$unknown" ] || die "--package: Debian forky has no package ${unknown//$'\n'/ or }:" \
		"give the exact name of a binary package in its main area, not a virtual one"
}

# Where the suite has moved on, apt is told the guest's version, and keeps it if it will do.
# Otherwise apt also replaces the packages of the same source, as libc-bin with libc6.
declare_outdated() {
	awk 'NR == FNR { current[$1] = $2; next }
		current[$1] != $2 {
			print "Package: " $1 "\nStatus: install ok installed\nVersion: " $2
			print "Architecture: amd64\nMulti-Arch: allowed\n"
		}' "$state/suite.txt" "$tree/versions.txt" >"$state/status"
}

# resolve NAME...: list in wanted.txt what they need and the guest lacks.
resolve() {
	private_apt "$state" apt-get install -s "$@" >"$state/plan.txt" 2>&1 || {
		cat "$state/plan.txt" >&2
		die "--package: Debian forky cannot install ${names[*]} today: leave out what apt" \
			"names above, or try another day"
	}
	sed -nE 's/^Inst ([^ ]+) [^(]*\(([^ ]+) .*/\1\t\2/p' "$state/plan.txt" |
		{ grep -vxFf "$tree/versions.txt" || true; } | cut -f 1 >"$state/wanted.txt"
}

# What an interrupted run left is used again, unless it was for other packages.
discard_unwanted() {
	local deb name
	for deb in "$state"/archives/*.deb; do
		name=${deb##*/}
		grep -qxF "${name%%_*}" "$state/wanted.txt" || rm -f "$deb"
	done
}

# Installation scripts do not run, but without their alternatives there would be no libblas.so.3.
# shellcheck disable=SC2016
link_alternatives() {
	local deb
	for deb in "$state"/archives/*.deb; do
		dpkg-deb --info "$deb" postinst 2>/dev/null || true
	done | tr -s '\\"\t\n' ' ' | { grep -oE -- '--(install|slave) /[^ ]+ [^ ]+ /[^ ]+' || true; } |
		in_tree "$partial" "$state" sh -c 'while read -r _ link _ target; do
			[ -e "$link" ] || [ ! -e "$target" ] || ln -sf "$target" "$link" || true
		done'
}

echo "lab: downloading ${names[*]} into $cache"
open_suite "$state" forky
list_suite
require_known "${names[@]}"
declare_outdated
resolve "${names[@]}"
discard_unwanted
mapfile -t wanted <"$state/wanted.txt"
download "$state" "${wanted[@]/#/!}"

# Everything below replaces a file and never writes into one, so TREE stays as it is.
rm -rf "$partial"
logged "--package: cannot link to the guest's files: keep $cache on a file system with hard links" \
	cp -al "$tree" "$partial"
rm -f "$partial"/{versions.txt,var/cache/ldconfig/aux-cache}
((!${#wanted[@]})) || unpack "$state" "$partial"
touch "$partial/versions.txt"
awk 'NR == FNR { had[$1] = $2; next }
	$1 in had { print "lab: these packages bring " $1 " " $2 " in place of " had[$1] }' \
	"$tree/versions.txt" "$partial/versions.txt"
sort -s -u -k 1,1 -o "$partial/versions.txt" "$partial/versions.txt" "$tree/versions.txt"
logged "--package: cannot link the packages' alternatives" link_alternatives
logged "cannot index the guest's libraries" in_tree "$partial" "$state" ldconfig

sync -f "$partial"
mv "$partial" "$root"
rm -rf "$state"
