/* SPDX-License-Identifier: MIT */
/* The rule of the kernel's pci_p2pdma_distance(), worked out from the facts, with its reasons. */
#ifndef PP_DOCTOR_PATH_H
#define PP_DOCTOR_PATH_H

#include "facts.h"

#define PP_MAX_PATH 32

struct pp_path {
	enum pp_answer allowed;
	int distance;
	const struct pp_function *turn; /* the lowest function that both are under, or NULL */
	enum pp_answer redirected; /* by ACS, up to the host bridge */
	/* Those that redirect. If that is unknown, those that the IOMMU groups point to. */
	const struct pp_function *redirecting[PP_MAX_PATH];
	size_t redirecting_count;
	const struct pp_function *untrusted; /* an end whose host bridge is not trusted, or NULL */
	bool only_within_host; /* it would be, if both ends were under it */
	unsigned int trusted_from; /* the release from which it is for certain, or 0 */
};

struct pp_path pp_path_between(const struct pp_machine *facts, const struct pp_function *gpu,
			       const struct pp_function *peer);

/* The function by whose IDs the kernel knows the host bridge above @function, or NULL. */
const struct pp_function *pp_host_bridge_of(const struct pp_machine *facts,
					    const struct pp_function *function);

/* Does the machine have any device that is on the kernel's list? */
bool pp_has_trusted_host(const struct pp_machine *facts);

/* Is @function @top itself, or anywhere below it? */
bool pp_is_under(const struct pp_function *function, const struct pp_function *top);

/* The redirecting controls that are set, such as "ReqRedir+ CmpltRedir+", as lspci spells them. */
void pp_append_acs(char *text, size_t size, const struct pp_function *function);

#endif
