/* SPDX-License-Identifier: MIT */
/* Compare what two readers find in a dma-buf, when nobody can say which bytes are right. */
#ifndef PP_VIEWS_H
#define PP_VIEWS_H

#include "judge/finding.h"
#include "peer/import.h"

/* Neither writes. The CPU takes only samples of a large buffer. One value throughout is a skip. */
bool pp_compare_peers(struct peerprobe_import *first, struct peerprobe_import *second,
		      struct pp_finding *finding);
bool pp_compare_with_cpu(struct peerprobe_import *import, int fd, struct pp_finding *finding);

#endif
