/* SPDX-License-Identifier: MIT */
/* The lines of the kernel's log that tell of an IOMMU fault, a PCIe error or a GPU reset. */
#ifndef PP_KERNEL_EVENT_H
#define PP_KERNEL_EVENT_H

#include "base/parse.h"
#include "kind.h"

struct pp_kernel_event {
	enum pp_kind kind;
	struct pp_text address; /* of the device, or "" if the line names none */
	bool any_domain; /* the line leaves the address's domain out */
};

/* False if @line tells of none. */
bool pp_kernel_event_parse(const char *line, struct pp_kernel_event *event);

bool pp_kernel_event_is_of(const struct pp_kernel_event *event, const char *address);

#endif
