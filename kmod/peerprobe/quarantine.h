/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_QUARANTINE_H
#define PP_QUARANTINE_H

#include "import.h"
#include "staging.h"

struct pp_quarantine;

struct pp_quarantine *pp_quarantine_prepare(struct pp_import *import);
void pp_quarantine_cancel(struct pp_quarantine *quarantine);
void pp_quarantine_begin(struct pp_quarantine *quarantine, struct pp_staging *staging,
			 void *callback_state);
void pp_quarantine_end(struct pp_quarantine *quarantine);
void pp_quarantines_end_device(struct device *dev);

int pp_quarantine_init(void);
void pp_quarantine_exit(void);

#endif
