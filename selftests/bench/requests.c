// SPDX-License-Identifier: GPL-2.0
/*
 * What the tracer adds to a work request, on a NIC that does nothing. A watched context takes turns
 * with one that is not. Prints NAME OURS BASELINE: the nanoseconds added, and a microsecond.
 */
#include <stdio.h>
#include <stdlib.h>

#include <infiniband/verbs.h>

#include "trace/preload/events.h"
#include "trace/preload/pending.h"
#include "trace/preload/site.h"

#define KEYS 4096
#define REQUESTS 200000
#define ROUNDS 21
#define BASE UINT64_C(0xff00000000000000)
#define POOL (BASE + GIB)
#define STRIDE (64 * KIB)

struct nic {
	struct ibv_device device;
	struct ibv_context context;
	struct ibv_qp_ex qp;
};

static struct ibv_sge ranges[KEYS];

static int take(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
	return 0;
}

static void step(struct ibv_qp_ex *qp)
{
}

static void set_range(struct ibv_qp_ex *qp, uint32_t key, uint64_t iova, uint32_t length)
{
}

static int complete(struct ibv_qp_ex *qp)
{
	return 0;
}

static void open_nic(struct nic *nic)
{
	nic->context = (struct ibv_context){ &nic->device, { .post_send = take } };
	nic->qp = (struct ibv_qp_ex){ { &nic->context },
				      .wr_send = step,
				      .wr_set_sge = set_range,
				      .wr_start = step,
				      .wr_complete = complete };
}

static void *allocate(uint64_t address)
{
	events_handle(NULL, &(struct pp_event){ PP_ALLOCATED, "", .memory = PEERPROBE_MEMORY_DEVICE,
						.pointer = (void *)address, .size = STRIDE });
	return (void *)address;
}

static uint32_t key_for(struct nic *nic, void *memory, size_t length)
{
	return ibv_reg_mr_iova2(&(struct ibv_pd){ &nic->context }, memory, length,
				(uintptr_t)memory, 0)
		->lkey;
}

static void register_each(struct nic *nic)
{
	for (uint64_t i = 0; i < KEYS; i++)
		ranges[i] = (struct ibv_sge){ BASE + i * STRIDE, PP_PAGE,
					      key_for(nic, allocate(BASE + i * STRIDE), STRIDE) };
}

/* One key, for allocations that are made after it. */
static void register_pool(struct nic *nic)
{
	uint32_t key = key_for(nic, allocate(POOL), (KEYS + 1) * STRIDE);

	for (uint64_t i = 0; i < KEYS; i++)
		ranges[i] = (struct ibv_sge){ (uintptr_t)allocate(POOL + (i + 1) * STRIDE), PP_PAGE,
					      key };
}

static void post(struct ibv_qp_ex *qp, struct ibv_sge *range)
{
	struct ibv_send_wr request = { .sg_list = range, .num_sge = 1, .opcode = IBV_WR_SEND },
			   *refused;

	ibv_post_send(&qp->qp_base, &request, &refused);
}

static void build(struct ibv_qp_ex *qp, struct ibv_sge *range)
{
	ibv_wr_start(qp);
	ibv_wr_send(qp);
	ibv_wr_set_sge(qp, range->lkey, range->addr, range->length);
	ibv_wr_complete(qp);
}

static double time_one(struct nic *nic, typeof(post) *send, unsigned int keys)
{
	uint64_t start = pp_now_ns();
	unsigned int seed = 1;

	for (int i = 0; i < REQUESTS; i++)
		send(&nic->qp, &ranges[rand_r(&seed) % keys]);
	return (double)(pp_now_ns() - start) / REQUESTS;
}

static void compare(const char *name, struct nic *nics, typeof(post) *send, unsigned int keys)
{
	for (int round = 0; round < ROUNDS; round++) {
		double plain = time_one(&nics[0], send, keys);

		printf("%s %.1f 1000\n", name, time_one(&nics[1], send, keys) - plain);
	}
}

int main(void)
{
	static struct pp_trace_log log;
	static struct nic nics[2];
	uint64_t judged = 0;

	trace_log = &log;
	open_nic(&nics[0]);
	open_nic(&nics[1]);
	register_each(&nics[1]);
	ibv_qp_to_qp_ex(&nics[1].qp.qp_base);
	compare("post_vs_1us", nics, post, 1);
	compare("built_vs_1us", nics, build, 1);

	/* As many GPU writes are pending as are ever kept, beside the bytes that are sent. */
	for (uint64_t i = 0; i < PP_MAX_WRITES; i++)
		pending_submit((struct pp_witness){ PP_WITNESS_LIST, nics },
			       (struct pp_gpu_command){ BASE + i * STRIDE + PP_PAGE, PP_PAGE });
	compare("post_keys_vs_1us", nics, post, KEYS);
	register_pool(&nics[1]);
	compare("post_pool_vs_1us", nics, post, KEYS);

	/* A tracer that saw nothing would cost nothing. */
	for (size_t i = 0; i < PP_TRACE_STRIPES; i++)
		judged += log.transfers[i].count;
	return judged != 4UL * ROUNDS * REQUESTS || log.counters[PP_COUNT_FINDINGS] ||
	       !pending_any();
}
