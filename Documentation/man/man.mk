# SPDX-License-Identifier: MIT
# peerprobe.1 takes its commands and options from the program's own tables.

MAN_PAGE := $(O)/share/man/man1/peerprobe.1

user: $(MAN_PAGE)

$(O)/obj/fill-in: $(O)/obj/Documentation/man/fill-in.o $(STATIC_LIB)
	$(call link,$(LIBS))

$(MAN_PAGE): Documentation/man/peerprobe.1.in $(O)/obj/fill-in
	@mkdir -p $(@D)
	@echo "  MAN     $@"
	@$(O)/obj/fill-in <$< >$@.partial && mv $@.partial $@
