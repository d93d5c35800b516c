/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_BYTES_H
#define SELFTESTS_BYTES_H

#include <stdbool.h>
#include <stddef.h>

/* If they differ, this logs where, and the bytes of both there. Any thread may call it. */
bool same_bytes(const void *expected, const void *seen, size_t length);

#endif
