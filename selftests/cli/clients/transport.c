// SPDX-License-Identifier: GPL-2.0
/* A plug-in that links libibverbs privately, as UCX's transports do. */
#include <infiniband/verbs.h>

__attribute__((visibility("default"))) int transport_register(void *pointer, size_t length, int fd);

/* Returns the errno with which the NIC refused. */
int transport_register(void *pointer, size_t length, int fd)
{
	struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(ibv_get_device_list(NULL)[0]));

	return ibv_reg_dmabuf_mr(pd, 0, length, (uintptr_t)pointer, fd, 0) ? 0 : errno;
}
