/* SPDX-License-Identifier: MIT */
#ifndef PP_LEVEL_ZERO_GPU_H
#define PP_LEVEL_ZERO_GPU_H

#include "devices.h"

struct peerprobe_gpu {
	struct pp_ze_device device;
	ze_context_handle_t context;
	ze_command_queue_handle_t queue;
	ze_command_list_handle_t list;
	bool hung; /* the list may still run, so it is never touched again */
};

/* Set @gpu up for peerprobe_copy() in another's context. Even a failure needs pp_gpu_return(). */
int pp_gpu_borrow(struct peerprobe_gpu *gpu, ze_context_handle_t context,
		  ze_device_handle_t device);
void pp_gpu_return(struct peerprobe_gpu *gpu);

struct pp_copy {
	void *destination;
	const void *source;
	size_t length;
};

/* As peerprobe_copy(), for several at once and in no order. None may be empty. */
int pp_gpu_copy_all(struct peerprobe_gpu *gpu, const struct pp_copy *copies, size_t count);

/* Have the driver map memory now, and not at the first copy. */
int pp_gpu_make_resident(struct peerprobe_gpu *gpu, void *pointer, size_t size);

/* What Level Zero says of @gpu reaching the memory of @owner. */
struct pp_gpu_link pp_gpu_link_to(const struct peerprobe_gpu *gpu,
				  const struct peerprobe_gpu *owner);

#endif
