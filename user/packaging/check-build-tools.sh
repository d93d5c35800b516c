#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: check-build-tools.sh LEVEL_ZERO
# Names the packages that the build lacks, before the compiler fails less clearly.
# shellcheck disable=SC2086
missing=

# The column of the arguments below, and the command that installs from it.
if command -v apt-get >/dev/null; then
	column=2 install='sudo apt-get install'
elif command -v dnf >/dev/null; then
	column=3 install='sudo dnf install'
elif command -v zypper >/dev/null; then
	column=4 install='sudo zypper install'
else
	column=1 install='those that have'
fi

# name HEADER DEBIAN RHEL SUSE
name() {
	shift $((column - 1))
	echo "$1"
}

header() {
	echo "#include <$1>" | $CC $CPPFLAGS -E - >/dev/null 2>&1 || missing="$missing $(name "$@")"
}

[ -e /etc/fedora-release ] && prefix=oneapi- || prefix=
level_zero="level_zero/ze_api.h libze-dev ${prefix}level-zero-devel level-zero-devel"

if command -v "${CC%% *}" >/dev/null; then
	header stdio.h libc6-dev glibc-devel glibc-devel
	header json-c/json.h libjson-c-dev json-c-devel libjson-c-devel
	header elfutils/libdwfl.h libdw-dev elfutils-devel libdw-devel
	header libdrm/drm.h libdrm-dev libdrm-devel libdrm-devel
	header dlpack/dlpack.h libdlpack-dev dlpack-devel dlpack-devel
	header infiniband/verbs.h libibverbs-dev rdma-core-devel rdma-core-devel
	[ "$1" != y ] || header $level_zero
else
	missing=" gcc"
fi

[ -z "$missing" ] || {
	echo "Cannot build. Install the missing packages: $install$missing" >&2
	exit 2
}
[ -e "$($CC -print-file-name=libc.a)" ] || {
	echo "Cannot build the lab's init without libc.a: install glibc-static, or its like." >&2
	exit 2
}
[ "$1" = y ] ||
	echo "Building without Level Zero. For it, install $(name $level_zero) and run make again."
