# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016
# What the host's and the guest's tests of past releases share. $releases has a folder for each
# release, and its reports are in format*/. None of those files is ever edited: to hold a new
# release, add a folder like 0.1.0.

# released FILE: the lines of every release's FILE, without the comments.
released() {
	grep -hv '^#' "$releases"/[0-9]*/"$1"
}

# expand: the words on standard input, one to a line, with their braces expanded.
expand() {
	local words
	while read -r words; do
		eval "printf '%s\n' $words"
	done
}

# kept FILE: every word on standard input, of which there must be some, is a line of FILE.
kept() {
	expand >wanted
	has wanted .
	! grep -vxFf "$1" wanted || fail "these were released, and are gone"
}

# keys_kept SAVED NEW: NEW has every key of SAVED, and its value is of the same type or null.
keys_kept() {
	jq -nr --slurpfile saved "$1" --slurpfile new "$2" '
		def keys_at($path):
			(arrays | .[] | keys_at($path + "[]")),
			(objects | keys[] as $key | .[$key] | "\($path).\($key)" as $inner |
				[$inner, type], keys_at($inner));
		def types: reduce keys_at("") as [$key, $type] ({};
			.[$key] |= ((. // []) + [$type] - ["null"] | unique));
		($new[0] | types) as $now | $saved[0] | types | to_entries[] |
		if $now[.key] == null then "\(.key) is gone"
		elif .value != [] and $now[.key] - .value != [] then "\(.key) has another type"
		else empty end' >lost
	[ ! -s lost ] || fail "against $1: $(<lost)"
}

# commands_hold FILE: each command there gives its exit status, and writes its keys.
commands_hold() {
	local status saved command
	ln -s "$releases"/format* .
	released "$1" >commands
	while read -r status saved command; do
		rm -f new.json
		eval "run $status $command" </dev/null
		[ "$saved" = - ] || keys_kept "$saved" new.json
	done <commands
}
