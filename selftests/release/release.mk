# SPDX-License-Identifier: GPL-2.0
# What release_test.sh needs in the guest: the releases' data, and a program for each release.

RELEASE_DATA := $(wildcard $(addprefix selftests/release/,release.sh */*.txt */*.json))
OLD_PROGRAMS := $(patsubst selftests/%/include,$(O)/%/old_program,\
	$(wildcard selftests/release/*/include))

selftests: $(RELEASE_DATA:selftests/%=$(O)/%) $(OLD_PROGRAMS)

$(RELEASE_DATA:selftests/%=$(O)/%): $(O)/%: selftests/%
	@install -D -m 644 $< $@

# It sees that release's headers alone, and loads today's shared library.
$(O)/release/%/old_program: selftests/release/old_program.c | $(O)/lib/libpeerprobe.so
	$(call link,$(WARNINGS) -Iselftests/release/$*/include $< -L$(O)/lib -lpeerprobe)
