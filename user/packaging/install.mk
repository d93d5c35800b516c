# SPDX-License-Identifier: MIT
# One table of what goes where, for 'make install', 'make uninstall' and the Debian packages.

PREFIX ?= /usr/local
LIBDIR ?= lib
# Every destination is relative to PREFIX.
lib := $(patsubst $(PREFIX)/%,%,$(LIBDIR))

# $(call into,DIRECTORY,FILES): a SOURCE:DESTINATION for each.
into = $(foreach file,$(2),$(file):$(1)/$(patsubst %.in,%,$(notdir $(file))))
manuals = $(foreach page,$(1),$(call into,share/man/man$(subst .,,$(suffix $(page))),$(page)))

MAN_PAGES := $(MAN_PAGE) $(wildcard Documentation/man/*.[1-8])
COMPLETIONS := $(wildcard user/packaging/completions/*)
FOR_THE_LAB := %/peerprobe-lab %/peerprobe-lab.1

FILES_tools = $(call into,bin,$(O)/bin/peerprobe) $(call into,lib/peerprobe,$(TRACER)) \
	$(call manuals,$(filter-out $(FOR_THE_LAB) %.3,$(MAN_PAGES))) \
	$(call into,share/bash-completion/completions,$(filter-out $(FOR_THE_LAB),$(COMPLETIONS))) \
	$(call into,share/doc/peerprobe,$(wildcard Documentation/*.rst))
FILES_library = $(call into,$(lib),$(O)/lib/$(SHARED_LIB) $(O)/lib/$(SONAME))
FILES_headers = $(call into,include,$(wildcard user/include/*.h)) \
	$(call into,include/linux,kmod/include/uapi/linux/peerprobe.h) \
	$(call into,$(lib),$(O)/lib/libpeerprobe.so) \
	$(call into,$(lib)/pkgconfig,user/packaging/peerprobe.pc.in) \
	$(call manuals,$(filter %.3,$(MAN_PAGES))) \
	$(call into,share/doc/peerprobe/examples,$(wildcard user/examples/*.c))
FILES_lab = $(call into,bin,$(O)/bin/peerprobe-lab) \
	$(call into,lib/peerprobe,$(O)/lib/peerprobe/lab-init $(LAB_NIC)) \
	$(call into,share,$(O)/share/peerprobe) \
	$(call into,share/doc/peerprobe/examples/exporter,$(EXPORTER_EXAMPLE)) \
	$(call manuals,$(filter $(FOR_THE_LAB),$(MAN_PAGES))) \
	$(call into,share/bash-completion/completions,$(filter $(FOR_THE_LAB),$(COMPLETIONS)))
FILES_selftests = $(call into,lib/peerprobe,$(O)/kselftest)
FILES_dkms = $(call into,src/peerprobe-$(VERSION),$(MODULE_SOURCE) user/packaging/dkms.conf.in)

PARTS := tools library headers lab selftests dkms
DESTINATIONS = $(foreach pair,$(foreach part,$(PARTS),$(FILES_$(part))), \
	$(word 2,$(subst :, ,$(pair))))
OUR_DIRECTORIES := lib/peerprobe share/doc/peerprobe src/peerprobe-$(VERSION)

check_paths = $(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path)) \
	$(if $(filter-out 1,$(words $(subst :, ,$(lib))))$(filter /%,$(lib)), \
		$(error LIBDIR must be one directory under $(PREFIX), such as lib64))
update_ld_cache = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

install: install-tools install-library install-headers install-lab install-module
	@$(update_ld_cache)

install-tools install-library install-headers install-lab: user
install-selftests: kselftest

$(addprefix install-,$(PARTS)): install-%:
	@$(check_paths) echo "  INSTALL $* in $(DESTDIR)$(PREFIX)"
	@user/packaging/install-files.sh "$(DESTDIR)" "$(PREFIX)" $(lib) $(VERSION) $(FILES_$*)

uninstall: uninstall-module
	@$(check_paths) echo "  REMOVE  peerprobe from $(DESTDIR)$(PREFIX)"
	@rm -rf $(addprefix "$(DESTDIR)$(PREFIX)"/,$(OUR_DIRECTORIES) $(DESTINATIONS))
	@$(update_ld_cache)

# debhelper wants debian/ at the top of what it builds, so it gets a directory of its own.
deb:
	@user/packaging/install-host-packages.sh build deb $(if $(wildcard $(KSRC)),,ksrc)
	@$(MAKE) $(PARALLEL) kselftest
	@rm -rf $(O)/deb && mkdir -p $(O)/deb/source
	@cp -r user/packaging/debian $(O)/deb/source
	@sed s/@VERSION@/$(VERSION)/ user/packaging/dkms.conf.in \
		>$(O)/deb/source/debian/peerprobe-dkms.dkms
	@cp COPYING $(O)/deb/source/debian/copyright
	@date=$$(date -R $${SOURCE_DATE_EPOCH:+-d @$$SOURCE_DATE_EPOCH}) && \
		sed "s/@VERSION@/$(VERSION)/; s/@DATE@/$$date/" user/packaging/debian/changelog.in \
		>$(O)/deb/source/debian/changelog
	@echo "  DEB     $(O)/deb"
	@env -C $(O)/deb/source -u MAKEFLAGS -u MAKELEVEL TOP='$(CURDIR)' BUILD=$(O) \
		KSRC=$(abspath $(KSRC)) dpkg-buildpackage --build=binary --no-sign \
		>$(O)/deb/log 2>&1 || { tail -n 30 $(O)/deb/log >&2; exit 2; }
	@ls $(O)/deb/*.deb

.PHONY: install uninstall deb $(addprefix install-,$(PARTS))
