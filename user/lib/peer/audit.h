/* SPDX-License-Identifier: MIT */
/* What an import's table says of its exporter, given what sysfs says of the devices. */
#ifndef PP_PEER_AUDIT_H
#define PP_PEER_AUDIT_H

#include "import.h"
#include "judge/finding.h"

/* As pp_table_audit(), for any exporter. */
bool pp_import_audit(const struct peerprobe_import *import, struct pp_finding *finding);

/* False if the buffer may well be another device's than the one that the import names. */
bool pp_import_fits_its_device(const struct peerprobe_import *import);

#endif
