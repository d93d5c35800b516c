# SPDX-License-Identifier: GPL-2.0
# The test module for a real kernel. The lab builds its own, with the simulated devices.

MODULE_BUILD := $(O)/kmod/$(KVER)

ifneq ($(wildcard $(KDIR)/Makefile),)
# In a copy, since kernels before 6.13 build only beside the source.
module:
	@mkdir -p $(MODULE_BUILD)
	@cp -ru kmod/Kbuild kmod/compat kmod/include kmod/peerprobe $(MODULE_BUILD)
	@$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) modules

# A module of an earlier install may be loaded, and is left so: it may be in use.
install-module: module
	install -D -m 644 $(MODULE_BUILD)/peerprobe/peerprobe.ko \
		$(DESTDIR)/lib/modules/$(KVER)/updates/peerprobe.ko
	$(if $(DESTDIR),,depmod $(KVER))
else
module install-module:
	@echo "Leaving out the module, as $(KDIR) is missing: install linux-headers-$(KVER)." \
		"The lab does not need it."
endif

.PHONY: module install-module
