# SPDX-License-Identifier: MIT
# The library and programs. $(O) is laid out like an installed prefix, so they run from either.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-format-truncation
# Level Zero's headers include each other from their own directory.
LEVEL_ZERO_INCLUDE ?= /usr/include/level_zero
USER_CPPFLAGS := -idirafter $(LEVEL_ZERO_INCLUDE) -std=gnu11 -D_GNU_SOURCE -DPP_VERSION='"$(VERSION)"' \
	-Iuser/include -iquoteuser/lib -Ikmod/include/uapi -isystem /usr/include/libdrm
LIBS := -ljson-c -ldrm -ldl -pthread
SONAME := libpeerprobe.so.0

objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))
LIB_OBJECTS := $(call objects,user/lib/*.c user/lib/*/*.c)
CLI_OBJECTS := $(call objects,user/cli/*.c)
TRACE_OBJECTS := $(call objects,user/trace/*.c)
LAB_OBJECTS := $(call objects,user/lab/*.c)
INIT_OBJECTS := $(call objects,user/lab/guest/*.c user/lab/protocol.c)

# Our own programs and tests link the archive, which has the internal functions too.
STATIC_LIB := $(O)/obj/libpeerprobe.a
LAB_DATA := $(patsubst user/lab/scripts/%,$(O)/share/peerprobe/lab/%,$(wildcard user/lab/scripts/*))

user: $(O)/bin/peerprobe $(O)/bin/peerprobe-lab $(O)/lib/libpeerprobe.so

$(O)/obj/.headers-found:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' user/packaging/check-build-tools.sh
	@mkdir -p $(@D) && touch $@

$(O)/obj/%.o: %.c user/user.mk Makefile | $(O)/obj/.headers-found
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden \
		-ffunction-sections -fdata-sections -MMD -MP -c -o $@ $<

define link
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(1)
endef

$(STATIC_LIB): $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(O)/lib/$(SONAME): $(LIB_OBJECTS)
	$(call link,-shared -Xlinker -soname=$(SONAME) $(LIBS))

$(O)/lib/libpeerprobe.so: $(O)/lib/$(SONAME)
	@ln -sf $(SONAME) $@

$(O)/bin/peerprobe: $(CLI_OBJECTS) $(STATIC_LIB) | $(O)/lib/peerprobe/trace.so
	$(call link,$(LIBS))

# It exports only what it stands in for, and brings no other library into the program.
$(O)/lib/peerprobe/trace.so: $(TRACE_OBJECTS) $(STATIC_LIB)
	$(call link,-shared -Xlinker --exclude-libs=ALL -Xlinker --gc-sections -z defs -ldl -pthread)

$(O)/bin/peerprobe-lab: $(LAB_OBJECTS) $(STATIC_LIB) | \
		$(O)/lib/peerprobe/lab-init $(LAB_DATA) $(O)/share/peerprobe/kmod
	$(call link)

$(O)/lib/peerprobe/lab-init: $(INIT_OBJECTS)
	$(call link,-static -s)

$(O)/share/peerprobe/lab/%: user/lab/scripts/%
	@mkdir -p $(@D)
	@cp $< $@

# A link, so that the lab sees a change to a module without another 'make'.
$(O)/share/peerprobe/kmod:
	@mkdir -p $(@D)
	@ln -sfnr kmod $@

install-user: user
	install -D -t $(DESTDIR)$(PREFIX)/bin $(O)/bin/peerprobe $(O)/bin/peerprobe-lab
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib $(O)/lib/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(PREFIX)/lib/libpeerprobe.so
	install -D -t $(DESTDIR)$(PREFIX)/lib/peerprobe $(O)/lib/peerprobe/*
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include user/include/*.h
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include/linux kmod/include/uapi/linux/peerprobe.h
	rm -rf $(DESTDIR)$(PREFIX)/share/peerprobe
	mkdir -p $(DESTDIR)$(PREFIX)/share
	cp -rL $(O)/share/peerprobe $(DESTDIR)$(PREFIX)/share
	$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/user/*/*.d $(O)/obj/user/*/*/*.d)

.PHONY: user install-user
