# SPDX-License-Identifier: GPL-2.0
# Builds the selftests with the kernel's own lib.mk, and installs them beside its runner.

KERNEL_TARBALL := /usr/src/linux-source-6.12.tar.xz
KSRC ?= $(abspath $(O))/linux
STAGE := $(abspath $(O))/selftests/stage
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

# The kernel's lib.mk installs with it.
have-rsync:
	@command -v rsync >/dev/null || { echo "The selftests need rsync: install it" >&2; exit 2; }

# What a real machine or a guest runs, with the clients of clients.mk.
# Files that have not changed are left alone, since a guest may be running them.
kselftest: have-rsync $(KSRC) user
	@rm -rf $(STAGE) && mkdir -p $(STAGE)
	@+$(SELFTESTS_MAKE) install INSTALL_PATH=$(STAGE)/peerprobe
	@cp -r $(KSRC)/tools/testing/selftests/kselftest \
		$(KSRC)/tools/testing/selftests/run_kselftest.sh selftests/run_in_lab.sh $(STAGE)
	@+$(if $(KSELFTEST_FILES),$(MAKE) -s $(KSELFTEST_FILES) && \
		env -C $(O) cp --parents -t $(STAGE)/peerprobe $(KSELFTEST_FILES:$(O)/%=%))
	@+$(SELFTESTS_MAKE) emit_tests COLLECTION=peerprobe >$(STAGE)/kselftest-list.txt
	@rsync -rlp --checksum --delete $(STAGE)/ $(O)/kselftest

# The examples come first, since they download the guest that one of them needs.
selftests: $(if $(filter y,$(LEVEL_ZERO)),examples)
	@$(MAKE) kselftest
	@+$(SELFTESTS_MAKE) unit_tests

unit-tests: user | $(KSRC)
	@mkdir -p $(O)/selftests
	@+$(SELFTESTS_MAKE) unit_tests

# $(call run_tests,BUILD,SUITES). ONLY=REGEX narrows them to some programs.
run_tests = KSRC=$(abspath $(KSRC)) selftests/host/run.sh $(1) '$(2)' '$(value ONLY)'
# $(call variant,NAME,CFLAGS,TARGET,LDFLAGS): build once more, in $(O)/NAME.
# CFLAGS is in the environment, so that lib.mk can add to it.
variant = CFLAGS='$(2)' $(MAKE) -s $(PARALLEL) O=$(O)/$(1) KSRC=$(abspath $(KSRC)) \
	USERLDFLAGS='$(4)' $(3) >/dev/null

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
COUNT := -O0 -g --coverage -fprofile-update=atomic
COUNT_AT_EXIT := -Xlinker --wrap=_exit $(abspath $(O))/coverage/exit.o

# The guest's init is static, and never exits. The NIC's provider is in every program of a guest.
$(O)/lib/peerprobe/lab-init $(INIT_OBJECTS) $(LAB_NIC) $(LAB_NIC_OBJECTS): \
	override CFLAGS := $(filter-out -fsanitize=% --coverage,$(CFLAGS))

# The suites of jobs.txt that each target runs. 'test' and 'test-rest' together are 'test-all'.
test: SUITES := everyday
test-sanitizers: SUITES := sanitize
test-debug: SUITES := debug sanitize
test-rest: SUITES := rest debug sanitize
test-all: SUITES := everyday rest debug sanitize
TEST_TARGETS := test test-sanitizers test-debug test-rest test-all
# $(call for_suite,SUITE,TEXT)
for_suite = $(if $(filter $(1),$(SUITES)),$(2))

$(TEST_TARGETS):
	@user/packaging/install-host-packages.sh build lab test $(call for_suite,rest,deb) \
		$(call for_suite,debug,debug)
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --prepare
	@$(call for_suite,debug,$(O)/bin/peerprobe-lab --kernel debug --prepare)
	@+$(call for_suite,sanitize,$(call variant,sanitize,$(SANITIZE),unit-tests))
	@$(call run_tests,$(O),$(SUITES))

# One guest at a time, since they all add to the same counters.
coverage:
	@user/packaging/install-host-packages.sh build lab test debug
	@$(MAKE) $(KSRC)
	@rm -rf $(O)/coverage/counters && mkdir -p $(O)/coverage/counters
	@find $(O)/coverage -name '*.gcda' -delete
	@cp selftests/host/coverage/with-counters.sh $(O)/coverage
	@$(CC) -c -o $(O)/coverage/exit.o selftests/host/coverage/exit.c
	@$(call variant,coverage,$(COUNT),selftests,$(COUNT_AT_EXIT))
	@$(O)/coverage/bin/peerprobe-lab --kernel debug --prepare
	@COVERAGE=1 JOBS=1 $(call run_tests,$(O)/coverage,everyday rest debug); status=$$?; \
		selftests/host/coverage/report.sh $(O)/coverage && exit $$status

.PHONY: have-rsync kselftest selftests unit-tests $(TEST_TARGETS) coverage
