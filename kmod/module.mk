# SPDX-License-Identifier: GPL-2.0
# The test module for a real kernel. The lab builds its own, with the simulated devices.

MODULE_SOURCE := kmod/Kbuild kmod/compat kmod/include kmod/peerprobe
MODULE_BUILD := $(O)/kmod/$(KVER)
MODULE := $(MODULE_BUILD)/peerprobe.ko
INSTALLED_MODULE = $(DESTDIR)/lib/modules/$(KVER)/updates/peerprobe.ko
MAY_INSTALL := $(DESTDIR)$(filter 0,$(shell id -u))

SIGN_CERT ?= $(SIGN_KEY)
SIGN_HASH ?= $(or $(shell sed -n 's/^CONFIG_MODULE_SIG_HASH="\(.*\)"/\1/p' $(KDIR)/.config),sha256)

# Only a failure if the module is what was asked for.
leave_module_out = echo "Leaving out the module, as $(1). The lab does not need it."; \
	$(if $(filter %module,$(MAKECMDGOALS)),exit 2)

ifneq ($(wildcard $(KDIR)/Makefile),)
# In a copy, since kernels before 6.13 build only beside the source. A signature lasts until the
# module changes, so 'sudo make install' does not need the key again.
module:
	@mkdir -p $(MODULE_BUILD)
	@cp -ru $(MODULE_SOURCE) $(MODULE_BUILD)
	@$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) modules
ifneq ($(SIGN_KEY),)
	@echo "  SIGN    $(MODULE)"
	@$(KDIR)/scripts/sign-file $(SIGN_HASH) '$(SIGN_KEY)' '$(SIGN_CERT)' \
		$(MODULE_BUILD)/peerprobe/peerprobe.ko $(MODULE).signed || { \
		echo "Cannot sign the module: SIGN_KEY must be a private key in PEM, and" \
			"SIGN_CERT its certificate." >&2; exit 2; }
	@mv $(MODULE).signed $(MODULE)
else
	@cp -u $(MODULE_BUILD)/peerprobe/peerprobe.ko $(MODULE)
endif

# A module of an earlier install may be loaded, and is left so: it may be in use.
install-module: module
ifeq ($(MAY_INSTALL),)
	@$(call leave_module_out,it takes root: run 'sudo make install-module')
else
	install -D -m 644 $(MODULE) "$(INSTALLED_MODULE)"
	$(if $(DESTDIR),,depmod $(KVER))
endif
else
module install-module:
	@$(call leave_module_out,$(KDIR) is missing: install linux-headers-$(KVER))
endif

uninstall-module:
ifeq ($(MAY_INSTALL),)
	@[ ! -e "$(INSTALLED_MODULE)" ] || \
		echo "The module stays: run 'sudo make uninstall-module'."
else
	@[ ! -e "$(INSTALLED_MODULE)" ] || \
		{ rm "$(INSTALLED_MODULE)" $(if $(DESTDIR),,&& depmod $(KVER)); }
endif

.PHONY: module install-module uninstall-module
