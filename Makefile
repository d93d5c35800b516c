# SPDX-License-Identifier: MIT
#
#   make            the tools in build/bin, and the module if the kernel's headers are here
#   make install    honours PREFIX, LIBDIR and DESTDIR, as does 'make uninstall'
#   make deb        Debian packages, in build/deb
#   make demo       set up, build, and run 'peerprobe check' in the lab
#   make test       set up, build, and run the everyday tests; 'make test-all' runs all
#   make scorecard  set up, build, and count the injected faults that are caught
#   make bench      set up, build, and measure; 'bench-size' and 'bench-soak' go further
#   make docs       set up, and build the manual
#   make lint       set up, and run the linters; 'make format' applies clang-format
#
# selftests/host/tests.mk adds test-debug and coverage. Plain make and make install use
# neither apt nor the network.

VERSION := 0.1.0
O := build
KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build

MAKEFLAGS += --no-print-directory
PARALLEL = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

all: user module

include user/user.mk
include user/examples/examples.mk
include kmod/module.mk
include selftests/host/tests.mk
include selftests/cli/clients/clients.mk
include selftests/release/release.mk
include selftests/bench/bench.mk
include Documentation/man/man.mk
include user/packaging/install.mk
include Documentation/docs.mk
include .ci/lint.mk

demo:
	@user/packaging/install-host-packages.sh build lab
	@$(MAKE) $(PARALLEL) user
	@$(MAKE) $(PARALLEL) examples
	$(O)/bin/peerprobe-lab --strict --nic -- user/examples/demo.sh $(O)/examples

# scorecard_test.sh holds this page to what it measures.
KSELFTEST_FILES += $(O)/clients/fault-injection.rst

# Injects every fault in the lab, and counts what 'peerprobe check' and IGT make of it.
scorecard:
	@user/packaging/install-host-packages.sh build lab
	@$(MAKE) $(PARALLEL) user
	@$(O)/bin/peerprobe-lab --prepare
	@$(O)/bin/peerprobe-lab --strict --vram 8G --nic --gpus 2 --timeout 1800 \
		--package igt-gpu-tools-tests -- setarch -R selftests/lib/scorecard.sh $(SEED)

clean:
	rm -rf $(O)

.PHONY: all demo scorecard clean
