# SPDX-License-Identifier: MIT
# The examples, on the shared library. Debian 12's UCX predates Level Zero, so ucx_offsets is
# built against the guest's, and runs there.

GUEST_TREE = $(shell bash -c '. user/lab/scripts/common.sh; guest_tree')
# Its users build this one themselves, as Documentation/exporter.rst shows.
EXPORTER_EXAMPLE := $(wildcard $(addprefix user/examples/exporter/,Kbuild *.[ch]))
USER_CPPFLAGS += -isystem $(O)/obj/ucx

EXAMPLES := $(patsubst user/%.c,$(O)/%,$(wildcard user/examples/*.c))
examples: $(EXAMPLES)

$(O)/obj/ucx: | $(O)/bin/peerprobe-lab
	@[ -d $(GUEST_TREE) ] || $(O)/bin/peerprobe-lab --prepare
	@mkdir -p $@.partial
	@cp -r $(addprefix $(GUEST_TREE)/usr/include/,uct ucs) $@.partial
	@cp -L $(addprefix $(GUEST_TREE)/usr/lib/x86_64-linux-gnu/,libuct.so libucs.so) $@.partial
	@mv $@.partial $@

$(O)/obj/user/examples/ucx_offsets.o: | $(O)/obj/ucx

$(O)/examples/ucx_offsets: $(O)/obj/user/examples/ucx_offsets.o $(O)/lib/libpeerprobe.so
	$(call link,-L$(O)/lib -lpeerprobe -L$(O)/obj/ucx -luct \
		-Xlinker --unresolved-symbols=ignore-in-shared-libs)

$(O)/examples/app: $(O)/obj/user/examples/app.o
	$(call link,-lze_loader -libverbs)

$(O)/examples/%: $(O)/obj/user/examples/%.o $(O)/lib/libpeerprobe.so
	$(call link,-L$(O)/lib -lpeerprobe)

.SECONDARY: $(call objects,user/examples/*.c)
.PHONY: examples
