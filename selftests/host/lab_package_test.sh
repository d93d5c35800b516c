#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# peerprobe-lab --package, with a small mirror in a directory, and a cache that shares the guest's files.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

# shellcheck source=user/lab/scripts/common.sh
guest=$(. "$here/../../user/lab/scripts/common.sh" && guest_tree)
peerprobe-lab --prepare >&2 || exit
# Hard links cannot leave the cache's file system.
shared=$(mktemp -d "${guest%/*}/test-package.XXX")
trap 'gpgconf --kill all; rm -rf "$shared"' EXIT
export XDG_CACHE_HOME=$shared GNUPGHOME=$shared/keys PEERPROBE_KEYRING=$shared/keyring.gpg
export PEERPROBE_MIRROR=file://$shared/mirror
cache=$shared/peerprobe tree=$shared/peerprobe/${guest##*/}
lab=(peerprobe-lab --timeout 120)

version_in_guest() {
	awk -v name="$1" '$1 == name { print $2 }' "$guest/versions.txt"
}

# package NAME VERSION [FIELD...]: from what lies in the directory NAME.
package() {
	local deb=$1_$2_amd64.deb
	mkdir -p "$1/DEBIAN" "$1/usr/share/test"
	echo "$2" >"$1/usr/share/test/$1"
	printf '%s\n' "Package: $1" "Version: $2" "Architecture: amd64" "Maintainer: none" \
		"Description: test" "${@:3}" >"$1/DEBIAN/control"
	dpkg-deb --root-owner-group -Znone --build "$1" "../mirror/$deb" >/dev/null
	cat "$1/DEBIAN/control"
	printf '%s\n' "Filename: $deb" "Size: $(stat -c %s "../mirror/$deb")" \
		"SHA256: $(sha256sum <"../mirror/$deb" | cut -d ' ' -f 1)" ''
}

# The mirror has moved on for jq and libjq1, which have one source, and for sed. Not for make.
list_packages() {
	mkdir -p tool/usr/bin libhidden/{DEBIAN,opt/lib,etc/ld.so.conf.d} libjq1/etc
	cc -shared -fPIC -Wl,-soname,libhidden.so.1 -xc - -o libhidden/opt/lib/libhidden.so.1.0 \
		<<<'int answer(void) { return 42; }'
	cc -xc - -xnone libhidden/opt/lib/libhidden.so.1.0 -o tool/usr/bin/tool.real \
		<<<'int answer(void); int main(void) { return answer(); }'
	echo /opt/lib >libhidden/etc/ld.so.conf.d/hidden.conf
	install -D /dev/stdin tool/DEBIAN/postinst <<-'END'
		#!/bin/sh
		update-alternatives --quiet --install /usr/bin/tool tool \
			/usr/bin/tool.real 10
	END
	echo replaced >libjq1/etc/hosts

	package tool 1 'Depends: libhidden, make, sed'
	package libhidden 1
	package other 1 'Provides: virtual'
	package demanding 1 'Depends: libjq1 (>= 999)'
	package broken 1 'Depends: absent'
	package make "$(version_in_guest make)"
	package sed 999
	package libjq1 999 'Source: jq'
	package jq 999
}

make_mirror() (
	local index=main/binary-amd64/Packages suite=$shared/mirror/dists/forky
	set -e
	umask 022
	chmod 755 "$shared"
	mkdir -p "$suite/${index%/*}" "$shared/sources" "$cache"
	mkdir -m 700 "$GNUPGHOME"
	cd "$shared/sources"
	list_packages >"$suite/$index"
	gpg -q --batch --passphrase '' --quick-generate-key test ed25519 sign never
	gpg -q --export >"$PEERPROBE_KEYRING"
	cd "$suite"
	printf '%s\n' 'Codename: forky' "Date: $(date -Ru)" 'Architectures: amd64' 'Components: main' \
		SHA256: " $(sha256sum <$index | cut -d ' ' -f 1) $(stat -c %s $index) $index" |
		gpg -q --clearsign >InRelease
)

# added PACKAGE...: the entry that was used last has these, and no others. Its path goes to "entry".
added() {
	find "$cache" -maxdepth 1 -name '*.packages-*' -printf '%T@ %p\n' | sort -n | tail -n 1 |
		cut -d ' ' -f 2- >entry
	ls "$(<entry)/usr/share/test" >names
	is names "$(printf '%s\n' "$@")"
}

test_programs_find_their_libraries_and_a_warm_run_needs_no_mirror() {
	run 0 "${lab[@]}" --package tool --package other --prepare
	added libhidden other tool
	PEERPROBE_MIRROR=file://$PWD/none run 42 "${lab[@]}" --package other,tool,other -- tool
	[ ! -e "$tree/usr/share/test" ]
}

test_package_of_the_guest_is_replaced_only_on_demand_and_with_its_siblings() {
	run 0 "${lab[@]}" --package demanding --prepare
	has out '^lab: these packages bring libjq1 999 in place of '
	added demanding jq libjq1
	is "$(<entry)/etc/hosts" replaced
	has "$tree/etc/hosts" localhost
	lacks "$tree/versions.txt" demanding
}

test_package_that_the_guest_has_is_no_error() {
	run 0 "${lab[@]}" --package make --prepare
}

test_unknown_and_broken_packages_are_named() {
	refuses 'forky has no package nonesuch or too\.: give the exact name' \
		"${lab[@]}" --package too.,nonesuch,tool -- true
	refuses 'no package virtual: .* not a virtual one' "${lab[@]}" --package virtual -- true
	run 2 "${lab[@]}" --package broken -- true
	has err 'Depends: absent'
	has err 'forky cannot install broken'
}

test_what_an_interrupted_run_left_is_repaired() {
	local archives=$cache/apt-packages/archives
	install -D /dev/null "$cache/packages.partial/usr/share/test/leftover"
	install -D "$shared/mirror/other_1_amd64.deb" "$archives/other_1_amd64.deb"
	head -c 500 "$shared/mirror/libhidden_1_amd64.deb" >"$archives/libhidden_1_amd64.deb"
	run 0 "${lab[@]}" --package libhidden --prepare
	added libhidden
	[ ! -e "$cache/apt-packages" ]
}

test_old_entries_are_pruned() {
	local age
	for age in {1..9}; do
		mkdir "$tree.packages-$age"
		touch -d "$age days ago" "$tree.packages-$age"
	done
	run 0 "${lab[@]}" --package make --prepare
	compgen -G "$tree.packages-*" | wc -l >count
	is count 8
	[ ! -e "$tree.packages-9" ]
	[ -e "$tree.packages-1" ]
}

make_mirror >&2
cp -al "$guest" "$cache"
# So that the modules need not be built, nor KVM tried, again.
cp -al "${guest%/*}"/{boot,kvm-failed}-* "$cache" 2>/dev/null
run_tests
