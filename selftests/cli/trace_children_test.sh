#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe trace' on programs of many processes.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

test_threads_forks_and_execs_raise_no_alarm() {
	accepted 0 threads-and-children correct
	holds '.summary | .judged == 200 and .notes == 0' run.json
}

test_child_is_followed_into_namespaces() {
	local how
	for how in --map-root-user '--pid --fork --mount-proc' --net; do
		trace 1 -- sh -c 'unshare $1 "$0" offset-dropped faulty' "$client" "$how"
		holds '.summary | .findings == 1 and .unseen == 0' run.json
	done
}

# after_a_pass STATUS SCRIPT [OPTION...]: in the script, $0 is the client.
after_a_pass() {
	trace "$1" "${@:3}" -- "${accepting[@]}" sh -c "\$0 offset-dropped correct && $2" "$client"
}

test_child_that_goes_unseen_is_no_pass() {
	after_a_pass 4 'unshare --map-root-user --net $0 offset-dropped faulty'
	has err "^note  1 run of 'client' went unseen: .*namespace"
	has err '^1 process went unseen, so this is no pass'
	run 4 peerprobe report run.json
	after_a_pass 4 'ZE_ENABLE_TRACING_LAYER=0 $0 offset-dropped faulty'
	has err "'client' went unseen: .*without the tracing layer"
	after_a_pass 0 'env -i /bin/true' --allow-unseen true
}

test_child_that_outlives_the_program_is_no_pass() {
	mkfifo input ready
	exec 3<>input 4<>ready
	after_a_pass 4 '{ $0 hold correct <input >ready 3>&- & grep -q holding ready; }'
	has err 'outlived the program'
}

test_each_mpi_rank_has_its_report() {
	mpiexec.hydra -hosts 127.0.0.1 -iface lo -n 2 peerprobe trace -o run.%h.%p.json -- \
		"$client" offset-dropped faulty >out 2>&1 || true
	jq -s . run.lab.*.json >all || fail "$(<out)"
	holds '[.[].findings[0] | [.host, .rank, .library]] | sort ==
		[["lab", 0, "client"], ["lab", 1, "client"]]' all
}

ip link set lo up
run_tests
