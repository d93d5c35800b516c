/* SPDX-License-Identifier: MIT */
/* What the program's GPUs and their runtime do with memory. */
#ifndef TRACER_GPU_H
#define TRACER_GPU_H

#include "level_zero/loader.h"
#include "level_zero/quirks.h"

/* No call leads from a device back to its driver, so this notes which driver listed it. */
void gpu_note_driver(ze_driver_handle_t driver, ze_device_handle_t device);

/* @device may be NULL, as it is for host memory. */
enum pp_compression gpu_compression(ze_device_handle_t device);

#endif
