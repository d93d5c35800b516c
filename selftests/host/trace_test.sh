#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What 'peerprobe trace' does with a program and its children, as far as that needs no GPU.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"
starter=$(dirname "$(command -v peerprobe)")/../clients/starter
ways=(execve execv execvpe execvp execl execle execlp fexecve execveat posix_spawn posix_spawnp
	system popen)

# misses COUNT STATUS [OPTION...] -- COMMAND...: so many processes go unseen.
misses() {
	run "$2" peerprobe trace -o run.json "${@:3}"
	holds ".summary.unseen == $1" run.json || fail "of ${*:3}"
}

test_program_has_the_signals_that_it_would_have_alone() {
	local how show=(grep -E '^Sig(Ign|Blk)' /proc/self/status)
	for how in --default-signal --ignore-signal=CHLD --ignore-signal=HUP,PIPE --block-signal=CHLD,TERM; do
		env $how "${show[@]}" >alone
		run 4 env $how peerprobe trace -- "${show[@]}"
		diff alone out
	done
	run 7 env --ignore-signal=CHLD peerprobe trace -- sh -c 'exit 7'
}

test_every_way_to_start_a_program_works_and_is_seen() {
	local way
	for way in "${ways[@]}"; do
		misses 0 4 -- "$starter" "$way" traced /bin/echo
		is out 'one two'
		misses 0 1 -- "$starter" "$way" traced ./nonesuch
	done
}

test_every_way_to_lose_the_tracer_is_noticed() {
	misses ${#ways[@]} 4 -- sh -c 'for way; do "$0" $way bare /bin/echo; done' "$starter" "${ways[@]}"
	has err "^${#ways[@]} processes went unseen, so this is no pass"
}

test_lookups_find_what_they_would_alone() {
	local lookups=("${starter%/*}/lookups" "${starter%/*}/transport.so")
	"${lookups[@]}" >alone
	has alone '^handle ibv_reg_mr: found'
	run 4 peerprobe trace -- "${lookups[@]}"
	diff alone out
}

test_inspect_says_what_a_pointer_needs() {
	refuses 'not a pointer; write it like 0x' peerprobe inspect --pid 1 --pointer 4096
	refuses 'needs --pid' peerprobe inspect --pointer 0xffffffffff800000
	refuses 'leave out --fd and --offset' peerprobe inspect --pid 1 --fd 3 --pointer 0x1000
}

test_trace_of_ipc_alone_is_conclusive_and_merges() {
	edit trace-1 '.rank = 0 | .summary += {judged: 0, imports: 2, passed: 3} |
		.passed = [{call: "zeMemOpenIpcHandle", times: 2}]' >ipc.json
	run 0 peerprobe report -v ipc.json "$saved/trace-1.json"
	has out '^Judged 2 imports'
	has out '^pass  zeMemOpenIpcHandle .*, 2 times$'
	has out 'and 1 more; at most 1024'
	lacks out 'Nothing judged'
	run 0 peerprobe report ipc.json
	jq '.summary.imports = 0' ipc.json >blind.json
	run 1 peerprobe diff ipc.json blind.json
}

test_scripts_are_seen() {
	printf '#!/bin/sh\necho first\n' >first
	echo 'echo second' >second
	chmod +x first second
	misses 0 4 -- sh -c './first && ./second && env ./second'
	misses 0 4 -- ./second
	is out second
}

test_named_programs_may_go_unseen() {
	local script='env -i /bin/true; env -u PEERPROBE_TRACE_LOG /bin/echo'
	misses 2 4 -- sh -c "$script"
	misses 1 4 --allow-unseen 'cat,tr*' -- sh -c "$script"
	has err "^note  1 run of 'echo' went unseen: .*--allow-unseen"
	misses 0 4 --allow-unseen true --allow-unseen echo -- sh -c "$script"
	refuses 'without their directories' peerprobe trace --allow-unseen /bin/true -- true
}

test_saved_trace_with_an_unseen_process_is_no_pass() {
	edit trace-1 '.rank = 0 | .summary.unseen = 1' >blind.json
	run 4 peerprobe report blind.json "$saved/trace-1.json"
	has out '^With unseen processes: 1 of 2 traces, rank 0$'
	run 1 peerprobe diff "$saved/trace-1.json" blind.json
}

test_saved_count_that_is_no_number_is_not_read_as_0() {
	local key
	for key in program_status summary.unseen summary.undecided 'ranks[1].program_status'; do
		edit trace-merged ".$key = \"n/a\"" >damaged.json
		refuses "${key##*.} is not an integer" peerprobe report damaged.json
	done
}

test_one_is_singular() {
	edit trace-1 '.summary += {judged: 0, processes: 1, allocations: 1, exports: 1}' >one.json
	run 4 peerprobe report one.json
	has out '1 allocation and 1 export in 1 process that uses Level Zero'
	edit trace-1 '.summary += {judged: 2, confirmed: 2, peer_to_peer: 1}' >one.json
	run 0 peerprobe report one.json
	has out 'only 1 registration was confirmed'
}

run_tests
