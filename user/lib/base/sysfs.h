/* SPDX-License-Identifier: MIT */
/* Reading sysfs and procfs. On failure the result is "" and no message is set. */
#ifndef PP_SYSFS_H
#define PP_SYSFS_H

#include "util.h"

/* The first line of the file whose path is given as for printf(). */
PP_PRINTF(3, 4) bool pp_read_line(char *line, size_t size, const char *path, ...);

/* The last component of a symbolic link's target. */
PP_PRINTF(3, 4) bool pp_read_link_name(char *name, size_t size, const char *path, ...);

/* Does the kernel say that this module was built outside its tree? */
bool pp_is_out_of_tree(const char *module);

#endif
