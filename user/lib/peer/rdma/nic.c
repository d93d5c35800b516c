// SPDX-License-Identifier: MIT
/* Each way in which a NIC cannot be a mover is found here, so that no case is blamed for it. */
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "address.h"
#include "base/wording.h"
#include "nic.h"
#include "node.h"
#include "peer/peer.h"

#define TRIAL_BYTES 64
#define TRIAL_PATIENCE_NS (UINT64_C(3) * PP_NS_PER_SECOND)
#define PATIENCE_NS (PEERPROBE_DEFAULT_TIMEOUT_MS * UINT64_C(1000000))
#define ANOTHER "choose another --peer"

#define refuse(...) pp_fail(-EOPNOTSUPP, __VA_ARGS__)

/* The queues and the staging area are locked memory. A dma-buf is not. */
static int explain_failure(const struct pp_nic *nic, const char *action, int err)
{
	struct rlimit limit = { RLIM_INFINITY };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if ((err == -ENOMEM || err == -EPERM) && limit.rlim_cur != RLIM_INFINITY)
		return refuse("%s cannot %s within the memlock limit of %s; %s", nic->name, action,
			      pp_size_text(limit.rlim_cur).text,
			      limit.rlim_cur < 8 * MIB ? "raise 'ulimit -l' to 8192 or more" :
							 "raise 'ulimit -l'");
	return refuse("%s cannot %s (%s); see 'sudo dmesg', or " ANOTHER, nic->name, action,
		      pp_strerror(err));
}

static int open_context(struct pp_nic *nic)
{
	struct ibv_device **list = pp_verbs.ibv_get_device_list(NULL), **device = list;
	int err = 0;

	while (device && *device && strcmp((*device)->name, nic->name) != 0)
		device++;
	if (!device || !*device)
		err = refuse("libibverbs has no provider for %s; %s", nic->name,
			     "install rdma-core's providers, which Debian calls ibverbs-providers");
	else if ((*device)->transport_type == IBV_TRANSPORT_IWARP)
		err = refuse("%s runs iWARP, whose RC queue pairs only rdma_cm can connect; %s",
			     nic->name, "switch the NIC to RoCE, or " ANOTHER);
	else if ((*device)->transport_type != IBV_TRANSPORT_IB)
		err = refuse("the transport of %s has no RC queue pairs; " ANOTHER, nic->name);
	else
		nic->context = pp_verbs.ibv_open_device(*device);
	if (!err && !nic->context)
		err = explain_failure(nic, "be opened", -errno);
	if (list)
		pp_verbs.ibv_free_device_list(list);
	return err;
}

static int open_domain(struct pp_nic *nic)
{
	struct ibv_device_attr *device = &nic->device;
	int err = -pp_verbs.ibv_query_device(nic->context, device);

	nic->loop.domain = err ? NULL : pp_verbs.ibv_alloc_pd(nic->context);
	if (!nic->loop.domain)
		return explain_failure(nic, "be set up", err ?: -errno);
	nic->loop.depth = pp_max(pp_min(device->max_qp_wr, PP_RDMA_DEPTH), 1);
	nic->loop.reads = pp_max(pp_min(pp_min(device->max_qp_rd_atom, device->max_qp_init_rd_atom),
					nic->loop.depth),
				 1);
	return 0;
}

static bool has_paging(struct ibv_context *context)
{
	struct verbs_context *extended = verbs_get_ctx_op(context, query_device_ex);
	struct ibv_device_attr_ex device = {};

	return !extended || extended->query_device_ex(context, NULL, &device, sizeof(device)) ||
	       device.odp_caps.general_caps & IBV_ODP_SUPPORT;
}

/* With a real fd, no support and no route to VRAM would give the same errno. */
static int need_dmabuf_support(const struct pp_nic *nic, const char *driver)
{
	struct ibv_mr *region = pp_verbs.ibv_reg_dmabuf_mr(nic->loop.domain, 0, PP_PAGE, 0, -1,
							   IBV_ACCESS_LOCAL_WRITE);
	bool supported = !region && errno == EBADF;

	if (region)
		pp_verbs.ibv_dereg_mr(region);
	/* mlx5 looks at the fd first, and only then at whether the NIC can page. */
	if (!strcmp(driver, "mlx5_core") && (!supported || !has_paging(nic->context)))
		return refuse(
			"%s takes no dma-bufs, since it lacks on-demand paging; %s", nic->name,
			"boot a kernel with CONFIG_INFINIBAND_ON_DEMAND_PAGING, and update the firmware");
	if (!supported)
		return refuse("the driver of %s takes no dma-bufs; %s", nic->name,
			      "update the kernel and rdma-core, or " ANOTHER);
	return 0;
}

static bool query_port(const struct pp_nic *nic, uint8_t number, struct ibv_port_attr *port)
{
	*port = (struct ibv_port_attr){};
	return !pp_verbs.ibv_query_port(nic->context, number, (void *)port) &&
	       port->state == IBV_PORT_ACTIVE;
}

bool pp_nic_is_up(const struct pp_nic *nic)
{
	struct ibv_port_attr port;

	return query_port(nic, nic->loop.address.port_num, &port);
}

/* A write and a read within ordinary memory. If this fails, no GPU is to blame. */
static int try_loop(struct pp_nic *nic)
{
	uint8_t *first = nic->staging->addr, *second = first + PP_PAGE, *third = second + PP_PAGE;
	uint32_t local = nic->staging->lkey, remote = nic->staging->rkey;
	struct pp_loop_request requests[] = {
		{ IBV_WR_RDMA_WRITE,
		  { (uintptr_t)first, TRIAL_BYTES, local },
		  (uintptr_t)second,
		  remote },
		{ IBV_WR_RDMA_READ,
		  { (uintptr_t)third, TRIAL_BYTES, local },
		  (uintptr_t)second,
		  remote },
	};
	struct ibv_wc failure;
	int err;

	memset(first, 0xa5, TRIAL_BYTES);
	nic->loop.patience_ns = TRIAL_PATIENCE_NS;
	err = pp_loop_run(&nic->loop, requests, ARRAY_SIZE(requests), &failure);
	nic->loop.patience_ns = PATIENCE_NS;
	if (err == -ENOMEM || err == -EPERM)
		return explain_failure(nic, "make its queues", err);
	if (err == -EOPNOTSUPP)
		return refuse("%s has no RC queue pairs; " ANOTHER, nic->name);
	if (!err && !memcmp(first, third, TRIAL_BYTES))
		return 0;
	pp_loop_disconnect(&nic->loop);
	return refuse("%s cannot move even host memory to itself (%s); %s", nic->name,
		      failure.status ? pp_verbs.ibv_wc_status_str(failure.status) :
		      err	     ? strerror(-err) :
				       "other bytes came back",
		      "see that 'lo' is up, and that ibv_rc_pingpong works on this port");
}

static int try_port(struct pp_nic *nic, uint8_t number)
{
	struct ibv_ah_attr addresses[PP_MAX_ADDRESSES];
	size_t count = pp_port_addresses(nic->context, number, &nic->port, addresses);
	int err = refuse("port %u of %s has no GID; give its network interface an IP address",
			 number, nic->name);

	nic->loop.pkey_index = pp_port_pkey_index(nic->context, number, &nic->port);
	/* irdma's active MTU leaves no room for headers, so on Ethernet stay one step below. */
	nic->loop.mtu = nic->port.active_mtu;
	if (nic->port.link_layer == IBV_LINK_LAYER_ETHERNET && nic->loop.mtu > IBV_MTU_1024)
		nic->loop.mtu--;
	for (size_t i = 0; err && i < count; i++) {
		nic->loop.address = addresses[i];
		err = try_loop(nic);
	}
	return err;
}

static int find_port(struct pp_nic *nic)
{
	int err = 1;

	for (int number = 1; err && number <= nic->device.phys_port_cnt; number++)
		if (query_port(nic, number, &nic->port))
			err = try_port(nic, number);
	if (err <= 0)
		return err;
	if (nic->port.state == IBV_PORT_INIT)
		return refuse(
			"the port of %s is not active, since no subnet manager has set it up; %s",
			nic->name, "start opensm on some host of the fabric");
	return refuse("the port of %s is down; connect its cable%s", nic->name,
		      nic->port.link_layer == IBV_LINK_LAYER_ETHERNET ?
			      ", and bring its interface up with 'ip link set'" :
			      "");
}

int pp_nic_open(struct pp_nic *nic, const char *driver)
{
	int err = pp_rdma_need_node(nic->name) ?: pp_verbs_load();

	err = err ?: open_context(nic);
	err = err ?: open_domain(nic);
	err = err ?: need_dmabuf_support(nic, driver);
	/* As much as any user of the mover needs, so that a low memlock limit shows now. */
	err = err ?: pp_nic_stage(nic, PP_LANE_SIZE);
	err = err ?: find_port(nic);
	pp_nic_unstage(nic);
	return err;
}

void pp_nic_close(struct pp_nic *nic)
{
	pp_loop_disconnect(&nic->loop);
	pp_nic_unstage(nic);
	if (nic->loop.domain)
		pp_verbs.ibv_dealloc_pd(nic->loop.domain);
	if (nic->context)
		pp_verbs.ibv_close_device(nic->context);
}

int pp_nic_stage(struct pp_nic *nic, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int err;

	if (memory == MAP_FAILED)
		return pp_no_memory();
	/* A child would otherwise be given a copy of every pinned page. */
	madvise(memory, size, MADV_DONTFORK);
	nic->staging = pp_verbs.ibv_reg_mr(nic->loop.domain, memory, size, PP_RDMA_ACCESS);
	if (nic->staging)
		return 0;
	err = -errno;
	munmap(memory, size);
	return explain_failure(nic, "register a staging area", err);
}

void pp_nic_unstage(struct pp_nic *nic)
{
	struct ibv_mr staging;

	if (!nic->staging)
		return;
	staging = *nic->staging;
	pp_verbs.ibv_dereg_mr(nic->staging);
	munmap(staging.addr, staging.length);
	nic->staging = NULL;
}
