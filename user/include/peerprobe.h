/* SPDX-License-Identifier: MIT */
#ifndef PEERPROBE_H
#define PEERPROBE_H

const char *peerprobe_error(void);

#endif
