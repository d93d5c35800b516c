/* SPDX-License-Identifier: MIT */
#ifndef PP_GPU_INFO_H
#define PP_GPU_INFO_H

#include "parse.h"

/* What judgements and reports need to know of a GPU, with no Level Zero in it. */
struct pp_gpu_info {
	struct pp_text name;
	struct pp_text address;
	struct pp_text kernel_driver;
	struct pp_text runtime_version;
	struct pp_text loader_version;
	char model[256];
	unsigned int device_id; /* on PCI, as Level Zero gives it */
	uint64_t vram_size;
	uint64_t bar_size;
	bool integrated;
	bool foreign; /* it stands for anyone's exporter, whose device and habits may be unknown */
	const char *chosen_because; /* or NULL */
};

struct pp_gpu_link {
	struct pp_optional can_access; /* the answer of zeDeviceCanAccessPeer() */
	bool fabric; /* Xe Link joins the two cards, and a copy may take that instead of PCIe */
};

const struct pp_gpu_info *pp_gpu_info(const struct peerprobe_gpu *gpu);

#endif
