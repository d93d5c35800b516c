#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where -o puts a report. What could harm the machine if it went wrong is in cli/cli_test.sh.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"

unset RANK TORCHELASTIC_RUN_ID OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID
check=$saved/check.json

test_file_is_replaced_whole_or_not_at_all() {
	mkdir to
	echo old >to/page.html
	chmod 640 to/page.html
	exec 7<to/page.html
	ln -s to/page.html link.html
	prlimit --fsize=999 peerprobe report "$check" -o link.html 2>err | cat >shown
	[ "${PIPESTATUS[0]}" = 2 ]
	has err 'cannot write link.html: File too large'
	has shown '^</body></html>$'
	is to/page.html old

	run 0 peerprobe report "$check" -o link.html
	cmp -b shown to/page.html
	[ "$(cat <&7)" = old ]
	[ -L link.html ]
	[ "$(ls -A to) $(stat -c %a to/page.html)" = "page.html 640" ]
}

test_links_survive() {
	peerprobe report "$check" >expected
	seq 9999 >long
	ln long other-name
	run 0 peerprobe report "$check" -o long
	[ long -ef other-name ]
	cmp -b expected other-name

	mkdir to
	ln -s ../not-yet to/link
	run 0 peerprobe report "$check" -o to/link
	[ -L to/link ]
	cmp -b expected not-yet
}

test_every_output_is_written_in_its_own_format() {
	run 0 peerprobe report "$check" -o a.json -o a.xml --output a.html -o a.log -o - --format ktap
	holds '.command == "check"' a.json
	has a.xml '^</testsuites>$'
	has a.html '</html>$'
	has a.log '^KTAP version 1$'
	cmp -b a.log out
	is err ""
	run 0 peerprobe report "$check" -o lone.json --format ktap
	cmp -b a.log lone.json
	refuses '--format ktap is of no use' peerprobe report "$check" -o a.json -o a.xml --format ktap
	ln -s new.json new.html
	refuses 'are one file' peerprobe report "$check" -o new.json -o new.html
}

test_output_that_fails_at_the_end_loses_nothing() {
	mkdir gone
	run 2 peerprobe trace -o gone/a.xml -o gone/a.json -o kept.html -- rmdir gone
	has err 'cannot write gone/a.xml: No such file'
	has err 'cannot write gone/a.json: No such file'
	holds '.program == ["rmdir", "gone"]'
	has kept.html '</html>$'

	prlimit --fsize=99 peerprobe report "$check" 2>&1 >full | cat >shown
	has shown 'cannot write the report: File too large'
	has shown '^[0-9]+ passed, 0 failed'
}

test_names_are_filled_in_by_every_command() {
	PMI_RANK=5 run 0 peerprobe report "$check" -o '%h.%r.%%r.100%.json'
	holds .complete "$HOSTNAME.5.%r.100%.json"
	run 0 sh -c 'echo $$; exec peerprobe diff "$0" "$0" -o %p.json' "$check"
	holds .complete "$(<out).json"
	refuses "unknown '%x'" peerprobe doctor -o run.%x
}

test_rank_is_that_of_the_innermost_launcher() {
	local rank variables
	while read -r rank variables; do
		# shellcheck disable=SC2086
		run 4 env $variables peerprobe trace -o %r.json -- true
		holds .complete "$rank.json"
	done <<-EOF
		1 RANK=1
		2 RANK=2 SLURM_PROCID=0
		3 RANK=3 TORCHELASTIC_RUN_ID=none PMIX_RANK=0 SLURM_PROCID=0
		4 RANK=0 OMPI_COMM_WORLD_RANK=4
		5 RANK= SLURM_PROCID=5
	EOF
}

test_unknown_rank_overwrites_no_other() {
	local variable
	echo 'of rank 0' >0.json
	for variable in NO=rank NO=rank RANK=first PMI_RANK=-1 SLURM_PROCID=0x1; do
		run 4 env $variable peerprobe trace -o %r.json -- true
	done
	is 0.json 'of rank 0'
	run 4 peerprobe report unknown-*.json --format json
	holds '.ranks | length == 5'
}

test_unwritable_path_is_refused_before_the_run() {
	local path message
	touch file
	ln -s loop loop
	ln -s missing/run.json astray
	while read -r path message; do
		refuses "cannot write .*$message" peerprobe trace -o good.json -o "$path" -- touch ran
	done <<-EOF
		newdir/ needs the name of a file
		. needs the name of a file
		file/ Not a directory
		file/x.json Not a directory
		loop Too many levels
		astray No such file
		$(printf %0300d 0) File name too long
	EOF
	refuses 'needs the name of a file' peerprobe trace -o '' -- touch ran
	refuses 'not open for writing' sh -c 'peerprobe trace --format json -- touch ran >&-'
	[ "$(find . -mindepth 1 | sort | xargs)" = "./astray ./err ./file ./loop ./out" ]
}

test_saved_run_is_not_overwritten_by_its_rendering() {
	cp "$check" run.json
	refuses 'would replace a report' peerprobe report run.json --format html -o ./run.json
	refuses 'would replace a report' peerprobe report run.json -o run.html -o run.json
	# shellcheck disable=SC2094
	refuses 'would replace a report' peerprobe report - --format html -o run.json <run.json
	cmp -b run.json "$check"
}

test_fifo_is_written_to() {
	mkfifo fifo.json
	timeout 60 cat fifo.json >got &
	run 4 peerprobe trace -o fifo.json -- true
	wait $!
	holds .complete got
	[ -p fifo.json ]
}

# ends_on SIGNAL COMMAND...: once it has written first.json, and waits for its other output.
ends_on() {
	local status=0
	rm -f first.json
	timeout --foreground -s KILL 20 "${@:2}" >out 2>err &
	timeout 20 sh -c 'until [ -e first.json ]; do sleep 0.05; done' || true
	kill -"$1" $!
	wait $! || status=$?
	[ $status = $((128 + $(kill -l "$1"))) ] || fail "$1: exit $status: $(<err)"
	has err 'cannot write fifo.json: a signal came while nothing was reading it'
	cmp -b out first.json
}

test_fifo_without_a_reader_can_be_interrupted() {
	local signal
	mkfifo fifo.json
	for signal in INT TERM HUP; do
		ends_on $signal peerprobe trace -o fifo.json -o first.json -- true
	done
	# The signal that stopped the program is not needed twice.
	run 2 timeout -s KILL 20 peerprobe trace -o fifo.json -- sh -c 'kill $PPID; exec sleep 60'
	holds '.complete == false'
}

test_hangup_under_nohup_does_not_end_the_wait_for_a_reader() {
	mkfifo fifo.json
	nohup peerprobe trace -o fifo.json -o first.json -- true 2>err >out &
	timeout 20 sh -c 'until [ -e first.json ]; do sleep 0.05; done' || true
	kill -HUP $!
	timeout 20 cmp -b fifo.json first.json
	wait $! || [ $? = 4 ]
}

test_merge_writes_no_json_that_could_not_be_read() {
	local rank
	for rank in 0 1; do
		edit trace-0 ".rank = $rank | .findings[0].more = [range(130000) | []]" >$rank.json
	done
	echo old >job.json
	run 2 peerprobe report 0.json 1.json -o job.json -o job.ktap
	has err 'job.json is not written, since it could not be read again: it is too large'
	is job.json old
	has job.ktap '^not ok 3 '
}

test_summary_is_shown_without_a_terminal() {
	run 1 peerprobe report "$saved/check-misplaced.json" -o run.html
	is out ""
	has err '^6 passed, 1 failed, 5 skipped$'
	run 4 peerprobe trace -o run.json -- true
	has err '^No registration was judged'
}

run_tests
