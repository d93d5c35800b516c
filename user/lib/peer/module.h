/* SPDX-License-Identifier: MIT */
#ifndef PP_MODULE_H
#define PP_MODULE_H

#include "base/util.h"

/*
 * Open a session and check the ABI version. Returns the fd, or -ENOPKG, -EPERM or -EPROTO.
 * @kernel receives PEERPROBE_KERNEL_* bits.
 */
int pp_module_open(unsigned int *kernel);

/* Could a session be opened? Fails as pp_module_open() does. */
int pp_module_check(void);

/* ioctl(), repeated if interrupted. Returns a negative errno, and sets no message. */
int pp_module_call(int session, unsigned long number, void *request);

#endif
