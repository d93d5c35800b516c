# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016
# For tests of saved reports. Those in release/format1 were written by release 0.1.0 in the lab.
# Never edit them or make them again: every later release must open them as they are.

saved=$here/../release/format1

# edit NAME FILTER: a saved report as jq changes it, on standard output.
edit() {
	jq "$2" "$saved/$1.json"
}

# hostile NAME: with terminal escapes, markup and KTAP after each string that is only shown.
hostile() {
	jq --arg evil '"'\''></title></pre></svg><img src=x onerror="document.title=1">]]>&amp;' '
		def keep: IN("command", "verdict", "attach", "engine", "direction");
		def spoil: . + "\u001b[2J\u009b\u007f\u202e\uffff\r\nok 99 # SKIP " + $evil;
		walk(if type == "object" then
			with_entries(if (.value | type) == "string" and (.key | keep | not)
				then .value |= spoil else . end)
		elif type == "array" then map(if type == "string" then spoil else . end)
		else . end) | .notes += ["ok 98" | spoil]' "$saved/$1.json"
}
