# SPDX-License-Identifier: GPL-2.0
# Benchmarks. Documentation/performance.rst has their method; run them on an idle machine.

BENCH := $(O)/bench
BENCH_LAB = $(O)/bin/peerprobe-lab --strict --timeout 1800 --rw $(BENCH)

$(BENCH)/table: $(O)/obj/selftests/bench/table.o $(STATIC_LIB)
	$(call link,$(LIBS))

$(BENCH)/export_loop: $(O)/obj/selftests/bench/export_loop.o $(STATIC_LIB)
	$(call link,-lze_loader $(LIBS))

$(BENCH)/idle_nic.so: $(O)/obj/selftests/bench/idle_nic.o
	$(call link,-shared)

# The tracer is linked in, so that it can be told of GPU memory on a machine that has none.
$(BENCH)/requests: $(O)/obj/selftests/bench/requests.o $(PRELOAD_OBJECTS) $(STATIC_LIB) | \
		$(BENCH)/idle_nic.so
	$(call link,$(LIBS))

bench-programs: user $(addprefix $(BENCH)/,table export_loop requests) \
	$(addprefix $(O)/clients/,client accepting_nic.so)

bench-setup:
	@user/packaging/install-host-packages.sh build lab bench
	@$(MAKE) $(PARALLEL) bench-programs
	@$(O)/bin/peerprobe-lab --prepare

# Release 0.1.0, from this repository's history.
$(BENCH)/0.1.0/build/bin/peerprobe:
	@mkdir -p $(BENCH)/0.1.0 && git archive a23cbe5 | tar -x -C $(BENCH)/0.1.0
	@$(MAKE) -s $(PARALLEL) -C $(BENCH)/0.1.0 O=build user >/dev/null

bench: bench-setup $(BENCH)/0.1.0/build/bin/peerprobe
	@selftests/bench/dmatest.sh $(KERNEL_TARBALL) $(abspath $(BENCH))/dmatest
	$(O)/bin/peerprobe bench pattern -o $(BENCH)/host.json
	$(BENCH_LAB) -- sh -c 'insmod $(BENCH)/dmatest/dmatest.ko && \
		peerprobe bench transfer import -o $(BENCH)/lab.json'
	$(BENCH)/table >$(BENCH)/rounds.txt
	$(BENCH_LAB) -- selftests/bench/check.sh $(BENCH) >>$(BENCH)/rounds.txt
	selftests/bench/fleet.sh $(O)/bin/peerprobe $(BENCH)/check.json >>$(BENCH)/rounds.txt
	LD_PRELOAD=$(abspath $(BENCH))/idle_nic.so $(BENCH)/requests >>$(BENCH)/rounds.txt
	$(BENCH_LAB) --nic -- selftests/bench/trace.sh $(BENCH)/export_loop $(O)/clients \
		>>$(BENCH)/rounds.txt
	selftests/bench/boot.sh $(O)/bin/peerprobe-lab $(BENCH)/boot >>$(BENCH)/rounds.txt
	@echo && $(O)/bin/peerprobe report $(BENCH)/lab.json && echo
	@jq -nrR -f selftests/bench/ratios.jq $(BENCH)/rounds.txt \
		--argjson reports "$$(jq -s . $(BENCH)/host.json $(BENCH)/lab.json)"

# The guest's VRAM is the host's memory, and this touches 12 GiB of it.
bench-size: bench-setup
	$(BENCH_LAB) --vram 16G -- selftests/bench/size.sh >$(BENCH)/size.txt
	@jq -nrR -f selftests/bench/ratios.jq $(BENCH)/size.txt --argjson reports '[]'

bench-soak: bench-setup
	$(BENCH_LAB) --nic -- selftests/bench/soak.sh $(BENCH)/soak.json >$(BENCH)/soak.txt
	@jq -nrR -f selftests/bench/ratios.jq $(BENCH)/soak.txt --argjson reports '[]'

-include $(wildcard $(O)/obj/selftests/bench/*.d)

.PHONY: bench bench-programs bench-setup bench-size bench-soak
