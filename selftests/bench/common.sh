# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# nanoseconds COMMAND...: how long it takes. It must succeed.
nanoseconds() {
	local start
	start=$(date +%s%N)
	"$@" </dev/null >/dev/null || { echo "$1 failed" >&2 && exit 1; }
	echo $(($(date +%s%N) - start))
}
