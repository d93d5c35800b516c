/* SPDX-License-Identifier: MIT */
/* What a trace's finding has for a bug report, as text. Each line starts with @prefix. */
#ifndef PP_REPORT_EVIDENCE_H
#define PP_REPORT_EVIDENCE_H

#include "json.h"
#include "page.h"

/* The call's arguments, its backtrace and the memory's history. Nothing, if @finding has none. */
void pp_text_evidence(struct pp_page *page, const char *prefix, json_object *finding);

#endif
