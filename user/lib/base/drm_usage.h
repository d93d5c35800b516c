/* SPDX-License-Identifier: MIT */
/* A DRM file's usage statistics: how much of its objects lies where. */
#ifndef PP_DRM_USAGE_H
#define PP_DRM_USAGE_H

#include <stdio.h>

#include "evidence.h"

/* Resident bytes. */
struct pp_drm_usage {
	uint64_t vram;
	uint64_t system;
};

/* From the text of an fdinfo file. Zeros if the driver keeps no such statistics. */
struct pp_drm_usage pp_drm_usage_parse(FILE *fdinfo);
struct pp_drm_usage pp_drm_usage_of(int node);

/* Where an object of @size lies, given the file's usage @without it and @with it. */
enum pp_placement pp_drm_usage_placement(struct pp_drm_usage without, struct pp_drm_usage with,
					 uint64_t size);

#endif
