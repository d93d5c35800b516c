// SPDX-License-Identifier: MIT
/* Someone else's dma-buf as Level Zero memory, and whether another GPU's can be. */
#include "base/dmabuf.h"
#include "fds.h"
#include "gpu.h"

int peerprobe_alloc_from_fd(struct peerprobe_gpu *gpu, enum peerprobe_memory type, int fd,
			    void **pointer)
{
	ze_external_memory_import_fd_t import = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
	};
	ze_device_mem_alloc_desc_t device = { ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, &import };
	ze_host_mem_alloc_desc_t host = { ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &import };
	struct pp_loan loan;
	uint64_t size = 0;
	int err;

	if (type != PEERPROBE_MEMORY_DEVICE && type != PEERPROBE_MEMORY_HOST)
		return pp_fail(-EINVAL, "cannot import as memory of type %d; use host or device",
			       type);
	err = pp_dmabuf_size(fd, &size);
	if (!err)
		err = pp_loan_start(&loan, fd);
	if (err)
		return err;

	/* The driver maps the whole dma-buf whatever the size, but refuses one above its limit. */
	size = pp_min(size, gpu->device.max_allocation);
	import.fd = loan.fd;
	if (type == PEERPROBE_MEMORY_HOST)
		err = pp_ze_call(zeMemAllocHost, gpu->context, &host, size, 0, pointer);
	else
		err = pp_ze_call(zeMemAllocDevice, gpu->context, &device, size, 0,
				 gpu->device.handle, pointer);
	pp_loan_end(&loan);

	/* This is how the driver says that the kernel refused. */
	if (err == -EINVAL)
		return pp_fail(-EOPNOTSUPP, "%s cannot import this dma-buf as %s memory",
			       gpu->device.info.name.text,
			       type == PEERPROBE_MEMORY_HOST ? "host" : "device");
	return err;
}

int pp_gpu_make_resident(struct peerprobe_gpu *gpu, void *pointer, size_t size)
{
	return pp_ze_call(zeContextMakeMemoryResident, gpu->context, gpu->device.handle, pointer,
			  size);
}

struct pp_gpu_link pp_gpu_link_to(const struct peerprobe_gpu *gpu,
				  const struct peerprobe_gpu *owner)
{
	ze_device_p2p_properties_t properties = { ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES };
	ze_device_handle_t from = gpu->device.handle, to = owner->device.handle;
	struct pp_gpu_link link = {};
	ze_bool_t answer = false;

	if (!pp_ze_try(zeDeviceCanAccessPeer, from, to, &answer))
		link.can_access = pp_known(!!answer);
	/* Between cards, Intel's runtime offers atomics only over the fabric. */
	link.fabric = !pp_ze_try(zeDeviceGetP2PProperties, from, to, &properties) &&
		      properties.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
	return link;
}
