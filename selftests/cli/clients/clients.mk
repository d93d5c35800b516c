# SPDX-License-Identifier: GPL-2.0
# The programs that the tests trace, preload and run under.

CLIENTS := client dlopen_client transport.so accepting_nic.so leaky_udmabuf.so \
	careless_runtime.so with_dmabuf debugging.rst nightly.rst other-exporters.rst

# What is installed beside the kselftests, at the same path under them as under $(O).
ifeq ($(LEVEL_ZERO),y)
KSELFTEST_FILES = $(CLIENTS:%=$(O)/clients/%) $(filter-out %/ucx_offsets,$(EXAMPLES)) \
	$(RELEASE_DATA:selftests/%=$(O)/%) $(OLD_PROGRAMS)
# This one needs the guest's UCX, which is not worth a download on a machine without the lab.
KSELFTEST_FILES += $(if $(wildcard $(GUEST_TREE)),$(O)/examples/ucx_offsets)
# These are for host/trace_test.sh.
selftests: $(O)/clients/lookups $(O)/clients/starter
endif

$(O)/clients/%.rst: Documentation/%.rst
	@install -D -m 644 $< $@

CLIENT_OBJECTS := $(call objects,$(patsubst %,selftests/cli/clients/%.c,main client wire receiver \
	scenarios keys ordering aims ipc ownership))
# So that each scenario has its frame in a backtrace.
$(CLIENT_OBJECTS): override CFLAGS += -fno-optimize-sibling-calls

$(O)/clients/client: $(CLIENT_OBJECTS)
	$(call link,-lze_loader -libverbs -ldl -pthread)

$(O)/clients/dlopen_client: $(O)/obj/selftests/cli/clients/dlopen_client.o | $(O)/clients/transport.so
	$(call link,-ldl)

$(O)/clients/lookups: $(O)/obj/selftests/cli/clients/lookups.o | $(O)/clients/transport.so
	$(call link,-ldl)

$(O)/clients/starter: $(O)/obj/selftests/cli/clients/starter.o
	$(call link)

$(O)/clients/transport.so: $(O)/obj/selftests/cli/clients/transport.o
	$(call link,-shared -libverbs -ldl)

$(O)/clients/accepting_nic.so: $(O)/obj/selftests/cli/clients/accepting_nic.o
	$(call link,-shared -ldl)

$(O)/clients/leaky_udmabuf.so: $(O)/obj/selftests/cli/clients/leaky_udmabuf.o
	$(call link,-shared)

$(O)/clients/careless_runtime.so: $(O)/obj/selftests/cli/clients/careless_runtime.o
	$(call link,-shared)

$(O)/clients/with_dmabuf: $(O)/obj/selftests/cli/clients/with_dmabuf.o $(STATIC_LIB)
	$(call link,-ldrm)

-include $(wildcard $(O)/obj/selftests/cli/clients/*.d)
