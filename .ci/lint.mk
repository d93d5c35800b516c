# SPDX-License-Identifier: MIT
# Each C file has a stamp under $(O)/lint, so a second run looks only at what has changed.

C_FILES = $(shell find kmod user selftests Documentation -name '*.[ch]')
SHELL_FILES = .ci/run $(wildcard user/packaging/completions/*) $(shell find .ci user selftests -name '*.sh')
LINT := $(O)/lint

lint:
	@user/packaging/install-host-packages.sh build lab test lint
	@$(MAKE) $(PARALLEL) selftests
	@$(O)/bin/peerprobe-lab --prepare
	@$(MAKE) $(PARALLEL) -k lint-format lint-layers lint-shell lint-user lint-files

format: $(O)/obj/faults-page
	@clang-format -i $(C_FILES)
	@$< >Documentation/faults.rst

$(O)/obj/faults-page: $(O)/obj/Documentation/faults-page.o $(O)/obj/user/lib/judge/kind.o
	$(call link)

lint-format: $(O)/obj/faults-page
	@clang-format --dry-run --Werror $(C_FILES)
	@$< | diff -u Documentation/faults.rst - || { echo "Run 'make format'"; exit 1; }

lint-layers: user
	@.ci/lint-layers.sh $(O)/obj $(LIB_OBJECTS) $(INTERNAL_OBJECTS) $(PRELOAD_OBJECTS) $(MAIN_OBJECT)

lint-shell:
	@shellcheck -x $(SHELL_FILES)

lint-user:
	@$(MAKE) -s O=$(LINT)/werror CFLAGS='-O2 -Werror' user >/dev/null
	@BUILD=$(O) .ci/lint-c.sh sparse-user $(USER_CPPFLAGS)

# This also leaves the generated headers that clang-tidy needs.
lint-modules:
	@.ci/lint-c.sh modules $(abspath $(LINT))

lint-files: lint-modules
	@$(MAKE) -s -k $(addprefix $(LINT)/stamps/,$(addsuffix .ok,$(C_FILES)))

$(LINT)/stamps/%.ok: % .clang-tidy .ci/lint-c.sh
	@KSRC=$(KSRC) BUILD=$(O) .ci/lint-c.sh file $< $(USER_CPPFLAGS)
	@mkdir -p $(@D) && touch $@

.PHONY: lint format lint-format lint-layers lint-shell lint-user lint-modules lint-files
