# SPDX-License-Identifier: GPL-2.0
# Builds the selftests with the kernel's own lib.mk, and installs them beside its runner.

KERNEL_TARBALL := /usr/src/linux-source-6.12.tar.xz
KSRC ?= $(abspath $(O))/linux
SELFTESTS_MAKE = $(MAKE) -s -C selftests KSRC=$(abspath $(KSRC)) OUTPUT=$(abspath $(O))/selftests \
	PEERPROBE_BUILD=$(abspath $(O)) USERCFLAGS='$(TEST_CFLAGS)'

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

selftests: user | $(KSRC)
	@rm -rf $(O)/kselftest && mkdir -p $(O)/selftests $(O)/kselftest
	@+$(SELFTESTS_MAKE) unit_tests install INSTALL_PATH=$(abspath $(O))/kselftest/peerprobe
	@cp -r $(KSRC)/tools/testing/selftests/kselftest \
		$(KSRC)/tools/testing/selftests/run_kselftest.sh $(O)/kselftest
	@+$(SELFTESTS_MAKE) emit_tests COLLECTION=peerprobe >$(O)/kselftest/kselftest-list.txt

# ONLY=REGEX narrows it to some programs.
test:
	@user/packaging/install-host-packages.sh build lab test
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --prepare
	@KSRC=$(abspath $(KSRC)) selftests/host/run.sh $(O) '$(value ONLY)'

.PHONY: selftests test
