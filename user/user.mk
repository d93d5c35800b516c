# SPDX-License-Identifier: MIT
# The library and programs. $(O) is laid out like an installed prefix, so they run from either.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-format-truncation
USER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -Iuser/include -Iuser/lib -Ikmod/include/uapi
LIBS := -ljson-c -ldl -pthread

objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))
LIB_OBJECTS := $(call objects,user/lib/*.c user/lib/*/*.c)
LAB_OBJECTS := $(call objects,user/lab/*.c)
INIT_OBJECTS := $(call objects,user/lab/guest/*.c user/lab/protocol.c)

STATIC_LIB := $(O)/obj/libpeerprobe.a
LAB_DATA := $(patsubst user/lab/scripts/%,$(O)/share/peerprobe/lab/%,$(wildcard user/lab/scripts/*))
KMOD_SOURCES := $(shell find kmod -type f)

user: $(O)/bin/peerprobe-lab

$(O)/obj/%.o: %.c user/user.mk
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -MMD -MP -c -o $@ $<

define link
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(1)
endef

$(STATIC_LIB): $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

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

-include $(patsubst %.o,%.d,$(LIB_OBJECTS) $(LAB_OBJECTS) $(INIT_OBJECTS))

.PHONY: user
