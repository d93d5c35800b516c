# SPDX-License-Identifier: GPL-2.0
# features.h defines HAVE_X for each PROBE_X in probes.c that compiles.
# Versions would not do: distributions backport these changes.

probes := $(shell sed -n 's/^.ifdef PROBE_//p' $(src)/compat/probes.c)
try_probe = $(CC) $(c_flags) -Wno-error -Werror=implicit-function-declaration -fsyntax-only $<

# With no probe chosen the file must compile, or a broken tool chain would pass for an old kernel.
quiet_cmd_probe = PROBE   $@
      cmd_probe = $(try_probe); for probe in $(probes); do \
		if $(try_probe) -DPROBE_$$probe 2>$(@D)/$$probe.log; then \
			echo "$(pound)define HAVE_$$probe"; \
		fi; \
	done >$@

targets += compat/features.h
$(obj)/compat/features.h: $(src)/compat/probes.c FORCE
	$(call if_changed,probe)
