# SPDX-License-Identifier: GPL-2.0
# A kselftest directory. Outside a kernel tree, KSRC names one to take lib.mk from.
# PEERPROBE is the project's source, built; by default the directory above.

ifeq ($(wildcard ../../lib.mk),)
KSRC ?= $(abspath ../build/linux)
endif
SELFTESTS := $(if $(KSRC),$(KSRC)/tools/testing/selftests,../..)
PEERPROBE ?= ..
PEERPROBE_BUILD ?= $(PEERPROBE)/build

# The programs of all these folders are built, or copied, into one directory beside lib.
FOLDERS := module api cli lab release/guest
vpath %_test.c $(FOLDERS)
SCRIPTS := $(wildcard $(FOLDERS:=/*_test.sh))
TEST_GEN_PROGS := $(notdir $(basename $(wildcard $(FOLDERS:=/*_test.c))))
# In a kernel tree the library may be absent, and then its tests are left out.
ifeq ($(wildcard $(PEERPROBE_BUILD)/obj/libpeerprobe.a),)
TEST_GEN_PROGS := $(filter-out api_test %_api_test,$(TEST_GEN_PROGS))
endif
ifeq ($(LEVEL_ZERO),n)
TEST_GEN_PROGS := $(filter-out api_test %_api_test simnic_test,$(TEST_GEN_PROGS))
endif
TEST_GEN_PROGS += $(notdir $(SCRIPTS))
TEST_FILES := lib

ifeq ($(wildcard $(SELFTESTS)/lib.mk),)
$(error No kselftest lib.mk: run 'make selftests' in the directory above, or set KSRC)
endif
include $(SELFTESTS)/lib.mk

CFLAGS += -O2 -g -Wall -Wno-format-truncation -iquote . -I$(selfdir) -I$(OUTPUT)/include \
	$(KHDR_INCLUDES) -I/usr/include/libdrm -I$(PEERPROBE)/kmod/include/uapi -I$(PEERPROBE)/user/include
LDLIBS += -ldrm -pthread

HELPERS := $(patsubst lib/%.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))
DRM_HEADERS := $(OUTPUT)/include/drm/xe_drm.h $(OUTPUT)/include/drm/vgem_drm.h
EXTRA_CLEAN += $(HELPERS) $(OUTPUT)/include $(OUTPUT)/unit

# Debian 12's libdrm has neither.
$(DRM_HEADERS): $(OUTPUT)/include/%: $(top_srcdir)/include/uapi/%
	$(Q)install -D -m 644 $< $@

$(HELPERS): $(OUTPUT)/%.o: lib/%.c $(wildcard lib/*.h $(PEERPROBE)/kmod/include/uapi/*/*.h) \
		$(DRM_HEADERS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@

$(foreach script,$(SCRIPTS),$(eval $(OUTPUT)/$(notdir $(script)): $(script)))
$(filter %.sh,$(TEST_GEN_PROGS)):
	$(Q)cp $< $@

$(filter-out %.sh,$(TEST_GEN_PROGS)): $(HELPERS)
$(filter %/api_test %_api_test,$(TEST_GEN_PROGS)): $(PEERPROBE_BUILD)/obj/libpeerprobe.a
$(filter %/simnic_test,$(TEST_GEN_PROGS)): lab/loopback.h

# The library's unit tests need no kernel of their own, and are not installed.
UNIT_TESTS := $(patsubst %.c,$(OUTPUT)/%,$(wildcard unit/*.c))
unit_tests: $(UNIT_TESTS)
$(UNIT_TESTS): $(HELPERS) $(PEERPROBE_BUILD)/obj/libpeerprobe.a | $(OUTPUT)/unit
$(UNIT_TESTS): private CFLAGS += -iquote $(PEERPROBE)/user/lib -iquote $(PEERPROBE)/user
$(UNIT_TESTS): private CFLAGS += -idirafter /usr/include/level_zero
$(UNIT_TESTS): LDLIBS += -ljson-c -ldw
$(OUTPUT)/unit:
	$(Q)mkdir -p $@

.PHONY: unit_tests
