#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: debug-kernel.sh ARCHIVE BUILD
# Builds the debug kernel in BUILD from a source ARCHIVE. An interrupted build resumes.
# shellcheck source=user/lab/scripts/common.sh
. "$(dirname "$0")/common.sh"

archive=$1 build=$2
fragments=("$scripts"/{lab,debug}.config)

need gcc make flex bison bc
[ -e /usr/include/gelf.h ] || die "gelf.h is missing: install the package libelf-dev"

if [ ! -d "$build" ]; then
	echo "lab: unpacking ${archive##*/}"
	rm -rf "$cache"/debug-* && mkdir "$cache/debug-partial"
	logged "cannot unpack $archive: check the free space in $cache" \
		tar -xf "$archive" -C "$cache/debug-partial" --strip-components=1 --no-same-owner \
		--exclude=asic_reg --exclude=dts --exclude=devicetree
	mv "$cache/debug-partial" "$build"
fi

cd "$build"
configure() {
	kernel_make tinyconfig && scripts/kconfig/merge_config.sh -m .config "${fragments[@]}" &&
		kernel_make olddefconfig
}
logged "cannot configure the debug kernel" configure
# Kconfig drops an option whose dependencies are unmet, and a checker that is off finds nothing.
dropped=$(grep -h '=y$' "${fragments[@]}" | grep -vxFf .config || true)
[ -z "$dropped" ] || die "this source and compiler cannot give the debug kernel ${dropped//$'\n'/ }"

echo "lab: building the debug kernel, which takes about 20 minutes of CPU time"
logged "the debug kernel does not build" kernel_make bzImage modules
