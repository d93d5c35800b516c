#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe trace' on Debian's RDMA tools, and the manual's walk-through. Needs --nic.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

# Starts the tool as a server, and again as its client once that listens on port 18515.
pair='"$@" >server & until grep -qs ":4853 .* 0A " /proc/net/tcp{,6}; do kill -0 $! || exit; sleep 0.1; done
	"$@" 127.0.0.1 && wait $!'

# same_under_trace RESULT REQUESTS COMMAND...: RESULT matches the part of its output that is no time.
same_under_trace() {
	run 0 bash -c "$pair" - "${@:3}"
	grep -ohE "$1" server out >alone
	trace 4 -- bash -c "$pair" - "${@:3}"
	grep -ohE "$1" server out | diff alone -
	holds ".program_status == 0 and .findings == [] and .notes == [] and .summary.transfers >= $2" run.json
}

test_ib_write_bw_is_undisturbed() {
	same_under_trace '^ 4096 +100 ' 100 ib_write_bw -F -s 4096 -n 100
}

test_ibv_rc_pingpong_is_undisturbed() {
	same_under_trace '^(819200 bytes|100 iters) in' 400 ibv_rc_pingpong -g 0 -n 100 -c
	same_under_trace '^(819200 bytes|100 iters) in' 400 ibv_rc_pingpong -g 0 -n 100 -c --new_send
}

# Runs each "$ command" of the page. Each line shown under it must appear; "..." is any text.
test_walk_through_does_what_it_shows() {
	local line commands=0 out=$PWD/out
	mkdir build
	ln -s "$build/examples" build
	while IFS= read -r line; do
		if [[ $line == '$ '* ]]; then
			out=${out%/*}/out.$((++commands))
			eval "${line#\$ }" >"$out" 2>&1 </dev/null || true
			[[ $line != *'&' ]] || timeout 60 sh -c 'until [ -s "$0" ]; do sleep 0.1; done' "$out"
		else
			line=$(sed -E 's/[][()*+?|]/\\&/g; s/\.\.\./.*/g' <<<"$line")
			has "$out" "^$line\$"
		fi
	done < <(sed -n '/^  \$ /,/^$/s/^  //p' "$build/clients/debugging.rst")
	((commands >= 10))
}

run_tests
