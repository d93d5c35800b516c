# SPDX-License-Identifier: MIT
#
#   make            the tools in build/bin, and the module if the kernel's headers are here
#   make install    honours PREFIX and DESTDIR
#   make demo       set up, build, and run 'peerprobe check' in the lab
#   make test       set up, build, and run all tests
#   make lint       set up, and run the linters; 'make format' applies clang-format
#
# Only demo, test and lint use apt or the network.

VERSION := 0.1.0
O := build
PREFIX ?= /usr/local
KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build

MAKEFLAGS += --no-print-directory
PARALLEL = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

all: user module

include user/user.mk
include user/examples/examples.mk
include kmod/module.mk
include selftests/host/tests.mk
include selftests/trace/clients.mk
include .ci/lint.mk

install: install-user install-module

demo:
	@user/packaging/install-host-packages.sh build lab
	@$(MAKE) $(PARALLEL) user
	@$(MAKE) $(PARALLEL) examples
	$(O)/bin/peerprobe-lab --strict -- user/examples/demo.sh $(O)/examples

clean:
	rm -rf $(O)

.PHONY: all install demo clean
