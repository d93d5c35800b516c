#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: check-build-tools.sh LEVEL_ZERO
# Names the packages that the build lacks, before the compiler fails less clearly.
# shellcheck disable=SC2086
missing=

# header FILE PACKAGE
header() {
	echo "#include <$1>" | $CC $CPPFLAGS -E - >/dev/null 2>&1 || missing="$missing $2"
}

if command -v "${CC%% *}" >/dev/null; then
	header stdio.h libc6-dev
	header json-c/json.h libjson-c-dev
	header libdrm/drm.h libdrm-dev
	header dlpack/dlpack.h libdlpack-dev
	if [ "$1" = y ]; then
		header infiniband/verbs.h libibverbs-dev
		header level_zero/ze_api.h libze-dev
	fi
else
	missing=" gcc"
fi

[ -z "$missing" ] || {
	echo "Cannot build. Install the missing packages: sudo apt-get install$missing" >&2
	exit 2
}
[ -e "$($CC -print-file-name=libc.a)" ] || {
	echo "Cannot build the lab's init without libc.a: install glibc-static, or its like." >&2
	exit 2
}
[ "$1" = y ] || echo "Building without Level Zero. For it, install libze-dev and run make again."
