/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A libibverbs whose one NIC reaches the fake GPU. It refuses what the kernel, mlx5, irdma or
 * bnxt_re would, and aborts on what would go wrong there without an error.
 */
/* checkpatch: USE_NEGATIVE_ERRNO, since the verbs return positive ones. */
#ifndef FAKE_NIC_H
#define FAKE_NIC_H

#include <assert.h>

#include "fake_gpu.h"
#include "peer/import.h"
#include "peer/own_movers.h"
#include "peer/rdma/node.h"
#include "peer/rdma/verbs.h"

#define FAKE_KEYS 8
#define FAKE_QUEUE 64
#define FAKE_GIDS 6
#define FAKE_LID 7
#define FAKE_REQUIRED_ACCESS \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)

/* A healthy RoCE NIC, until a test changes it. */
static struct {
	struct ibv_device device;
	struct ibv_device_attr limits;
	struct ibv_port_attr port;
	uint8_t working_port;
	struct ibv_gid_entry gids[FAKE_GIDS];
	int working_gid;
	uint16_t pkeys[2];
	enum peerprobe_attach attach;
	bool unlisted, no_dmabufs, no_paging, no_rc;
	uint64_t lockable; /* 0 for no limit */
	unsigned int hang_after, down_after; /* so many requests on a dma-buf; 0 for never */
} nic = {
	.device = { .name = "fake_0", .transport_type = IBV_TRANSPORT_IB },
	.limits = { .max_mr_size = GIB,
		    .max_qp_wr = 64,
		    .max_qp_rd_atom = 16,
		    .max_qp_init_rd_atom = 16,
		    .phys_port_cnt = 1 },
	.port = { IBV_PORT_ACTIVE, .active_mtu = IBV_MTU_4096, .gid_tbl_len = FAKE_GIDS,
		  .max_msg_sz = GIB, .pkey_tbl_len = 2, .link_layer = IBV_LINK_LAYER_ETHERNET },
	.working_port = 1,
	.gids = { { { { 0xfe, 0x80 } }, .gid_type = IBV_GID_TYPE_ROCE_V1 },
		  { { { 0xfe, 0x80 } }, .gid_type = IBV_GID_TYPE_ROCE_V2 },
		  {},
		  { { { [10] = 0xff, 0xff, 10, 0, 0, 1 } }, .gid_type = IBV_GID_TYPE_ROCE_V2 } },
	.working_gid = 3,
	.pkeys = { 0xffff },
	.attach = PEERPROBE_ATTACH_PINNED,
};

static struct {
	unsigned int objects, connections, most_in_flight, requests;
	unsigned int by_key[2]
			   [2]; /* of a dma-buf: by whether it was the local one, and was written */
	uint64_t locked;
} used;

struct fake_region {
	struct ibv_mr mr;
	uint64_t iova, offset;
	struct fake_dmabuf *dmabuf; /* NULL for host memory */
	int access;
};

struct fake_pair {
	struct ibv_qp qp;
	unsigned int depth;
	bool reaches_itself;
};

static struct fake_region *fake_regions[FAKE_KEYS];

static struct fake_request {
	struct ibv_send_wr work;
	struct ibv_sge local;
	struct fake_pair *pair;
} fake_queue[FAKE_QUEUE];
static unsigned int fake_queued;

/* PCIe writes are posted: the last one reaches the GPU only when something follows it. */
static struct {
	uint8_t *to;
	uint8_t byte;
} fake_posted;

static void *fake_new(size_t size)
{
	used.objects++;
	return calloc(1, size);
}

static int fake_delete(void *object)
{
	used.objects--;
	free(object);
	return 0;
}

static void *fake_refuse(int error)
{
	errno = error;
	return NULL;
}

static struct fake_dmabuf *fake_dmabuf_for(int fd)
{
	struct fake_dmabuf *dmabuf = fake_dmabufs;

	while (dmabuf->inode != pp_dmabuf_inode(fd))
		dmabuf++;
	return dmabuf;
}

static struct ibv_mr *fake_add_region(struct fake_region wanted)
{
	struct fake_region *region = fake_new(sizeof(*region));
	uint32_t key = 0;

	while (fake_regions[key])
		key++;
	*region = wanted;
	region->mr.lkey = key;
	region->mr.rkey = FAKE_KEYS + key;
	fake_regions[key] = region;
	return &region->mr;
}

static struct ibv_mr *fake_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	if (nic.lockable && used.locked + length > nic.lockable)
		return fake_refuse(ENOMEM);
	used.locked += length;
	return fake_add_region((struct fake_region){
		{ .addr = address, .length = length }, (uintptr_t)address, .access = access });
}

static struct ibv_mr *fake_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
					 uint64_t iova, int fd, int access)
{
	struct fake_dmabuf *dmabuf;
	int err;

	if (nic.no_dmabufs)
		return fake_refuse(EOPNOTSUPP);
	if ((offset - iova) % PP_PAGE || access & ~FAKE_REQUIRED_ACCESS)
		return fake_refuse(EINVAL);
	if (fd < 0)
		return fake_refuse(EBADF);
	dmabuf = fake_dmabuf_for(fd);
	if (!length || offset + length > dmabuf->size || length > nic.limits.max_mr_size)
		return fake_refuse(EINVAL);
	err = nic.no_paging ? -EOPNOTSUPP : fake_attach(dmabuf, nic.attach);
	if (err)
		return fake_refuse(-err);
	/* The real call gives the offset here, and not the iova. */
	return fake_add_region((struct fake_region){
		{ .addr = (void *)offset, .length = length }, iova, offset, dmabuf, access });
}

static int fake_dereg_mr(struct ibv_mr *mr)
{
	struct fake_region *region = fake_regions[mr->lkey];

	assert(!fake_queued);
	if (region->dmabuf)
		region->dmabuf->pins -= nic.attach != PEERPROBE_ATTACH_DYNAMIC;
	else
		used.locked -= mr->length;
	fake_posted.to = NULL;
	fake_regions[mr->lkey] = NULL;
	return fake_delete(region);
}

/* NULL unless the NIC can reach it. @length is cut to what is contiguous. */
static uint8_t *fake_reach(const struct fake_region *region, uint64_t address, bool write,
			   uint64_t *length)
{
	uint64_t offset = region->offset + (address - region->iova);
	struct fake_dmabuf *dmabuf = region->dmabuf;

	if (address - region->iova > region->mr.length ||
	    *length > region->mr.length - (address - region->iova))
		return NULL;
	if (!dmabuf)
		return (uint8_t *)address;
	*length = pp_min(*length, PP_PAGE - offset % PP_PAGE);
	if (fake_strikes(dmabuf, write ? FAULT_PEER_WRITE_FAILED : FAULT_PEER_READ_FAILED, offset))
		return NULL;
	return dmabuf->memory + fake_leads_to(dmabuf, offset);
}

static enum ibv_wc_status fake_execute(const struct fake_request *request)
{
	const struct fake_region *local = fake_regions[request->local.lkey];
	const struct fake_region *remote = fake_regions[request->work.wr.rdma.rkey - FAKE_KEYS];
	bool outwards = request->work.opcode == IBV_WR_RDMA_WRITE;
	bool writes_dmabuf = outwards ? remote->dmabuf : local->dmabuf;

	if (request->pair->qp.state == IBV_QPS_ERR)
		return IBV_WC_WR_FLUSH_ERR;
	if (!request->pair->reaches_itself || nic.port.state != IBV_PORT_ACTIVE)
		return IBV_WC_RETRY_EXC_ERR;
	if (request->local.length > (nic.port.max_msg_sz ?: UINT32_MAX))
		return IBV_WC_LOC_LEN_ERR;
	if (local->dmabuf || remote->dmabuf)
		used.by_key[!!local->dmabuf][writes_dmabuf]++;

	for (uint64_t done = 0, length; done < request->local.length; done += length) {
		uint8_t *here, *there;

		length = request->local.length - done;
		here = fake_reach(local, request->local.addr + done, !outwards, &length);
		there = fake_reach(remote, request->work.wr.rdma.remote_addr + done, outwards,
				   &length);
		if (!here || !there)
			return here ? IBV_WC_REM_ACCESS_ERR : IBV_WC_LOC_PROT_ERR;
		if (fake_posted.to)
			*fake_posted.to = fake_posted.byte;
		fake_posted.to = writes_dmabuf ? (outwards ? there : here) + length - 1 : NULL;
		fake_posted.byte = (outwards ? here : there)[length - 1];
		memcpy(outwards ? there : here, outwards ? here : there, length - writes_dmabuf);
	}
	return IBV_WC_SUCCESS;
}

static int fake_post_send(struct ibv_qp *qp, struct ibv_send_wr *work, struct ibv_send_wr **bad)
{
	struct fake_pair *pair = (struct fake_pair *)qp;

	assert(work->send_flags == IBV_SEND_SIGNALED && work->sg_list->length);
	if (fake_queued == pair->depth)
		return ENOMEM;
	fake_queue[fake_queued++] = (struct fake_request){ *work, *work->sg_list, pair };
	used.most_in_flight = pp_max(used.most_in_flight, fake_queued);
	return 0;
}

static int fake_poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *completion)
{
	struct fake_request first = fake_queue[0];
	bool on_dmabuf;

	if (!fake_queued)
		return 0;
	on_dmabuf = fake_regions[first.local.lkey]->dmabuf ||
		    fake_regions[first.work.wr.rdma.rkey - FAKE_KEYS]->dmabuf;
	if (on_dmabuf && nic.hang_after && used.requests == nic.hang_after)
		return 0;
	used.requests += on_dmabuf;
	if (nic.down_after && used.requests == nic.down_after)
		nic.port.state = IBV_PORT_DOWN;

	*completion = (struct ibv_wc){ first.work.wr_id, fake_execute(&first) };
	if (completion->status)
		first.pair->qp.state = IBV_QPS_ERR;
	memmove(fake_queue, fake_queue + 1, --fake_queued * sizeof(*fake_queue));
	return 1;
}

static struct ibv_qp *fake_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *wanted)
{
	struct fake_pair *pair;

	/* mlx5 would copy short reads to the iova with the CPU. */
	assert(!wanted->sq_sig_all);
	if (nic.no_rc)
		return fake_refuse(EOPNOTSUPP);
	if (wanted->cap.max_send_wr > (unsigned int)nic.limits.max_qp_wr)
		return fake_refuse(EINVAL);
	pair = fake_new(sizeof(*pair));
	pair->qp = (struct ibv_qp){ pd->context, .qp_num = used.objects };
	pair->depth = wanted->cap.max_send_wr;
	return &pair->qp;
}

static bool fake_reaches_itself(const struct ibv_qp_attr *settings)
{
	const struct ibv_ah_attr *address = &settings->ah_attr;

	if (address->port_num != nic.working_port || !(nic.pkeys[settings->pkey_index] & 0x8000))
		return false;
	if (nic.port.link_layer == IBV_LINK_LAYER_INFINIBAND)
		return address->dlid == FAKE_LID;
	return address->grh.sgid_index == nic.working_gid && address->grh.hop_limit &&
	       !memcmp(&address->grh.dgid, &nic.gids[nic.working_gid].gid, sizeof(union ibv_gid));
}

static int fake_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *settings, int mask)
{
	bool needs_header = nic.port.link_layer == IBV_LINK_LAYER_ETHERNET ||
			    nic.port.flags & IBV_QPF_GRH_REQUIRED;

	/* Only forwards: irdma cannot reset a pair. */
	if (settings->qp_state != qp->state + 1 ||
	    settings->max_dest_rd_atomic > nic.limits.max_qp_rd_atom ||
	    settings->max_rd_atomic > nic.limits.max_qp_init_rd_atom ||
	    settings->path_mtu > nic.port.active_mtu)
		return EINVAL;
	if (mask & IBV_QP_AV && needs_header && !settings->ah_attr.is_global)
		return EINVAL;
	if (mask & IBV_QP_AV)
		((struct fake_pair *)qp)->reaches_itself = settings->dest_qp_num != qp->qp_num &&
							   fake_reaches_itself(settings);
	qp->state = settings->qp_state;
	return 0;
}

static int fake_destroy_qp(struct ibv_qp *qp)
{
	fake_queued = 0;
	return fake_delete(qp);
}

static struct ibv_cq *fake_create_cq(struct ibv_context *context, int entries, void *data,
				     struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq *cq = fake_new(sizeof(*cq));

	used.connections++;
	cq->context = context;
	return cq;
}

static struct ibv_pd *fake_alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = fake_new(sizeof(*pd));

	pd->context = context;
	return pd;
}

static int fake_query_device_ex(struct ibv_context *context,
				const struct ibv_query_device_ex_input *input,
				struct ibv_device_attr_ex *device, size_t size)
{
	device->odp_caps.general_caps = nic.no_paging ? 0 : IBV_ODP_SUPPORT;
	return 0;
}

static struct ibv_context *fake_open_device(struct ibv_device *device)
{
	static struct verbs_context opened = {
		.query_device_ex = fake_query_device_ex,
		.sz = sizeof(opened),
		.context = { .ops = { .poll_cq = fake_poll_cq, .post_send = fake_post_send },
			     .abi_compat = __VERBS_ABI_IS_EXTENDED },
	};

	used.objects++;
	return &opened.context;
}

static int fake_close_device(struct ibv_context *context)
{
	used.objects--;
	return 0;
}

static struct ibv_device **fake_get_device_list(int *count)
{
	struct ibv_device **list = fake_new(2 * sizeof(struct ibv_device *));

	list[0] = nic.unlisted ? NULL : &nic.device;
	return list;
}

static int fake_query_device(struct ibv_context *context, struct ibv_device_attr *limits)
{
	*limits = nic.limits;
	return 0;
}

static int fake_query_port(struct ibv_context *context, uint8_t number,
			   struct _compat_ibv_port_attr *result)
{
	struct ibv_port_attr *port = (struct ibv_port_attr *)result;

	*port = nic.port;
	port->lid = FAKE_LID;
	if (number != nic.working_port)
		port->state = IBV_PORT_DOWN;
	return 0;
}

static int fake_query_gid(struct ibv_context *context, uint32_t port, uint32_t index,
			  struct ibv_gid_entry *entry, uint32_t flags, size_t size)
{
	*entry = nic.gids[index];
	return memcmp(&entry->gid, &(union ibv_gid){}, sizeof(entry->gid)) ? 0 : ENODATA;
}

static int fake_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey)
{
	*pkey = htobe16(nic.pkeys[index]);
	return 0;
}

static const char *fake_status_text(enum ibv_wc_status status)
{
	return status == IBV_WC_RETRY_EXC_ERR ? "transport retry counter exceeded" : "access error";
}

static void fake_free_device_list(struct ibv_device **list)
{
	fake_delete(list);
}

static int fake_dealloc_pd(struct ibv_pd *pd)
{
	return fake_delete(pd);
}

static int fake_destroy_cq(struct ibv_cq *cq)
{
	return fake_delete(cq);
}

/* These three replace the library's. */
struct pp_verbs_functions pp_verbs = {
	._ibv_query_gid_ex = fake_query_gid,
	.ibv_alloc_pd = fake_alloc_pd,
	.ibv_close_device = fake_close_device,
	.ibv_create_cq = fake_create_cq,
	.ibv_create_qp = fake_create_qp,
	.ibv_dealloc_pd = fake_dealloc_pd,
	.ibv_dereg_mr = fake_dereg_mr,
	.ibv_destroy_cq = fake_destroy_cq,
	.ibv_destroy_qp = fake_destroy_qp,
	.ibv_free_device_list = fake_free_device_list,
	.ibv_get_device_list = fake_get_device_list,
	.ibv_modify_qp = fake_modify_qp,
	.ibv_open_device = fake_open_device,
	.ibv_query_device = fake_query_device,
	.ibv_query_pkey = fake_query_pkey,
	.ibv_query_port = fake_query_port,
	.ibv_reg_dmabuf_mr = fake_reg_dmabuf_mr,
	.ibv_reg_mr = fake_reg_mr,
	.ibv_wc_status_str = fake_status_text,
};

int pp_verbs_load(void)
{
	return 0;
}

int pp_rdma_need_node(const char *name)
{
	return 0;
}

static int fake_account_attach(struct peerprobe_import *import, const struct pp_binding *binding)
{
	import->witness_state = fake_dmabuf_for(binding->fd);
	return 0;
}

static enum pp_placement fake_account(const struct peerprobe_import *import, uint64_t offset,
				      uint64_t length)
{
	return fake_place(import->witness_state, 0) == PEERPROBE_PLACE_RAM ? PP_PLACEMENT_SYSTEM :
									     PP_PLACEMENT_VRAM;
}

static int fake_account_look(struct peerprobe_import *import)
{
	import->generation = fake_account(import, 0, 0);
	return 0;
}

/* The whole buffer in one segment, wherever it lies now. */
static int fake_table_look(struct peerprobe_import *import)
{
	struct pp_table *table = &import->table;

	pp_import_forget_table(import);
	*table = (struct pp_table){ .size = import->size, .segment_count = 1, .run_count = 1 };
	table->segments = calloc(1, sizeof(*table->segments));
	table->runs = calloc(1, sizeof(*table->runs));
	table->segments->length = import->size;
	table->runs->length = import->size;
	table->runs->place = fake_place(import->witness_state, 0);
	return fake_account_look(import);
}

static const struct pp_witness fake_table = { "table", true, .attach = fake_account_attach,
					      .look = fake_table_look, .placement = fake_account };

static const struct pp_witness fake_accounting = { "accounting", .attach = fake_account_attach,
						   .look = fake_account_look,
						   .placement = fake_account };

#endif
