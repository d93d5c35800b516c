/* SPDX-License-Identifier: MIT */
#ifndef PP_LINUX_VERSION_H
#define PP_LINUX_VERSION_H

#include "util.h"

/* A release such as "6.12.9-amd64", or the running kernel's, as PP_LINUX() numbers it. */
unsigned int pp_linux_version_of(const char *release);
unsigned int pp_linux_version(void);

#endif
