#!/bin/sh
# SPDX-License-Identifier: MIT
# Names the packages that the build lacks, before the compiler fails less clearly.
missing=

# header FILE PACKAGE
header() {
	# shellcheck disable=SC2086
	echo "#include <$1>" | $CC $CPPFLAGS -E - >/dev/null 2>&1 || missing="$missing $2"
}

if command -v "${CC%% *}" >/dev/null; then
	header stdio.h libc6-dev
	header json-c/json.h libjson-c-dev
	header libdrm/drm.h libdrm-dev
	header infiniband/verbs.h libibverbs-dev
	header dlpack/dlpack.h libdlpack-dev
	header level_zero/ze_api.h libze-dev
else
	missing=" gcc"
fi

[ -z "$missing" ] || {
	echo "Cannot build. Install the missing packages: sudo apt-get install$missing" >&2
	exit 2
}
