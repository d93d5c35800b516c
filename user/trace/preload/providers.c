// SPDX-License-Identifier: MIT
/*
 * Stand in for registrations that are one vendor's own. The layouts are from mlx5dv.h and
 * libcxi.h, which need not be installed. Work requests on these go straight to the hardware.
 */
#include <infiniband/verbs.h>

#include "interpose.h"
#include "registration.h"

struct devx_memory {
	void *address; /* for a dma-buf, the offset */
	size_t size;
	uint32_t access;
	uint64_t page_sizes;
	uint64_t mask;
	int fd;
};

#define DEVX_HAS_FD (1 << 0)

struct cxi_hints {
	int page_shift;
	int huge_shift;
	int translation_mode;
	bool has_translation_mode;
	int fd;
	unsigned long offset;
	bool has_fd;
};

void *mlx5dv_devx_umem_reg_ex(struct ibv_context *context, struct devx_memory *memory);
int mlx5dv_devx_umem_dereg(void *umem);
int cxil_map(void *interface, void *address, size_t length, uint32_t flags, struct cxi_hints *hints,
	     void **descriptor);
int cxil_unmap(void *descriptor);

INTERPOSED void *mlx5dv_devx_umem_reg_ex(struct ibv_context *context, struct devx_memory *memory)
{
	struct attempt attempt = { __func__, .nic_attaches = true, .fd = -1 };
	void *umem;

	if (!ORIGINAL(mlx5dv_devx_umem_reg_ex)) {
		errno = EOPNOTSUPP;
		return NULL;
	}
	attempt.nic = context->device->name;
	attempt.length = memory->size;
	attempt.by_address = !(memory->mask & DEVX_HAS_FD);
	if (attempt.by_address) {
		attempt.address = memory->address;
	} else {
		attempt.fd = memory->fd;
		attempt.offset = (uintptr_t)memory->address;
	}
	registration_begin(&attempt);
	umem = ORIGINAL(mlx5dv_devx_umem_reg_ex)(context, memory);
	if (umem)
		registration_accepted(&attempt, umem, NULL);
	else
		registration_refused(&attempt, errno, false);
	return umem;
}

INTERPOSED int mlx5dv_devx_umem_dereg(void *umem)
{
	registration_end(umem);
	return ORIGINAL(mlx5dv_devx_umem_dereg)(umem);
}

INTERPOSED int cxil_map(void *interface, void *address, size_t length, uint32_t flags,
			struct cxi_hints *hints, void **descriptor)
{
	struct attempt attempt = { __func__,
				   "cxi",
				   .has_iova = true,
				   .address = address,
				   .fd = -1,
				   .length = length,
				   .iova = (uintptr_t)address };
	int result;

	if (!ORIGINAL(cxil_map))
		return -EOPNOTSUPP;
	attempt.by_address = !hints || !hints->has_fd;
	if (!attempt.by_address) {
		attempt.fd = hints->fd;
		attempt.offset = hints->offset;
	}
	registration_begin(&attempt);
	result = ORIGINAL(cxil_map)(interface, address, length, flags, hints, descriptor);
	if (result)
		registration_refused(&attempt, -result, false);
	else
		registration_accepted(&attempt, *descriptor, NULL);
	return result;
}

INTERPOSED int cxil_unmap(void *descriptor)
{
	registration_end(descriptor);
	return ORIGINAL(cxil_unmap)(descriptor);
}
