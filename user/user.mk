# SPDX-License-Identifier: MIT
# The library and programs. $(O) is laid out like an installed prefix, so they run from either.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-format-truncation
# Level Zero's headers include each other from their own directory.
LEVEL_ZERO_INCLUDE ?= /usr/include/level_zero
USER_CPPFLAGS := -idirafter $(LEVEL_ZERO_INCLUDE) -std=gnu11 -D_GNU_SOURCE -DPP_VERSION='"$(VERSION)"' \
	-Iuser/include -iquoteuser/lib -iquoteuser -Ikmod/include/uapi -isystem /usr/include/libdrm
LIBRARY_LIBS := -ldrm -ldl -pthread
LIBS := -ljson-c -ldw $(LIBRARY_LIBS)
SONAME := libpeerprobe.so.0
SHARED_LIB := libpeerprobe.so.$(VERSION)

ifndef LEVEL_ZERO
LEVEL_ZERO := $(shell $(CC) $(CPPFLAGS) -idirafter $(LEVEL_ZERO_INCLUDE) -E -xc /dev/null \
	-include level_zero/ze_api.h >/dev/null 2>&1 && echo y || echo n)
endif
ifeq ($(LEVEL_ZERO),y)
LEFT_OUT := %/no_level_zero.c
TRACER := $(O)/lib/peerprobe/trace.so
LAB_NIC := $(O)/lib/peerprobe/lab-nic.so
else ifeq ($(LEVEL_ZERO),n)
# The files named no_level_zero.c stand in for these.
LEFT_OUT := $(filter-out %/compression.c %/fd_watch.c %/fds.c %/handle.c %/quirks.c \
	%/take_fd.c %/no_level_zero.c,$(wildcard user/lib/level_zero/*.c)) \
	user/lib/claim/prove.c user/harness/sources/virtual.c
USER_CPPFLAGS += -DPP_NO_LEVEL_ZERO
else
$(error LEVEL_ZERO is '$(LEVEL_ZERO)'; use y or n)
endif
# Changing LEVEL_ZERO changes this name, and so rebuilds everything.
CONFIGURED := $(O)/obj/.level-zero-$(LEVEL_ZERO)

objects = $(patsubst %.c,$(O)/obj/%.o,$(filter-out $(LEFT_OUT),$(wildcard $(1))))
objects_under = $(call objects,$(sort $(shell find $(1) -name '*.c')))
LIB_OBJECTS := $(call objects_under,user/lib)
MAIN_OBJECT := $(call objects,user/cli/main.c)
PRELOAD_OBJECTS := $(call objects_under,user/trace/preload)
INTERNAL_OBJECTS := $(filter-out $(MAIN_OBJECT) $(PRELOAD_OBJECTS), \
	$(call objects_under,user/harness user/report user/trace user/cli))
LAB_OBJECTS := $(call objects,user/lab/*.c)
INIT_OBJECTS := $(call objects,user/lab/guest/*.c user/lab/protocol.c)
LAB_NIC_OBJECTS := $(call objects,user/lab/provider/*.c)

# Our own programs and tests link the archive, which has the internal functions too.
STATIC_LIB := $(O)/obj/libpeerprobe.a
LAB_DATA := $(patsubst user/lab/scripts/%,$(O)/share/peerprobe/lab/%,$(wildcard user/lab/scripts/*))

user: $(O)/bin/peerprobe $(O)/bin/peerprobe-lab $(O)/lib/libpeerprobe.so

$(CONFIGURED):
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS) -idirafter $(LEVEL_ZERO_INCLUDE)' \
		user/packaging/check-build-tools.sh $(LEVEL_ZERO)
	@mkdir -p $(@D) && rm -f $(@D)/.level-zero-? && touch $@

$(O)/obj/%.o: %.c user/user.mk Makefile $(CONFIGURED)
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden \
		-ffunction-sections -fdata-sections -MMD -MP -c -o $@ $<

define link
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(1)
endef

$(STATIC_LIB): $(LIB_OBJECTS) $(INTERNAL_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# The linker drops what peerprobe.h does not reach, such as the judgements that only check needs.
$(O)/lib/$(SHARED_LIB): $(LIB_OBJECTS) user/lib/libpeerprobe.map
	$(call link,-shared -Xlinker -soname=$(SONAME) \
		-Xlinker --version-script=user/lib/libpeerprobe.map -Xlinker --gc-sections \
		-z defs $(LIBRARY_LIBS))

$(O)/lib/$(SONAME): $(O)/lib/$(SHARED_LIB)
	@ln -sf $(SHARED_LIB) $@

$(O)/lib/libpeerprobe.so: $(O)/lib/$(SONAME)
	@ln -sf $(SONAME) $@

$(O)/bin/peerprobe: $(MAIN_OBJECT) $(STATIC_LIB) | $(TRACER)
	$(call link,$(LIBS))

# It exports only what it stands in for, and brings no other library into the program. The address
# that it gives for one of its functions must be its own, even if another preload comes first.
$(O)/lib/peerprobe/trace.so: $(PRELOAD_OBJECTS) $(STATIC_LIB)
	$(call link,-shared -static-libgcc -Xlinker --exclude-libs=ALL -Xlinker --gc-sections \
		-Xlinker -Bsymbolic-functions -z defs -ldl -pthread)

$(O)/bin/peerprobe-lab: $(LAB_OBJECTS) $(STATIC_LIB) | \
		$(O)/lib/peerprobe/lab-init $(LAB_NIC) $(LAB_DATA) $(O)/share/peerprobe/kmod
	$(call link)

$(O)/lib/peerprobe/lab-init: $(INIT_OBJECTS)
	$(call link,-static -s)

$(O)/lib/peerprobe/lab-nic.so: $(LAB_NIC_OBJECTS)
	$(call link,-shared -s -z defs -ldl)

$(O)/share/peerprobe/lab/%: user/lab/scripts/%
	@mkdir -p $(@D)
	@cp $< $@

# A link, so that the lab sees a change to a module without another 'make'.
$(O)/share/peerprobe/kmod:
	@mkdir -p $(@D)
	@ln -sfnr kmod $@

-include $(if $(wildcard $(O)/obj),$(shell find $(O)/obj -name '*.d'))

.PHONY: user
