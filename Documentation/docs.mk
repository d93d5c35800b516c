# SPDX-License-Identifier: MIT
# 'make docs' builds the manual as $(O)/docs/html/index.html. Any warning is an error.

# Sphinx reads one directory, so the pages are copied to where the generated text is.
DOCS_SOURCE := $(O)/docs/source
# $(call kernel_doc,HEADER,PAGE)
kernel_doc = $(KSRC)/scripts/kernel-doc -rst -Wall -Werror $(1) >$(DOCS_SOURCE)/$(2).inc

docs:
	@user/packaging/install-host-packages.sh docs
	@$(MAKE) -s $(KSRC)
	@rm -rf $(O)/docs && mkdir -p $(DOCS_SOURCE)
	@cp Documentation/conf.py Documentation/*.css Documentation/*.rst $(DOCS_SOURCE)
	@cp kmod/include/uapi/linux/peerprobe.h $(DOCS_SOURCE)/uapi.h
	@$(call kernel_doc,user/include/peerprobe.h,api)
	@$(call kernel_doc,kmod/include/uapi/linux/peerprobe.h,uapi)
	@echo "  SPHINX  $(O)/docs/html/index.html"
	@sphinx-build -q -W --keep-going -D version=$(VERSION) -D release=$(VERSION) \
		-d $(O)/docs/doctrees $(DOCS_SOURCE) $(O)/docs/html

.PHONY: docs
