/* SPDX-License-Identifier: MIT */
/* What the program's GPUs and their runtime do with memory. */
#ifndef TRACER_GPU_H
#define TRACER_GPU_H

#include "level_zero/loader.h"
#include "trace/judge.h"

/* No call leads from a device back to its driver, so this notes which driver listed it. */
void gpu_note_driver(ze_driver_handle_t driver, ze_device_handle_t device);

/* In both, @device may be NULL, as it is for host memory. The first gives its place in the log. */
uint8_t gpu_use(ze_device_handle_t device);
enum pp_compression gpu_compression(ze_device_handle_t device);

/* The id of the buffer object at @address. 0 if there is none, or @context is NULL. */
uint64_t gpu_object_id(ze_context_handle_t context, uint64_t address);
struct pp_runtime gpu_runtime(void);

#endif
