/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_TRANSFER_H
#define PP_TRANSFER_H

#include "import.h"
#include "staging.h"

int pp_transfer(struct pp_import *import, struct pp_staging *staging,
		struct peerprobe_ioc_transfer *request, bool write);

#endif
