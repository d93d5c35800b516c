/* SPDX-License-Identifier: MIT */
/* What a remedy tells a person to install. */
#ifndef PP_PACKAGES_H
#define PP_PACKAGES_H

#include "base/distribution.h"

enum pp_package {
	PP_PACKAGE_LOADER,
	PP_PACKAGE_RUNTIME,
	PP_PACKAGE_HEADERS, /* Level Zero's */
	PP_PACKAGES,
};

/* Its name in that distribution or, if that is not known, a description. */
const char *pp_package_name(enum pp_distribution distribution, enum pp_package package);

#endif
