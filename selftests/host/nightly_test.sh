#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a nightly job needs no devices for: names, journals, fleets, and the manual's LAVA recipe.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"

# As a machine with no module, NIC or GPU has it, whichever this one is.
bare=(peerprobe check --engine dma)

test_mistakes_name_the_cause_and_the_remedy() {
	refuses "--duration: '10' is not a time with its unit" peerprobe check --duration 10
	refuses "--repeat: '0' is not a number from 1" peerprobe check --repeat 0
	refuses "--seed: '-1' is not a whole number" peerprobe check --seed -1
	refuses "--load: .*'cpu'.*gpu, vram, peers" peerprobe check --load gpu,cpu
	refuses "--require: .*'dma'.*p2p" peerprobe check --require dma
	refuses '--sweep chooses its own cases' peerprobe check --sweep --size 1M
	refuses 'use --sweep' peerprobe check --case sweep/0/read
	refuses "--case: '' cannot be" peerprobe check --case ' '
	refuses '--expect: none.txt: No such file' peerprobe check --expect none.txt
	printf '# known\r\n\r\nipc/*\r\n' >known.txt
	refuses 'known.txt: line 3 needs a glob, a space and a reason' peerprobe check --expect known.txt
}

test_names_are_listed_without_devices() {
	run 0 "${bare[@]}" --list --case device/export/4k/pinned/+128 --case 'ipc/host/5K/*/+7/w*' -o run.json
	is out "$(printf '%s\n' device/export/4K/pinned/+128/{read,write} ipc/host/5K/dynamic/+7/write)"
	has err 'these are the names for a GPU and a DMA channel'
	[ ! -e run.json ]
	run 2 "${bare[@]}" --list --case 'devise/export/1M/*/fill'
	has err 'the nearest are device/export/1M/dynamic/fill/read, device/export/1M/pinned/fill/read'
}

test_machine_without_the_module_fails_the_gate_in_every_format() {
	run 2 "${bare[@]}"
	echo '* all of it' >known.txt
	run 1 "${bare[@]}" --require p2p --expect known.txt -o run.json -o run.xml -o run.html -o - --format ktap
	holds '.complete and (.results[-1] | .name == "require/p2p" and .kind == "no-peer-to-peer" and
		(.reason | test("module")) and (.rerun | test(" --engine dma --require p2p --seed [0-9]+$")))' run.json
	has out '^1\.\.2$'
	has out '^not ok 2 require/p2p$'
	has run.xml 'name="require/p2p".*<failure type="no-peer-to-peer" message=".*module'
	has run.html 'id="case-require/p2p"'
	[ ! -e run.json.journal ]
	run 1 peerprobe check --require p2p --peer mlx5_99
	has out '^FAIL  no-peer-to-peer'
}

# journal FILTER: of the saved check, as if it had stopped in its fourth case.
journal() {
	jq -c "$1"' | .seed = 7 | .rerun = {start: "peerprobe check"} | .kernel_log = {events: []} |
		{journal: 1, report: (.results = [] | .complete = false | .summary = {cause: "none"})},
		(.results[:3][] | {running: {name, seed: 7}}, {result: .}),
		{running: {name: .results[3].name, seed: 7, start: "noon"}},
		{event: {ours: true, case: .results[3].name, line: "GPU HANG"}}' "$saved/check.json"
}

test_journal_opens_as_an_incomplete_run_however_it_ends() {
	local name tail
	name=$(edit check '.results[3].name' | jq -r .)
	for tail in '' '{"result":{"name":"dev' '\0\0\0\0'; do
		{ journal . && printf %b "$tail"; } >run.json.journal
		run 1 peerprobe report run.json.journal --format json
		holds "(.complete | not) and (has(\"journal\") | not) and .summary.failed == 1 and
			(.results | length == 4) and (.results[3] | .kind == \"unfinished\" and .case == \"$name\" and
			.rerun == \"peerprobe check --seed 7 --case $name\" and (.details[-1] | test(\"GPU HANG\")))"
		lacks out 'could not be read'
	done
	mv out once.json
	run 1 peerprobe report once.json --format json
	cmp -b out once.json
	journal . | sed '3s/^/\x01/' >run.json.journal
	run 1 peerprobe report run.json.journal
	has out '1 line of the journal could not be read'
	has out "its journal stops in .*/write$"
	journal . | head -n 7 >run.json.journal
	run 1 peerprobe report run.json.journal
	has out "its journal stops after "
}

test_last_nights_pass_does_not_hide_a_hang() {
	cp "$saved/check.json" run.json
	journal '.date = "2099-01-01T00:00:00Z"' >run.json.journal
	run 1 peerprobe report run.json
	has err 'has not ended'
	run 1 peerprobe diff "$saved/check.json" run.json
	run 1 peerprobe report run.json* "$saved/check.json" --format json
	holds '[.results[].verdict] == ["fail", "pass"]'
	# The clock has stepped back.
	journal '.date = "2001-01-01T00:00:00Z"' >run.json.journal
	run 1 peerprobe report run.json
	# The disk was full.
	: >run.json.journal
	refuses 'run.json.journal is empty, so the last run saved nothing' peerprobe report run.json
	# The machine died after it had written the report.
	journal . >run.json.journal
	edit check '.seed = 7' >run.json
	run 0 peerprobe report run.json
	: >run.json
	run 1 peerprobe report run.json
}

test_refused_run_leaves_the_journal_of_the_last() {
	journal . | tee run.json.journal >before
	run 2 "${bare[@]}" -o run.json
	cmp -b before run.json.journal
}

test_damaged_file_is_one_failed_machine_and_an_old_journal_is_none() {
	cp "$saved/check.json" b.json
	journal . >b.json.journal.old
	head -c 999 b.json >a.json
	run 1 peerprobe report ./*.json* -o - --format json
	holds '[.results[] | [.name, .kind]] == [["./a.json", "unreadable"], ["lab", null]]'
	has out 'b.json.journal.old is of an earlier run'
	refuses 'a.json: it is truncated' peerprobe report a.json "$saved/trace-0.json"
	refuses 'none.json: No such file' peerprobe report b.json none.json
}

# node NAME REPORT KERNEL IOMMU
node() {
	edit "$2" ".machine += {host: \"$1\", kernel: \"$3\", iommu: \"$4\"}" >"$1.json"
}

test_fleet_says_what_fails_where_and_what_that_has_in_common() {
	node n1 check 6.19 translating
	node n2 check 7.0 passthrough
	node n9 check-misplaced 7.0 translating
	node n10 check-misplaced 7.0 translating
	node n3 check-stopped 6.19 off
	run 1 peerprobe report n*.json -o - -o fleet.json -o fleet.xml
	has out '^n10 +FAIL +[0-9]+ +[0-9]+ +7.0 +translating +1 pages-misplaced$'
	has out '^      in common: IOMMU off, which no other machine has$'
	holds '[.results[].name] == ["n3", "n9", "n10", "n1", "n2"]' fleet.json
	holds '.faults[] | select(.kind == "pages-misplaced") | .machines == ["n9", "n10"] and
		.cases == {"device/export/64K/dynamic/+0/read": 2} and .others_with_all == 0 and .common ==
		[{trait: "kernel", value: "7.0", others: 1}, {trait: "iommu", value: "translating", others: 1}]' fleet.json
	has fleet.xml 'tests="5" failures="3"'
	mv out first
	run 1 peerprobe report fleet.json
	cmp -b out first
	refuses 'only traces and checks merge' peerprobe report fleet.json n1.json
}

test_fleet_passes_with_known_failures_and_tells_one_hosts_runs_apart() {
	edit check-misplaced '(.results[] | select(.name | test("export/64K/dynamic")) | select(.verdict != "pass") |
		.expected) = "bug 2"' >a.json
	run 0 peerprobe report a.json a.json "$saved/check.json" -o fleet.json
	holds '(.results | map(.name) | unique | length) == 3 and .faults == []' fleet.json
	run 4 peerprobe report "$saved"/check-skipped.json{,}
	has out '^No peer-to-peer on 2 machines$'
	run 0 peerprobe diff --common "$saved/check.json" a.json
}

test_names_in_a_fleet_stay_text() {
	hostile check-misplaced >evil.json
	run 1 peerprobe report evil.json "$saved/check.json" -o a.txt -o a.html -o a.ktap
	lacks a.txt $'\033'
	lacks a.html '<img'
	lacks a.ktap '^(# )*ok 9[89]'
}

# lava RUN BASELINE: the definition's steps, with a saved RUN for the check and stubs for LAVA.
lava() {
	{
		echo "BASELINE=$2 OPTIONS=; dmesg() { :; }"
		echo 'peerprobe() { if [ $1 = check ]; then cp "$run" "$3" && echo "$@" >args; else command peerprobe "$@"; fi; }'
		sed -n '/^    steps:/,/^$/ s/^      [- ] //p' "$here/../../Documentation/nightly.rst" |
			grep -vx '|'
	} >steps.sh
	printf '%s\n' '#!/bin/sh' 'if [ "$2" != --shell ]; then echo "$1 $3"' \
		'elif name=$1; shift 2; "$@" >&2; then echo "$name pass"; else echo "$name fail"; fi' \
		>lava-test-case
	chmod +x lava-test-case
	run=$1 PATH=$PWD:$PATH sh -e steps.sh >cases 2>log
}

test_lava_gets_each_verdict_and_the_comparison() {
	lava "$saved/check-misplaced.json" "$saved/check.json"
	cut -d ' ' -f 2 cases | sort | uniq -c | xargs >counts
	is counts '2 fail 7 pass 5 skip'
	has cases '^device_export_64K_dynamic__0_read fail$'
	has cases '^no-regression fail$'
	lava "$saved/check.json" ""
	lacks cases 'fail|no-regression'
	has args ' --require p2p$'
	edit check-misplaced '(.results[0, 1] | .expected) = "bug 1" |
		(.results[] | select(.verdict == "fail") | .expected) = "bug 2" |
		.results += [{name: "require/p2p", verdict: "fail"}]' >gated.json
	lava gated.json ""
	has cases '^device_pooled_64K_dynamic__0_read pass$'
	has cases '^device_export_64K_dynamic__0_read skip$'
	has cases '^require_p2p fail$'
	lava missing ""
	is cases 'report-written fail'
}

run_tests
