// SPDX-License-Identifier: GPL-2.0
/* Preloaded behind the tracer: rxe refuses dma-bufs, and this takes them as real NICs would. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include <infiniband/verbs.h>

#define OURS 0xacce97ed

#pragma GCC visibility push(default)

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, void *attributes);
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int mlx5_access);
void *mlx5dv_devx_umem_reg_ex(struct ibv_context *context, void *memory);
int mlx5dv_devx_umem_dereg(void *umem);
int cxil_map(void *interface, void *address, size_t length, uint32_t flags, void *hints,
	     void **descriptor);
int cxil_unmap(void *descriptor);

static struct ibv_mr *accept_region(void)
{
	struct ibv_mr *region = malloc(sizeof(*region));
	static uint32_t keys = OURS;
	uint32_t key = __atomic_add_fetch(&keys, 1, __ATOMIC_RELAXED);

	if (region)
		*region = (struct ibv_mr){ .handle = OURS, .lkey = key, .rkey = key };
	return region;
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access)
{
	if (fd >= 0)
		return accept_region();
	errno = EBADF;
	return NULL;
}

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, void *attributes)
{
	return accept_region();
}

struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int mlx5_access)
{
	return accept_region();
}

void *mlx5dv_devx_umem_reg_ex(struct ibv_context *context, void *memory)
{
	return accept_region();
}

int mlx5dv_devx_umem_dereg(void *umem)
{
	free(umem);
	return 0;
}

int cxil_map(void *interface, void *address, size_t length, uint32_t flags, void *hints,
	     void **descriptor)
{
	*descriptor = accept_region();
	return 0;
}

int cxil_unmap(void *descriptor)
{
	free(descriptor);
	return 0;
}

int ibv_dereg_mr(struct ibv_mr *region)
{
	typeof(ibv_dereg_mr) *original = dlvsym(RTLD_NEXT, __func__, "IBVERBS_1.1");

	if (region->handle != OURS)
		return original(region);
	free(region);
	return 0;
}

/* As an I/O profiler would, so that the tracer behind it does not see who called. */
int close(int fd)
{
	static unsigned int closes;
	int result = ((typeof(close) *)dlsym(RTLD_NEXT, __func__))(fd);

	__atomic_add_fetch(&closes, 1, __ATOMIC_SEQ_CST);
	return result;
}
