// SPDX-License-Identifier: GPL-2.0
/* Work requests whose keys stand for other bytes than the program means. */
#include "wire.h"

/* What a cache has after the memory at an address was replaced. Only a faulty one keeps it. */
static struct ibv_mr *cached(char **memory, bool faulty)
{
	char *old = allocate(LARGE, true);
	struct ibv_mr *region = enrol(old, PAGE);

	transmit(region, old);
	release(old);
	*memory = allocate(LARGE, true);
	MUST(*memory != old);
	if (faulty)
		return region;
	deregister(region);
	return enrol(*memory, PAGE);
}

static void send_after_free(bool faulty)
{
	char *memory = allocate(PAGE, true);
	struct ibv_mr *region = enrol(memory, PAGE);

	transmit(region, memory);
	release(memory);
	if (faulty)
		transmit(region, memory);
	deregister(region);
}

static void receive_with_old_key(bool faulty)
{
	char *memory;
	struct ibv_mr *region = cached(&memory, faulty);
	struct ibv_sge range = { (uintptr_t)memory, 8, region->lkey };
	struct ibv_recv_wr request = { .sg_list = &range, .num_sge = 1 }, *refused;

	MUST(ibv_post_recv(wire()->sender, &request, &refused));
	deregister(region);
	release(memory);
}

static struct ibv_qp_ex *build_read(void)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(wire()->sender);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_read(qp, wire()->inbox->rkey, (uintptr_t)wire()->inbox->addr);
	return qp;
}

/* A request that is aborted never reaches the NIC. */
static void built_with_old_key(bool faulty)
{
	char *memory;
	struct ibv_mr *region = cached(&memory, faulty);
	struct ibv_qp_ex *qp = build_read();

	ibv_wr_set_sge(qp, region->lkey, 0, 8);
	ibv_wr_abort(qp);
	ibv_wr_set_sge(build_read(), region->lkey, (uintptr_t)memory, 8);
	MUST(ibv_wr_complete(qp));
	await_completion();
	deregister(region);
	release(memory);
}

static void write_to_old_rkey(bool faulty)
{
	char *memory;
	struct ibv_mr *region = cached(&memory, faulty);
	struct ibv_sge range = { (uintptr_t)wire()->inbox->addr, 8, wire()->inbox->lkey };
	struct ibv_send_wr request = write_to_inbox(&range, 1);

	request.wr.rdma.remote_addr = (uintptr_t)memory;
	request.wr.rdma.rkey = region->rkey;
	post(&request);
	deregister(region);
	release(memory);
}

static void map(void *address, ze_physical_mem_handle_t physical)
{
	MUST(zeVirtualMemMap(context, address, 2 * MIB, physical, 0,
			     ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
}

/* The key stays good while its physical object does, unless another takes the address. */
static void send_after_remap(bool faulty)
{
	ze_physical_mem_handle_t first = create_physical(2 * MIB),
				 second = create_physical(2 * MIB);
	struct ibv_mr *region;
	void *memory;

	MUST(zeVirtualMemReserve(context, NULL, 2 * MIB, &memory));
	map(memory, first);
	region = enrol(memory, 2 * MIB);
	MUST(zeVirtualMemUnmap(context, memory, 2 * MIB));
	transmit(region, memory);
	map(memory, faulty ? second : first);
	transmit(region, memory);
	deregister(region);
	MUST(zeVirtualMemUnmap(context, memory, 2 * MIB));
	MUST(zePhysicalMemDestroy(context, first) || zePhysicalMemDestroy(context, second));
}

/* One key for all of a pool serves each allocation that comes to lie there, while that lives. */
static void send_from_freed_part_of_pool(bool faulty)
{
	char *first = allocate(PAGE, false), *later;
	uint64_t offset = pool_offset(first);
	struct ibv_mr *region = enrol_at(first, 2 * MIB, 0, (uintptr_t)first - offset);

	later = allocate(PAGE, false);
	release(first);
	transmit(region, later);
	release(later);
	if (faulty)
		transmit(region, later);
	deregister(region);
}

static void last_range_passes_the_end(bool faulty)
{
	char *memory = allocate(2 * PAGE, true);
	struct ibv_mr *region = enrol(memory, PAGE);
	struct ibv_sge list[] = { { (uintptr_t)memory, 8, region->lkey },
				  { (uintptr_t)memory + PAGE - 8, 8 + faulty, region->lkey } };
	struct ibv_send_wr first = write_to_inbox(list, 1), second = write_to_inbox(list, 2);

	first.next = &second;
	first.send_flags = 0;
	post(&first);
	deregister(region);
	release(memory);
}

static void pointer_with_zero_based_key(bool faulty)
{
	char *memory = allocate(PAGE, true);
	struct ibv_mr *region = enrol_at(memory, PAGE, 0, 0);

	transmit(region, faulty ? memory : NULL);
	deregister(region);
	release(memory);
}

static void list_with_neighbours_key(bool faulty)
{
	void *memory[] = { allocate(PAGE, true), allocate(PAGE, true) };
	struct ibv_mr *regions[] = { enrol(memory[0], PAGE), enrol(memory[1], PAGE) };
	struct ibv_sge list[] = { { (uintptr_t)memory[0], 8, regions[0]->lkey },
				  { (uintptr_t)memory[1], 8, regions[!faulty]->lkey } };
	struct ibv_qp_ex *qp = build_read();

	ibv_wr_set_sge_list(qp, 2, list);
	MUST(ibv_wr_complete(qp));
	await_completion();
	for (int i = 0; i < 2; i++) {
		deregister(regions[i]);
		release(memory[i]);
	}
}

static void shared_receive_too_long(bool faulty)
{
	struct ibv_srq *queue = ibv_create_srq(domain,
					       &(struct ibv_srq_init_attr){ .attr = { 1, 1 } });
	struct ibv_sge range = { (uintptr_t)wire()->inbox->addr, PAGE + faulty,
				 wire()->inbox->lkey };
	struct ibv_recv_wr request = { .sg_list = &range, .num_sge = 1 }, *refused;

	MUST(!queue || ibv_post_srq_recv(queue, &request, &refused) || ibv_destroy_srq(queue));
}

/* Never a mistake: the NIC looks at the key of neither. */
static void inline_data_and_empty_range(bool faulty)
{
	uint64_t word = 0;
	struct ibv_sge range = { (uintptr_t)&word, sizeof(word), wire()->inbox->lkey };
	struct ibv_send_wr request = write_to_inbox(&range, 1);

	request.send_flags |= IBV_SEND_INLINE;
	post(&request);
	range.length = 0;
	request.send_flags = IBV_SEND_SIGNALED;
	post(&request);
}

const struct scenario key_scenarios[] = {
	SCENARIO(send_after_free),
	SCENARIO(receive_with_old_key),
	SCENARIO(built_with_old_key),
	SCENARIO(write_to_old_rkey),
	SCENARIO(send_after_remap),
	SCENARIO(send_from_freed_part_of_pool),
	SCENARIO(last_range_passes_the_end),
	SCENARIO(pointer_with_zero_based_key),
	SCENARIO(list_with_neighbours_key),
	SCENARIO(shared_receive_too_long),
	SCENARIO(inline_data_and_empty_range),
	{},
};
