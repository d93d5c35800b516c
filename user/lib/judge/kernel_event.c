// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "kernel_event.h"

/* What follows the device's name, if the line has that in front. The first that fits counts. */
static const struct {
	const char *start;
	const char *phrase;
	bool address_follows; /* the phrase; else the device in front is the one */
	enum pp_kind kind;
} forms[] = {
	{ "DMAR: ", "Request device [", true, PP_IOMMU_FAULT },
	{ "AMD-Vi: Event logged [", " device=", true, PP_IOMMU_FAULT },
	{ "AMD-Vi: Event logged [", "", false, PP_IOMMU_FAULT },
	{ "AER: ", "error message received from ", true, PP_PCIE_ERROR },
	{ "", "PCIe Bus Error: ", false, PP_PCIE_ERROR },
	/* Where the firmware handles errors first. */
	{ "AER: aer_status: ", "", false, PP_PCIE_ERROR },
	{ "DPC: containment event", "", false, PP_PCIE_ERROR },
	{ "[drm] ", "Engine reset: ", false, PP_GPU_RESET },
	{ "[drm] ", "Timedout job: ", false, PP_GPU_RESET },
	{ "[drm] ", "reset started", false, PP_GPU_RESET },
	{ "[drm] ", " as wedged", false, PP_GPU_RESET },
	{ "[drm] ", "GPU HANG: ", false, PP_GPU_RESET },
	{ "[drm] ", "Resetting ", false, PP_GPU_RESET },
};

/* Returns what follows the address at @text, or NULL if there is none. */
static const char *take_address(const char *text, struct pp_kernel_event *event)
{
	size_t length = strspn(text, "0123456789abcdef:.");
	struct pp_text word;

	length -= length && text[length - 1] == ':';
	snprintf(word.text, sizeof(word.text), "%.*s", (int)length, text);
	if (!pp_is_pci_address(word.text, &event->address))
		return NULL;
	event->any_domain = strchr(word.text, ':') == strrchr(word.text, ':');
	return text + length;
}

bool pp_kernel_event_parse(const char *line, struct pp_kernel_event *event)
{
	const char *space = strchr(line, ' '), *rest;

	*event = (struct pp_kernel_event){};
	/* "xe 0000:03:00.0: ..." */
	rest = space ? take_address(space + 1, event) : NULL;
	rest = rest ? rest + strspn(rest, ": ") : line;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		const char *phrase = strstr(rest, forms[i].phrase);

		if (strncmp(rest, forms[i].start, strlen(forms[i].start)) != 0 || !phrase ||
		    (!*forms[i].start && rest == line))
			continue;
		if (forms[i].address_follows)
			take_address(phrase + strlen(forms[i].phrase), event);
		event->kind = forms[i].kind;
		return true;
	}
	return false;
}

bool pp_kernel_event_is_of(const struct pp_kernel_event *event, const char *address)
{
	const char *own = strchr(event->address.text, ':'), *other = strchr(address, ':');

	if (!own || !other)
		return false;
	return !(event->any_domain ? strcmp(own, other) : strcmp(event->address.text, address));
}
