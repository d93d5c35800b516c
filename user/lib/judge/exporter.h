/* SPDX-License-Identifier: MIT */
/* What a fault in a table means if the exporter is not a GPU's driver. */
#ifndef PP_JUDGE_EXPORTER_H
#define PP_JUDGE_EXPORTER_H

#include "base/pci.h"
#include "base/table.h"
#include "finding.h"

struct pp_exporter_facts {
	const char *name;
	struct pp_pci_bar bar; /* of the exporting device, if one is known */
	bool shares_switch; /* that device, with the peer */
};

/* Amend what the audit found. It may become a skip, but never a pass. */
void pp_fit_to_exporter(const struct pp_exporter_facts *exporter, const struct pp_table *table,
			struct pp_finding *finding);

#endif
