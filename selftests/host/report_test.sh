#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 'peerprobe report' on saved runs, sound and otherwise.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"

is_xml() {
	python3 -c 'import sys, xml.dom.minidom as dom; dom.parse(sys.argv[1])' "$1"
}

test_format_1_opens_in_every_format() {
	local name status format
	while read -r name status; do
		for format in text ktap html junit; do
			run "$status" peerprobe report "$saved/$name.json" --format $format
			has out .
			is err ""
		done
		is_xml out
		run "$status" peerprobe report --format json "$saved/$name.json"
		[ "$(jq . out)" = "$(edit "$name" .)" ]
	done <<-EOF
		bench 0
		check 0
		check-misplaced 1
		check-stopped 1
		doctor 0
		inspect 0
		trace-0 1
		trace-1 0
	EOF
}

test_saved_check_shows_what_the_run_found() {
	run 1 peerprobe report "$saved/check-misplaced.json"
	has out '^device/pooled +64 KiB +2 MiB +0x10000 +2 ok vram +- +skip$'
	has out '^FAIL  pages-misplaced +device memory, 64 KiB at 0x'
	has out '^6 passed, 1 failed, 5 skipped$'
	run 1 peerprobe report --format ktap - <"$saved/check-misplaced.json"
	has out '^1\.\.12$'
	has out '^not ok 5 device/export/64K/dynamic/\+0/read$'
	edit check '.results |= map(select(.verdict == "skip"))' >skipped.json
	run 4 peerprobe report skipped.json
}

test_traces_merge_in_any_order() {
	run 1 peerprobe report "$saved"/trace-{2,0,1}.json -o job.json
	holds '[.ranks[].rank] == [0, 1, 2] and [.findings[].rank] == [0, 2] and .rank == null and
		.summary.judged == 3 and .summary.findings == 2 and .notes == []' job.json
	run 1 peerprobe report job.json
	has out '^With findings: 2 of 3 traces, rank 0, 2$'
	run 1 peerprobe report job.json --format ktap
	has out '^not ok 3 offset-is-address/ibv_reg_dmabuf_mr$'

	run 1 peerprobe report "$saved"/trace-{0,2}.json -o part.json
	holds '.notes == ["ranks without a trace: 1, the first is rank 1"]' part.json
	run 1 peerprobe report part.json "$saved/trace-1.json" --format json
	holds '[.ranks[].rank] == [0, 1, 2] and .summary.judged == 3 and .notes == []'
	refuses 'rank 1 on lab is given twice' peerprobe report job.json "$saved/trace-1.json"
	refuses 'report of check, and only traces merge' peerprobe report job.json "$saved/check.json"
}

test_one_rank_of_many_can_fail_the_job() {
	local rank
	for rank in 0 1 2 3; do
		edit trace-1 ".rank = $rank | .notes = [\"the same\"]" >$rank.json
	done
	run 0 peerprobe report ./?.json
	has out '^Without findings: 4 of 4 traces, rank 0-3$'
	has out '^note  the same \(in 4 of 4 traces\)$'
	edit trace-1 '.rank = 4 | .program_status = 139' >4.json
	run 1 peerprobe report ./?.json
	has out '^The program failed: 1 of 5 traces, rank 4$'
	edit trace-1 '.rank = 4 | .summary.findings = 1' >4.json
	run 1 peerprobe report ./?.json
	edit trace-1 '.rank = 4 | .complete = false' >4.json
	run 1 peerprobe report ./?.json
	has out '^Stopped: 1 of 5 traces, rank 4$'
}

test_names_and_messages_stay_text() {
	local name format
	for name in check-misplaced trace-0 inspect doctor bench; do
		hostile $name >evil.json
		for format in text json html junit ktap; do
			peerprobe report evil.json --format $format -o $format 2>err || [ $? = 1 ]
			LC_ALL=C lacks $format $'[\001-\010\013-\037\177]|\xc2\x9b|\xe2\x80\xae|\xef\xbf\xbf'
		done
		is_xml junit
		lacks html '<img'
		lacks text '^ok'
		lacks ktap '^(# )*ok 9[89]|^not ok .*#'
		[ "$(jq -S . json)" = "$(jq -S . evil.json)" ]
	done
}

test_report_is_read_however_it_was_saved() {
	local file
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$saved/check.json"; } >'windows copy.json'
	iconv -t UTF-16 "$saved/check.json" >powershell.json
	jq --tab -S . "$saved/check.json" >tabs.json
	jq -cj . "$saved/check.json" >./-compact.json
	sed -E 's/(": [0-9]+)(,?)$/\1.0\2/' "$saved/check.json" >floats.json
	edit check '.later = {key: 1} | .results[].later = []' >later.json
	peerprobe report "$saved/check.json" >expected
	for file in *.json; do
		run 0 peerprobe report -- "$file"
		cmp out expected
	done
}

test_what_is_no_report_is_refused_with_the_cause() {
	refuses 'missing.json: No such file' peerprobe report missing.json
	refuses 'Is a directory' peerprobe report .
	refuses 'standard input: it is empty' peerprobe report -
	refuses 'say which saved run' peerprobe report --format html
	refuses 'truncated at line 40' peerprobe report <(head -n 39 "$saved/check.json")
	refuses 'line 3 is not valid JSON' peerprobe report <(sed '3s/:/=/' "$saved/check.json")
	refuses 'more follows the report' peerprobe report <(cat "$saved"/trace-?.json)
	refuses 'not a peerprobe report in JSON' peerprobe report <(echo 'KTAP version 1')
	refuses 'not a peerprobe report, which has' peerprobe report <(echo '{"format": "csv"}')
	refuses 'format 2, .* up to 1; use a newer' peerprobe report <(edit check '.format = 2')
	refuses "report of 'soak'" peerprobe report <(edit check '.command = "soak"')
}

test_damaged_report_is_refused_with_the_key() {
	local filter message
	while IFS='|' read -r filter message; do
		refuses "$message" peerprobe report <(edit check "$filter")
	done <<-'EOF'
		.format = "1"|\.format is "1", not 1
		.results[0].size = 0.5|\.results\[0\]\.size is not an integer
		del(.results)|\.results is missing
		.complete = "false"|\.complete is not true or false
		.results[2] = 7|\.results\[2\]\.verdict is ''
		.results[3].verdict = "FAIL"|\.results\[3\]\.verdict is 'FAIL', not pass
		.results[1].true_offset = "0x1000"|\.results\[1\]\.true_offset is not an integer
		del(.results[1].name)|\.results\[1\]\.name is missing
		.results += [.results[0]]|two results are named 'device/pooled
	EOF
}

test_limits_are_stated() {
	edit check '.deep = (reduce range(30) as $i ([]; [.])) | .text = "[\"" * 99' >deep.json
	run 0 peerprobe report deep.json
	refuses 'too deep: .* at most 32 levels' peerprobe report <(jq '.deep |= [.]' deep.json)
	truncate -s 1T large.json
	refuses 'too large: .* at most 64 MiB' peerprobe report large.json
	refuses 'too large: .* at most 64 MiB' peerprobe report <(yes)
	refuses '250000 of them objects' peerprobe report <(echo '{"a": [' && yes '{},' | head -n 250000)
	refuses 'at most 4000000 values' peerprobe report <(echo '{"a": [' && yes 0, | head -n 4000000)
}

test_stopped_trace_is_saved_as_incomplete() {
	run 143 peerprobe trace -o run.json -- sh -c 'kill -TERM $PPID; exec sleep 60'
	holds '.complete == false and .program_status == 143' run.json
	run 4 peerprobe trace -o run.json -- true
	holds .complete run.json
}

run_tests
