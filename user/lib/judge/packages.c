// SPDX-License-Identifier: MIT
#include "packages.h"

/* For RHEL and SUSE, the names are those of Intel's repositories. */
static const char *const names[][PP_PACKAGES] = {
	[PP_OTHER_DISTRIBUTION] = { "the Level Zero loader", "Intel's compute runtime",
				    "the Level Zero headers" },
	[PP_DEBIAN] = { "libze1", "libze-intel-gpu1", "libze-dev" },
	[PP_RHEL] = { "level-zero", "intel-level-zero-gpu", "level-zero-devel" },
	[PP_FEDORA] = { "oneapi-level-zero", "intel-level-zero", "oneapi-level-zero-devel" },
	[PP_SUSE] = { "level-zero", "intel-level-zero-gpu", "level-zero-devel" },
};

const char *pp_package_name(enum pp_distribution distribution, enum pp_package package)
{
	return names[distribution][package];
}

struct pp_phrase pp_kernel_headers_name(enum pp_distribution distribution, const char *release)
{
	static const char *const stems[] = {
		[PP_OTHER_DISTRIBUTION] = "the headers of Linux ",
		[PP_DEBIAN] = "linux-headers-",
		[PP_RHEL] = "kernel-devel-",
		[PP_FEDORA] = "kernel-devel-",
		[PP_SUSE] = "the kernel-default-devel of Linux ",
	};
	struct pp_phrase name = {};

	pp_append(name.text, sizeof(name.text), "%s%s", stems[distribution], release);
	return name;
}
