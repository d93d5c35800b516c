// SPDX-License-Identifier: GPL-2.0
/* Bytes arrive exactly, by either engine, in scattered VRAM. */
#define IN_VRAM true
#include "lib/transfer_cases.h"

TEST_HARNESS_MAIN
