// SPDX-License-Identifier: MIT
#include <linux/pci_regs.h>
#include <string.h>

#include "path.h"

#define CLASS_PCI_BRIDGE 0x0604
#define ACS_REDIRECTS (PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_EC)
#define VENDOR_GOOGLE 0x1ae0

/* The host bridges that Linux 7.2 trusts to forward peer traffic. */
static const struct trusted_host {
	uint16_t vendor;
	uint16_t first;
	uint16_t last;
	bool only_within;
	unsigned int since; /* an earlier kernel may have it as a stable update or a backport */
} trusted_hosts[] = {
	{ PP_VENDOR_INTEL, 0x3c00, 0x3c01, true }, /* Sandy Bridge-E */
	{ PP_VENDOR_INTEL, 0x2f00, 0x2f01, true }, /* Haswell-E */
	{ PP_VENDOR_INTEL, 0x2020, 0x2020 }, /* Skylake-E */
	{ PP_VENDOR_INTEL, 0x2030, 0x2033 }, /* Skylake-E */
	{ PP_VENDOR_INTEL, 0x09a2, 0x09a2 }, /* Xeons from Ice Lake on */
	{ VENDOR_GOOGLE, 0x0000, 0xffff, .since = PP_LINUX(7, 1) },
	/* A Xeon's accelerator is the first device on a root bus of its own. */
	{ PP_VENDOR_INTEL, 0x0b25, 0x0b25, .since = PP_LINUX(7, 2) }, /* DSA */
	{ PP_VENDOR_INTEL, 0x11fb, 0x11fb, .since = PP_LINUX(7, 2) }, /* DSA */
	{ PP_VENDOR_INTEL, 0x1212, 0x1212, .since = PP_LINUX(7, 2) }, /* DSA */
	{ PP_VENDOR_INTEL, 0x0cfe, 0x0cfe, .since = PP_LINUX(7, 2) }, /* IAA */
	{ PP_VENDOR_INTEL, 0x1216, 0x1216, .since = PP_LINUX(7, 2) }, /* IAA */
	{ PP_VENDOR_INTEL, 0x4940, 0x4940, .since = PP_LINUX(7, 2) }, /* QAT */
	{ PP_VENDOR_INTEL, 0x4942, 0x4942, .since = PP_LINUX(7, 2) }, /* QAT */
	{ PP_VENDOR_INTEL, 0x4944, 0x4944, .since = PP_LINUX(7, 2) }, /* QAT */
	{ PP_VENDOR_INTEL, 0x4946, 0x4946, .since = PP_LINUX(7, 2) }, /* QAT */
	{ PP_VENDOR_INTEL, 0x4948, 0x4948, .since = PP_LINUX(7, 2) }, /* QAT */
};

/* The first function on the root bus, if it is 00.0 or a root port. */
const struct pp_function *pp_host_bridge_of(const struct pp_machine *facts,
					    const struct pp_function *function)
{
	for (size_t i = 0; i < facts->function_count; i++) {
		const struct pp_function *first = &facts->functions[i];

		if (first->bridge || strcmp(first->root_bus.text, function->root_bus.text) != 0)
			continue;
		if (strstr(first->address.text, ":00.0") || first->class == CLASS_PCI_BRIDGE)
			return first;
		break;
	}
	return NULL;
}

static const struct trusted_host *find_trust(const struct pp_function *host)
{
	for (size_t i = 0; host && i < ARRAY_SIZE(trusted_hosts); i++)
		if (host->vendor == trusted_hosts[i].vendor &&
		    host->device >= trusted_hosts[i].first && host->device <= trusted_hosts[i].last)
			return &trusted_hosts[i];
	return NULL;
}

static void check_host(const struct pp_machine *facts, struct pp_path *path,
		       const struct pp_function *end, bool one_host)
{
	const struct trusted_host *trust = find_trust(pp_host_bridge_of(facts, end));
	bool spans = trust && (one_host || !trust->only_within);

	if (facts->kernel.amd_zen || (spans && facts->kernel.version >= trust->since))
		return;
	/* An end that no kernel trusts matters more than one that a later kernel does. */
	if (path->untrusted && (spans || !path->trusted_from))
		return;
	path->untrusted = end;
	path->only_within_host = trust && !spans;
	path->trusted_from = spans ? trust->since : 0;
}

bool pp_has_trusted_host(const struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->function_count; i++)
		if (find_trust(&facts->functions[i]))
			return true;
	return false;
}

bool pp_is_under(const struct pp_function *function, const struct pp_function *top)
{
	while (function && function != top)
		function = function->bridge;
	return function;
}

/* A port shares its IOMMU group with what is below it, unless ACS isolated them at boot. */
static bool isolates(const struct pp_function *port, const struct pp_function *below)
{
	return below && port->iommu_group >= 0 && below->iommu_group != port->iommu_group;
}

static void check_acs(struct pp_path *path, const struct pp_function *function, bool suspect)
{
	bool redirects = function->acs > 0 && function->acs & ACS_REDIRECTS;

	if (redirects)
		path->redirected = PP_YES;
	else if (function->acs < 0 && path->redirected == PP_NO)
		path->redirected = PP_UNKNOWN;
	if ((redirects || (function->acs < 0 && suspect)) && path->redirecting_count < PP_MAX_PATH)
		path->redirecting[path->redirecting_count++] = function;
}

/* The kernel counts ACS on the ends too. Of the ports, only the last turns traffic aside. */
static void climb(struct pp_path *path, const struct pp_function *function)
{
	for (const struct pp_function *below = NULL; function != path->turn;
	     below = function, function = function->bridge) {
		path->distance++;
		if (path->turn)
			check_acs(path, function,
				  function->bridge == path->turn && isolates(function, below));
	}
}

struct pp_path pp_path_between(const struct pp_machine *facts, const struct pp_function *gpu,
			       const struct pp_function *peer)
{
	bool one_host = !strcmp(gpu->root_bus.text, peer->root_bus.text);
	struct pp_path path = { .turn = gpu, .redirected = PP_NO, .allowed = PP_YES };

	while (path.turn && !pp_is_under(peer, path.turn))
		path.turn = path.turn->bridge;
	climb(&path, gpu);
	if (path.turn)
		check_acs(&path, path.turn, false);
	climb(&path, peer);

	check_host(facts, &path, gpu, one_host);
	check_host(facts, &path, peer, one_host);
	if (path.untrusted)
		path.allowed = path.turn ? -path.redirected : PP_NO;
	if (path.allowed == PP_NO && path.trusted_from)
		path.allowed = PP_UNKNOWN;
	return path;
}

void pp_append_acs(char *text, size_t size, const struct pp_function *function)
{
	static const struct {
		int bit;
		const char *name;
	} controls[] = {
		{ PCI_ACS_RR, "ReqRedir+" },
		{ PCI_ACS_CR, "CmpltRedir+" },
		{ PCI_ACS_EC, "EgressCtrl+" },
	};

	pp_append(text, size, "%s", function->acs < 0 ? "ACS probably redirects" : "ACS");
	for (size_t i = 0; function->acs > 0 && i < ARRAY_SIZE(controls); i++)
		if (function->acs & controls[i].bit)
			pp_append(text, size, " %s", controls[i].name);
}
