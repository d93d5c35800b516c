#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# peerprobe-lab --module. Most cases only build, since a boot is slow.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"

lab=(peerprobe-lab --strict --timeout 120)

# module FILE 'BODY OF INIT' ['OTHER CODE']
module() {
	mkdir -p "$(dirname "$1")"
	cat >"$1" <<-END
		#include <linux/module.h>
		${3:-}
		static int start(void) { $2 }
		module_init(start);
		MODULE_DESCRIPTION("test");
		MODULE_LICENSE("GPL");
		/* In $PWD, so that the cache cannot have it from an earlier run. */
	END
}

# plain DIRECTORY NAME 'BODY OF INIT'
plain() {
	module "$1/$2.c" "$3"
	echo "obj-m += $2.o" >"$1/Kbuild"
}

state_of() {
	find "$1" -printf '%p %s %T@\n' | sort
}

test_modules_load_in_order_and_as_they_are_today() {
	local dir='my driver, v2' options
	options=(--module "$dir" --module ./other --module "$dir/")
	# The first needs the second, which needs a stock module. Another directory needs it too.
	module "$dir/a-user.c" 'pr_info("first has %d\n", answer()); return 0;' 'int answer(void);'
	module "$dir/sub/z-base.c" 'return crc_itu_t(0, "", 0);' '
		#include <linux/crc-itu-t.h>
		#include "answer.h"
		int answer(void);
		int answer(void) { return ANSWER; }
		EXPORT_SYMBOL(answer);'
	module other/other.c 'pr_info("other has %d\n", answer()); return 0;' 'int answer(void);'
	echo 'obj-m += other.o' >other/Kbuild
	cat >"$dir/Makefile" <<-'END'
		obj-m += a-user.o sub/z-base.o
		ccflags-y += -I$(PWD)/include
		all: ; $(MAKE) -C /lib/modules/$(shell uname -r)/build M=$(PWD) modules
	END
	mkdir "$dir"/{include,.git}
	echo '#define ANSWER 41' >answer.h
	ln -s ../../answer.h "$dir/include"
	# As a build on the host leaves them.
	for stale in a-user.{o,ko,mod,mod.c} .a-user.o.cmd modules.order Module.symvers; do
		echo stale >"$dir/$stale"
	done
	state_of "$dir" >before
	run 0 "${lab[@]}" "${options[@]}" --prepare
	has out "^lab: building .*/$dir for Linux"
	state_of "$dir" | diff before -

	echo commit >"$dir/.git/HEAD"
	run 0 "${lab[@]}" "${options[@]}" --prepare
	lacks out building

	# Neither the size nor a newer date gives this change away.
	echo '#define ANSWER 42' >answer.h
	touch -d 2001-01-01 answer.h
	run 0 "${lab[@]}" "${options[@]}" -- sh -c 'dmesg; lsmod; ls /run/peerprobe-lab/own'
	has out 'first has 42$'
	has out 'other has 42$'
	has out '^crc_itu_t .* z_base$'
	has out '^a_user\.ko$'
}

test_failed_build_shows_the_cause_and_no_older_module_stands_in() {
	plain src one 'return 0;'
	run 0 "${lab[@]}" --kernel 6.1 --module src --prepare
	plain src one 'return nonesuch;'
	run 2 "${lab[@]}" --kernel 6.1 --module src -- true
	has err "^$(pwd -P)/src/one\.c:3:[0-9]+: error: .*nonesuch.* undeclared"
	has err '^peerprobe-lab: --module: .*/src does not build for Linux 6\.1\.'
	rm src/one.c
	run 2 "${lab[@]}" --kernel 6.1 --module src -- true
	has err 'No rule to make target'
	echo 'obj-$(CONFIG_NONESUCH) += one.o' >src/Kbuild
	run 2 "${lab[@]}" --kernel 6.1 --module src -- true
	has err "builds no module: add a line such as 'obj-m"
}

test_two_modules_of_one_name_are_refused() {
	plain first one 'return 0;'
	plain second one 'return 0;'
	refuses 'two modules are named one' "${lab[@]}" --kernel 6.1 --module first --module second -- true
}

test_stock_module_that_the_guest_lacks_is_named() {
	module src/one.c 'return usb_disabled();' 'int usb_disabled(void);'
	echo 'obj-m += one.o' >src/Kbuild
	run 2 "${lab[@]}" --kernel 6.1 --module src -- true
	has err 'the guest leaves out one of the stock modules usbcore.* --kernel$'
}

test_failed_load_shows_the_cause_and_runs_no_command() {
	plain src one 'pr_info("no widget here\n"); return -ENODEV;'
	run 2 "${lab[@]}" --kernel 6.1 --module src -- echo ran
	has err 'no widget here'
	has err '^peerprobe-lab: --module: the guest cannot load one: No such device;'
	is out ""
}

test_module_is_never_passed_over_for_one_of_its_name() {
	plain src simdma 'return 0;'
	run 2 "${lab[@]}" --kernel 6.1 --module src -- true
	has err 'has a module named simdma already; rename yours'
}

run_tests
