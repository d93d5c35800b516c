// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/utsname.h>

#include "linux_version.h"

unsigned int pp_linux_version_of(const char *release)
{
	char *dot;
	unsigned long major = strtoul(release, &dot, 10);

	return PP_LINUX(major, *dot ? strtoul(dot + 1, NULL, 10) : 0);
}

unsigned int pp_linux_version(void)
{
	struct utsname system;

	uname(&system);
	return pp_linux_version_of(system.release);
}
