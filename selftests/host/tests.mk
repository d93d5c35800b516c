# SPDX-License-Identifier: GPL-2.0
# Builds the selftests with the kernel's own lib.mk, and installs them beside its runner.

KERNEL_TARBALL := /usr/src/linux-source-6.12.tar.xz
KSRC ?= $(abspath $(O))/linux
SELFTESTS_MAKE = $(MAKE) -s -C selftests KSRC=$(abspath $(KSRC)) OUTPUT=$(abspath $(O))/selftests \
	PEERPROBE_BUILD=$(abspath $(O)) USERCFLAGS='$(TEST_CFLAGS)' LEVEL_ZERO=$(LEVEL_ZERO)

# Only what the tests and checkpatch use.
$(abspath $(O))/linux:
	@[ -r $(KERNEL_TARBALL) ] || \
		{ echo "No kernel source: install linux-source-6.12, or set KSRC" >&2; exit 2; }
	@echo "  UNPACK  $(KERNEL_TARBALL)"
	@rm -rf $@.partial && mkdir -p $@.partial
	@tar -x -f $(KERNEL_TARBALL) -C $@.partial --strip-components=1 --wildcards \
		--no-wildcards-match-slash '*/scripts' '*/include/uapi/drm' '*/LICENSES' \
		'*/tools/testing/selftests/kselftest*' '*/tools/testing/selftests/*.*' \
		'*/tools/testing/kunit'
	@mv $@.partial $@

# What a real machine runs. 'selftests' adds what only the lab's tests use.
kselftest: user | $(KSRC)
	@rm -rf $(O)/kselftest && mkdir -p $(O)/selftests $(O)/kselftest
	@+$(SELFTESTS_MAKE) install INSTALL_PATH=$(abspath $(O))/kselftest/peerprobe
	@cp -r $(KSRC)/tools/testing/selftests/kselftest \
		$(KSRC)/tools/testing/selftests/run_kselftest.sh $(O)/kselftest
	@+$(SELFTESTS_MAKE) emit_tests COLLECTION=peerprobe >$(O)/kselftest/kselftest-list.txt

selftests: kselftest
	@+$(SELFTESTS_MAKE) unit_tests

unit-tests: user | $(KSRC)
	@mkdir -p $(O)/selftests
	@+$(SELFTESTS_MAKE) unit_tests

# $(call run_tests,BUILD,REGEX,SUITES)
run_tests = KSRC=$(abspath $(KSRC)) selftests/host/run.sh $(1) '$(2)' '$(3)'
# $(call variant,NAME,CFLAGS,TARGET,LDFLAGS): build once more, in $(O)/NAME.
# CFLAGS is in the environment, so that lib.mk can add to it.
variant = CFLAGS='$(2)' $(MAKE) -s $(PARALLEL) O=$(O)/$(1) KSRC=$(abspath $(KSRC)) \
	USERLDFLAGS='$(4)' $(3) >/dev/null

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
COUNT := -O0 -g --coverage -fprofile-update=atomic
COUNT_AT_EXIT := -Xlinker --wrap=_exit $(abspath $(O))/coverage/exit.o

# The guest's init is static, and never exits.
$(O)/lib/peerprobe/lab-init $(INIT_OBJECTS): \
	override CFLAGS := $(filter-out -fsanitize=% --coverage,$(CFLAGS))

# ONLY=REGEX narrows each of these to some programs.
test:
	@user/packaging/install-host-packages.sh build lab test deb
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --prepare
	@$(call run_tests,$(O),$(value ONLY),unit lab host)

test-debug: test-sanitizers
	@user/packaging/install-host-packages.sh debug
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --kernel debug --prepare
	@$(call run_tests,$(O),$(value ONLY),debug)

# The launcher frees nothing that lasts as long as it does, the tracer is preloaded into programs
# that have no sanitizer, and the guest has none either.
test-sanitizers:
	@user/packaging/install-host-packages.sh build lab test
	@$(MAKE) $(KSRC)
	@$(call variant,sanitize,$(SANITIZE),unit-tests)
	@$(call run_tests,$(O)/sanitize,.,unit)
	@ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 \
		$(call run_tests,$(O)/sanitize,usage_test,host)
	@ASAN_OPTIONS=detect_leaks=0 TESTS='streams|time_out' \
		$(call run_tests,$(O)/sanitize,host/lab_test,host)

coverage:
	@user/packaging/install-host-packages.sh build lab test debug
	@$(MAKE) $(KSRC)
	@rm -rf $(O)/coverage/counters && mkdir -p $(O)/coverage/counters
	@find $(O)/coverage -name '*.gcda' -delete
	@cp selftests/host/coverage/with-counters.sh $(O)/coverage
	@$(CC) -c -o $(O)/coverage/exit.o selftests/host/coverage/exit.c
	@$(call variant,coverage,$(COUNT),selftests,$(COUNT_AT_EXIT))
	@$(O)/coverage/bin/peerprobe-lab --kernel debug --prepare
	@COVERAGE=1 $(call run_tests,$(O)/coverage,$(value ONLY),unit lab debug); status=$$?; \
		selftests/host/coverage/report.sh $(O)/coverage && exit $$status

.PHONY: kselftest selftests unit-tests test test-debug test-sanitizers coverage
