/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_MODULE_H
#define PP_CLI_MODULE_H

/* If this does not help, opening the device says what is wrong. */
void load_module_if_installed(void);

#endif
