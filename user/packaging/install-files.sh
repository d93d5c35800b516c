#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: install-files.sh DESTDIR PREFIX LIBDIR VERSION SOURCE:DESTINATION...
# A link stays a link, a directory replaces its older self, and NAME.in is filled in.
set -euo pipefail
umask 022

for pair in "${@:5}"; do
	source=${pair%:*} target=$1$2/${pair##*:}
	[ ! "$source" -ef "$target" ] || [ -L "$target" ] || continue
	mkdir -p "${target%/*}"
	# Writing over a program or library would break the processes that are using it.
	rm -rf "$target"
	if [ -L "$source" ]; then
		cp -P "$source" "$target"
		continue
	elif [[ $source == *.in ]]; then
		sed "s|@PREFIX@|$2|; s|@LIBDIR@|$3|; s|@VERSION@|$4|" "$source" >"$target"
	else
		cp -rL "$source" "$target"
	fi
	chmod -R u=rwX,go=rX "$target"
done
