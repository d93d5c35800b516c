// SPDX-License-Identifier: GPL-2.0
/* A plug-in that links libibverbs privately, as UCX's transports do. */
#include <dlfcn.h>

#include <infiniband/verbs.h>

__attribute__((visibility("default"))) int transport_register(void *pointer, size_t length, int fd);

/* Returns the errno with which the NIC refused. */
int transport_register(void *pointer, size_t length, int fd)
{
	struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(ibv_get_device_list(NULL)[0]));

	return ibv_reg_dmabuf_mr(pd, 0, length, (uintptr_t)pointer, fd, 0) ? 0 : errno;
}

__attribute__((visibility("default"))) int transport_finds(const char *name);

/* A bit for RTLD_DEFAULT and one for RTLD_NEXT, both of which depend on who asks. */
int transport_finds(const char *name)
{
	return (dlsym(RTLD_DEFAULT, name) ? 1 : 0) + (dlsym(RTLD_NEXT, name) ? 2 : 0);
}
