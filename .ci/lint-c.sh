#!/bin/bash
# SPDX-License-Identifier: MIT
# The linters for C that need more than a line of lint.mk.
# shellcheck source=user/lab/scripts/common.sh
. user/lab/scripts/common.sh

tree=$(guest_tree)

# Kernel helpers that user space lacks, and names that Level Zero chose.
not_for_user_space=CAMELCASE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,BIT_MACRO
not_for_user_space+=,ARRAY_SIZE,VOLATILE,AVOID_EXTERNS
# clang-format decides these.
layout=PARENTHESIS_ALIGNMENT,OPEN_ENDED_LINE

quiet() {
	local output
	output=$("$@" 2>&1) || {
		grep -vE '^[0-9]+ warnings? generated' <<<"$output" >&2
		return 1
	}
}

kernel_flags() {
	local headers=("$tree"/usr/src/linux-headers-*-{common,amd64}) directory
	for directory in {arch/x86/,}include{,/generated}{,/uapi}; do
		printf -- '-isystem%s\n' "${headers[0]}/$directory" "${headers[1]}/$directory"
	done
	printf '%s\n' -nostdinc -std=gnu11 -fms-extensions -w -D__KERNEL__ -DMODULE -DCC_USING_FENTRY \
		-DKBUILD_{MODNAME,BASENAME,MODFILE}='"m"' -D__KBUILD_MODNAME=m \
		-include .ci/clang-kernel.h -Ikmod -Ikmod/include "-I$BUILD/lint/kmod"
}

# lint_file FILE USER-FLAG...
lint_file() {
	local file=$1 ignore=$layout,$not_for_user_space flags=("${@:2}") status=0
	case $file in
	kmod/include/uapi/*) ;;
	kmod/* | user/examples/exporter/exporter.[ch])
		ignore=$layout
		mapfile -t flags < <(kernel_flags)
		;;
	selftests/*)
		# As the harness's own macros do, ours skip, log and repeat their arguments.
		ignore+=,MACRO_WITH_FLOW_CONTROL,MACRO_ARG_REUSE,COMPLEX_MACRO
		flags+=(-iquote selftests -isystem "$KSRC/tools/testing/selftests"
			-isystem "$BUILD/selftests/include" -isystem /usr/include/libdrm)
		! grep -q ^TEST_HARNESS_MAIN "$file" || flags+=(-include .ci/clang-harness.h)
		;;
	esac
	# A file may excuse itself: "checkpatch: TYPE,TYPE, since ...".
	ignore+=$(sed -nE 's/.*checkpatch: ([A-Z_,]+), since.*/,\1/p' "$file")
	quiet "$KSRC/scripts/checkpatch.pl" --no-tree --strict --terse --show-types \
		--typedefsfile .ci/typedefs.txt --ignore "$ignore" --file "$file" || status=1
	[[ $file == *.h ]] || quiet clang-tidy --quiet "$file" -- "${flags[@]}" || status=1
	return $status
}

case $1 in
file)
	lint_file "${@:2}"
	;;
modules)
	# Debian's headers lack the script by which kbuild approves of sparse.
	for source in kmod user/examples/exporter; do
		quiet "$scripts/modules.sh" "$tree" $source "$2/${source##*/}" W=1 KCFLAGS=-Werror C=1 \
			KBUILD_CHECKSRC=1 CF=-Wsparse-error
	done
	;;
sparse-user)
	# sparse objects to Level Zero's headers, which end without a newline, and lacks -iquote.
	mkdir -p "$BUILD/lint/include"
	cp -r /usr/include/level_zero "$BUILD/lint/include"
	find "$BUILD/lint/include" -name '*.h' -exec sed -i "\$a\\" {} +
	flags=("${@:2}")
	# sparse lacks this mode of gcc's unwind.h.
	flags+=(-D__unwind_word__=__word__)
	# glibc spells the pointers in PTHREAD_MUTEX_INITIALIZER as 0.
	find user -name '*.c' ! -path user/examples/exporter/exporter.c -print0 | xargs -0 -n 1 \
		sparse -Wsparse-error -Wno-non-pointer-null -I"$BUILD/lint/include"{,/level_zero} \
		-gcc-base-dir "$(cc -print-file-name=)" -I"/usr/include/$(cc -dumpmachine)" \
		"${flags[@]/#-iquote/-I}"
	;;
esac
