// SPDX-License-Identifier: GPL-2.0
/* As much of libibverbs as the benchmark of work requests calls. */
#include <stdlib.h>

#include <infiniband/verbs.h>

#pragma GCC visibility push(default)

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova,
				unsigned int access)
{
	struct ibv_mr *region = calloc(1, sizeof(*region));
	static uint32_t keys;

	keys++;
	if (region)
		*region = (struct ibv_mr){ .lkey = keys << 8, .rkey = keys << 8 };
	return region;
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp)
{
	return (struct ibv_qp_ex *)qp;
}
