#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: install-host-packages.sh GROUP...
# Installs what is missing from those groups of host-packages.txt.
set -euo pipefail

wanted=()
while read -r group packages; do
	if [[ " $* " == *" $group "* ]]; then
		read -ra packages <<<"$packages"
		wanted+=("${packages[@]}")
	fi
done <"$(dirname "$0")/host-packages.txt"

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian. Assuming that you have its equivalents of: ${wanted[*]}"
	exit 0
fi

missing=()
for package in "${wanted[@]}"; do
	status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
	[[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID)); then
	if ! command -v sudo >/dev/null; then
		echo "Packages are missing and there is no sudo. As root: apt-get install ${missing[*]}" >&2
		exit 2
	fi
	as_root=(sudo)
fi
echo "Installing${as_root:+ through sudo}: ${missing[*]}"
# One unreachable third-party source must not stop us; install reports what matters.
"${as_root[@]}" apt-get -qq update || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
