/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_MODULE_H
#define PP_CLI_MODULE_H

/*
 * Returns -ENOPKG with the cause if the module is installed, and cannot be loaded. After 0 it
 * may still be absent, and then opening the device says what is wrong.
 */
int try_to_load_module(void);

/* The same for a command that cannot do without it. A refusal ends the program. */
void load_module_if_installed(void);

#endif
