# SPDX-License-Identifier: MIT
# Each C file has a stamp under $(O)/lint, so a second run looks only at what has changed.

C_FILES = $(shell find kmod user selftests -name '*.[ch]')
SHELL_FILES = .ci/run $(shell find .ci user selftests -name '*.sh')
LINT := $(O)/lint

lint:
	@user/packaging/install-host-packages.sh build lab test lint
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --prepare
	@$(MAKE) $(PARALLEL) -k lint-format lint-shell lint-user lint-files

format:
	@clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck -x $(SHELL_FILES)

lint-user:
	@$(MAKE) -s O=$(LINT)/werror CFLAGS='-O2 -Werror' user >/dev/null
	@.ci/lint-c.sh sparse-user $(USER_CPPFLAGS)

# This also leaves the generated headers that clang-tidy needs.
lint-modules:
	@.ci/lint-c.sh modules $(abspath $(LINT))/kmod

lint-files: lint-modules
	@$(MAKE) -s -k $(addprefix $(LINT)/stamps/,$(addsuffix .ok,$(C_FILES)))

$(LINT)/stamps/%.ok: % .clang-tidy .ci/lint-c.sh
	@KSRC=$(KSRC) BUILD=$(O) .ci/lint-c.sh file $< $(USER_CPPFLAGS)
	@mkdir -p $(@D) && touch $@

.PHONY: lint format lint-format lint-shell lint-user lint-modules lint-files
