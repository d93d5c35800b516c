/* SPDX-License-Identifier: MIT */
/* This process's CPU mappings of dma-bufs, as the kernel lists them. */
#ifndef TRACER_VIEWS_H
#define TRACER_VIEWS_H

#include "base/util.h"

void views_count(void (*count)(uint64_t inode));

/* The inode of the dma-buf that is mapped at @address, or 0. */
uint64_t views_find(uint64_t address);

#endif
