#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: lint-layers.sh OBJECT-DIRECTORY OBJECT...
# Holds user/ to the rules of Documentation/architecture.rst.
set -uo pipefail
archive=$1/libpeerprobe.a objects=("${@:2}") status=0
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

# Each folder, and the folders that it may include besides its own.
library='base judge level_zero exporters peer claim'
declare -A may_include=(
	[base]='' [judge]=base [level_zero]='base judge' [exporters]=base
	[peer]='base judge level_zero exporters' [claim]='base judge level_zero peer'
	[harness]=$library [report]='base judge' [trace]=$library
	[cli]="$library harness report trace" [lab]=base [examples]=''
)

complain() {
	echo "$*" >&2
	status=1
}

while IFS=':"' read -r file line _ header _; do
	target=$(realpath -qe --relative-to=. {"${file%/*}",user/lib,user}/"$header" | head -n 1)
	[[ $target == user/* ]] || continue
	from=${file#user/} to=${target#user/}
	from=${from#lib/} to=${to#lib/}
	if [ "${from%%/*}" != "${to%%/*}" ]; then
		[[ " ${may_include[${from%%/*}]:-} " == *" ${to%%/*} "* ]] && continue
	elif [[ $to != cli/*/* && $to != trace/*/* || ${from%/*} == "${to%/*}" ]]; then
		continue
	fi
	complain "$file:$line: ${file%/*} may not include $target; see Documentation/architecture.rst"
done < <(grep -rn --include='*.[ch]' '^#include "' user)

# calls_of REGEX: what the objects that match need from outside the project, however indirectly.
calls_of() {
	local chosen
	mapfile -t chosen < <(printf '%s\n' "${objects[@]}" | grep -P "$1")
	ld -r -o "$scratch" "${chosen[@]}" "$archive" && nm -uj "$scratch" |
		sed -E 's/^_+(isoc[0-9]+_)?//; s/(_chk|_2|64)$//'
}

pure='(str|mem)[a-z]*|v?snprintf|[cm]alloc|realloc(array)?|free|qsort|bsearch|clock_gettime'
pure+='|errno_location|tls_get_addr|stack_chk_fail|ctype_.*|muloti4|cpu_model|GLOBAL_OFFSET_TABLE_'
calls=$(calls_of '/judge[^/]*(/[^/]*)?\.o$' | grep -vxE "$pure" | xargs)
[ -z "$calls" ] || complain "a judgement does no I/O, but one comes to call: $calls"
# Only load.c opens a file: the report that it is asked to read.
calls=$(calls_of '/user/report/(?!load)' |
	grep -xE 'f?open(at|dir)?|ioctl|glob|uname|dlopen|readlink|realpath|syscall' | xargs)
[ -z "$calls" ] || complain "report/ asks no device, but it comes to call: $calls"

# tsort names the files of any circle. The tracer's stand-ins are libc's to their callers.
nm -gA "${objects[@]}" | grep -vE ' (f?close|dup|ioctl|read|write|(fcntl|mmap)(64)?|dlv?sym)$' |
	awk -F '[: ]+' '$(NF - 1) == "U" { uses[$1, $NF]; next } { home[$NF] = $1 }
	END { for (use in uses) { split(use, part, SUBSEP)
		if (part[2] in home) print part[1], home[part[2]] } }' |
	tsort >/dev/null || complain "these files call each other in a circle; split one of them"
exit $status
