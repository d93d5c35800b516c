# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# For the tests of an installed or packaged copy of the kselftests.

# has_its_clients DIRECTORY: every file that its scripts name under $build or $here is there.
has_its_clients() {
	local file
	grep -rhoE --include='*.sh' '\$(build|here)/(clients|examples|release)[[:alnum:]_./-]*' "$1/peerprobe" |
		cut -d / -f 2- | sort -u >named
	has named '^clients/client$'
	# A page of the manual runs the first, and release_test.sh makes up the names of the others.
	for file in $(<named) examples/app release/{release.sh,0.1.0/old_program}; do
		[ -e "$1/peerprobe/$file" ] || fail "$1 lacks $file: add it in clients.mk"
	done
}
