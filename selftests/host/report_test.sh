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

# A line break within a format would be shown as one.
test_sound_report_has_no_stray_question_mark() {
	local file format
	for file in "$saved"/*.json; do
		peerprobe report -v "$file" -o a.txt -o a.ktap -o a.xml -o a.html 2>err || [ $? != 2 ]
		for format in txt ktap xml html; do
			sed 's/, ? unknown,//; /^<?xml/d' a.$format >rest
			lacks rest '\?'
		done
	done
}

test_one_of_a_thing_is_singular() {
	run 0 peerprobe report <(edit inspect '.segments |= .[:1] | .runs |= .[:1]')
	has out '^Table   1 segment, 1 physical extent;'
	run 0 peerprobe report <(edit inspect-ram '.runs |= .[:9]')
	has out ' and 1 more extent;'
}

test_junit_gives_each_reason_as_attribute_and_as_text() {
	edit check-misplaced '.complete = false' >run.json
	run 1 peerprobe report run.json -o run.xml
	python3 -c 'import xml.etree.ElementTree as tree
for e in tree.parse("run.xml").findall(".//testcase/*"):
	print(e.tag, e.get("message") and e.get("message") in (e.text or ""))' | sort -u | xargs >seen
	is seen 'error True failure True skipped True'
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
	refuses 'report of trace, and .* of check; merge one kind' peerprobe report job.json "$saved/check.json"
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
		cmp -b out expected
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

test_text_is_never_read_as_a_number_or_a_flag() {
	local name key
	while read -r name key; do
		refuses ' is not .*; the report is damaged' peerprobe report <(edit "$name" "$key = \"0\"")
		grep -qF -- " $key is not" err
	done <<-'EOF'
		check .machine.simulated
		check .machine.peers[0].distance
		trace-0 .findings[0].rank
		bench .ratios.check_vs_read
		bench .spreads.check_vs_read.target
		bench .imports[0].map_ns
		bench .crossover.write
		inspect .dmabuf.size
		inspect .runs[1].offset
		inspect .at.bar_offset
		diff .after.complete
		diff .summary.compared
	EOF
	refuses 'check_vs_read is missing' peerprobe report <(edit bench '.ratios.check_vs_read = null')
	refuses 'engine is missing' peerprobe report <(edit bench 'del(.transfers[0].engine)')
	refuses 'check_vs_read is not a number' peerprobe report \
		<(sed -E 's/("check_vs_read": )[0-9.]+/\1Infinity/' "$saved/bench.json")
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

# with_little_memory STATUS ARGUMENT...: under each limit, peerprobe is right or says what it lacks.
with_little_memory() {
	local limit=$((4 << 20)) status refused=0
	run "$1" peerprobe "${@:2}"
	grep -v '"date"' out >expected
	# With less, the dynamic linker cannot load the program.
	until prlimit --as=$limit peerprobe --version >out 2>err; do
		((limit += 64 << 10))
	done
	for (( ; limit < 60 << 20; limit += limit / 12)); do
		status=0
		prlimit --as=$limit peerprobe "${@:2}" >out 2>err || status=$?
		[ $status != "$1" ] || break
		[ $status = 2 ] || fail "${*:2}: exit $status with $limit bytes: $(<err)"
		has err "out of memory; .* 'ulimit -v'$"
		refused=1
	done
	[ "$status $refused" = "$1 1" ] || fail "${*:2}: exit $status with $limit bytes"
	grep -v '"date"' out | cmp -b - expected
}

test_low_memory_is_named_and_changes_no_result() {
	local format
	edit check '.results = [range(500) as $i | .results[0] | .name += "\($i)"]' >many.json
	jq '.results[-1].verdict = "fail"' many.json >failed.json
	with_little_memory 1 report failed.json --format json
	with_little_memory 1 diff many.json failed.json
	iconv -t UTF-16 "$saved/check.json" >wide.json
	with_little_memory 0 report wide.json

	# These need more to be shown, or compared, than to be read.
	edit check-misplaced '.results[4].reason = "<" * 300000' >markup.json
	for format in junit html; do
		with_little_memory 1 report markup.json --format $format
	done
	edit check '.machine["k" * 200] = [range(8000)]' >long.json
	with_little_memory 0 diff "$saved/check.json" long.json --format json
}

test_run_that_cannot_store_its_report_is_incomplete() {
	local limit=$((6 << 20)) words
	mapfile -t words < <(seq 50000)
	until grep -qs 'parts of the report are missing: out of memory' err; do
		((limit += 1 << 20))
		run 2 prlimit --as=$limit peerprobe trace --format ktap -- true "${words[@]}" >/dev/null
	done
	has out '^not ok [0-9]+ complete$'
}

test_stopped_trace_is_saved_as_incomplete() {
	run 143 peerprobe trace -o run.json -- sh -c 'kill -TERM $PPID; exec sleep 60'
	holds '.complete == false and .program_status == 143' run.json
	run 4 peerprobe trace -o run.json -- true
	holds .complete run.json
}

run_tests
