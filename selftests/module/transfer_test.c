// SPDX-License-Identifier: GPL-2.0
/* Bytes arrive exactly, by either engine, in host memory. */
#define IN_VRAM false
#include "lib/transfer_cases.h"

TEST_HARNESS_MAIN
