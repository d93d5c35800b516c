/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_MODULE_H
#define PP_CLI_MODULE_H

/*
 * Returns the cause if the module is installed, and cannot be loaded. That says more than the
 * library's -ENOPKG can. After NULL the module may still be absent.
 */
const char *load_module_if_installed(void);

#endif
