/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMNIC_H
#define SIMNIC_H

#include <rdma/ib_verbs.h>

/* region.c */
void simnic_add_dmabuf_ops(struct ib_device *ibdev);

/* fast_mr.c */
int simnic_fast_mr_validate(struct ib_pd *pd, struct ib_mr *mr, int access);

#endif
