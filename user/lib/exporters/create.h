/* SPDX-License-Identifier: MIT */
#ifndef PP_EXPORTERS_CREATE_H
#define PP_EXPORTERS_CREATE_H

#include "exporter.h"

/* As peerprobe_dmabuf_create(), given the export's size and wanted_gpu. */
int pp_export_create(const char *memory, struct pp_export *export);
void pp_export_destroy(struct pp_export *export);

#endif
