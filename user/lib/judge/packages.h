/* SPDX-License-Identifier: MIT */
/* What a remedy tells a person to install. */
#ifndef PP_PACKAGES_H
#define PP_PACKAGES_H

#include "base/distribution.h"
#include "base/wording.h"

enum pp_package {
	PP_PACKAGE_LOADER,
	PP_PACKAGE_RUNTIME,
	PP_PACKAGE_HEADERS, /* Level Zero's */
	PP_PACKAGES,
};

/* Its name in that distribution or, if that is not known, a description. */
const char *pp_package_name(enum pp_distribution distribution, enum pp_package package);

/* The same for what a module is built against. @release is as 'uname -r' gives it. */
struct pp_phrase pp_kernel_headers_name(enum pp_distribution distribution, const char *release);

#endif
