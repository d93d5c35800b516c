#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: with-counters.sh DIRECTORY COMMAND...
# In the guest: runs COMMAND, and then saves the module's counters if the kernel keeps any.
# A program that a test runs without root would complain that it cannot save its own.
mkdir -p /usr/local/bin
printf '#!/bin/sh\nGCOV_PREFIX=%s exec /usr/bin/setpriv "$@"\n' '/tmp/counters.$$' \
	>/usr/local/bin/setpriv
chmod +x /usr/local/bin/setpriv
"${@:2}"
status=$?
if [ -d /sys/kernel/debug/gcov ]; then
	saved=$(mktemp -d -p "$1")
	find /sys/kernel/debug/gcov -name '*.gcda' | while read -r counters; do
		name=$(basename "$counters" .gcda)
		cat "$counters" >"$saved/$name.gcda"
		# The notes stay where the host built the module.
		notes=${counters#/sys/kernel/debug/gcov}
		ln -s "${notes%.gcda}.gcno" "$saved/$name.gcno"
	done
fi
exit $status
