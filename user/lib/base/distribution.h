/* SPDX-License-Identifier: MIT */
/* The family of Linux distributions, which decides what a package is called. */
#ifndef PP_DISTRIBUTION_H
#define PP_DISTRIBUTION_H

enum pp_distribution {
	PP_OTHER_DISTRIBUTION,
	PP_DEBIAN, /* and Ubuntu */
	PP_RHEL, /* and its rebuilds */
	PP_FEDORA,
	PP_SUSE,
};

/* By os-release under @root, which is "" for "/". */
enum pp_distribution pp_distribution(const char *root);

#endif
