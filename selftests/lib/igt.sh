# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For tests that run the programs of IGT, as Debian's igt-gpu-tools-tests has them.

igt=/usr/libexec/igt-gpu-tools

have_igt() {
	[ -x "$igt/xe_peer2peer" ]
}

# igt_count LOG: how many subtests passed, skipped and failed. One with dynamic subtests counts as
# those, since it passes even if most of them skip.
igt_count() {
	awk '/^Starting subtest: / { dynamic = 0 }
		/^Dynamic subtest [^ ]+: [A-Z]+/ { dynamic = 1; count[$4]++; all++ }
		/^Subtest [^ ]+: [A-Z]+/ && !dynamic { count[$3]++; all++ }
		END {
			passed = count["SUCCESS"] + 0; skipped = count["SKIP"] + 0
			print passed, skipped, all - passed - skipped
		}' "$1"
}
