// SPDX-License-Identifier: GPL-2.0
/* Sends that do not wait for the GPU's write. A held-back event stands for slow work. */
#include <dlfcn.h>

#include "wire.h"

static ze_event_pool_handle_t pool;
static ze_event_handle_t slow, done;
static char *memory, *source;
static struct ibv_mr *region;

static ze_event_handle_t create_event(uint32_t index)
{
	ze_event_desc_t desc = { .index = index,
				 .signal = ZE_EVENT_SCOPE_FLAG_HOST,
				 .wait = ZE_EVENT_SCOPE_FLAG_HOST };
	ze_event_handle_t event;

	MUST(zeEventCreate(pool, &desc, &event));
	return event;
}

/* The scenarios use the same events, as programs do. */
static void prepare(void)
{
	ze_event_pool_desc_t desc = { .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 2 };

	if (!pool) {
		MUST(zeEventPoolCreate(context, &desc, 1, &device, &pool));
		slow = create_event(0);
		done = create_event(1);
		source = allocate(PAGE, true);
		memory = allocate(2 * PAGE, true);
		region = enrol(memory, 2 * PAGE);
	}
	MUST(zeEventHostReset(slow) || zeEventHostReset(done));
	transmit(region, memory);
}

static ze_command_queue_desc_t asynchronous(void)
{
	return (ze_command_queue_desc_t){ .ordinal = copy_group,
					  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS };
}

static ze_command_list_handle_t immediate_list(void)
{
	ze_command_queue_desc_t desc = asynchronous();
	static ze_command_list_handle_t list;

	prepare();
	MUST(!list && zeCommandListCreateImmediate(context, device, &desc, &list));
	return list;
}

static void copy_behind_slow_work(ze_command_list_handle_t list, ze_event_handle_t signal)
{
	MUST(zeCommandListAppendBarrier(list, NULL, 1, &slow));
	MUST(zeCommandListAppendMemoryCopy(list, memory, source, PAGE, signal, 0, NULL));
}

/* The second page is not being written, and may be sent at any time. */
static void send_early_if(bool faulty)
{
	transmit(region, memory + (faulty ? PAGE - 1 : PAGE));
	MUST(zeEventHostSignal(slow));
}

static void send_after(ze_result_t waited)
{
	MUST(waited);
	transmit(region, memory);
}

static void fill_not_awaited(bool faulty)
{
	ze_command_list_handle_t list = immediate_list();

	MUST(zeCommandListAppendMemoryFill(list, memory, "x", 1, PAGE, done, 1, &slow));
	send_early_if(faulty);
	send_after(zeEventHostSynchronize(done, UINT64_MAX));
}

static void copy_not_awaited(bool faulty)
{
	ze_command_list_handle_t list = immediate_list();

	copy_behind_slow_work(list, done);
	send_early_if(faulty);
	send_after(zeEventHostSynchronize(done, UINT64_MAX));
}

static void rows_not_awaited(bool faulty)
{
	ze_copy_region_t to = { PAGE - 64, .width = 64, .height = 1 },
			 from = { .width = 64, .height = 1 };
	ze_command_list_handle_t list = immediate_list();

	MUST(zeCommandListAppendMemoryCopyRegion(list, memory, &to, PAGE, 0, source, &from, PAGE, 0,
						 done, 1, &slow));
	send_early_if(faulty);
	send_after(zeEventHostSynchronize(done, UINT64_MAX));
}

/* The host could watch for the second copy, but the first has not even started. */
static void read_back_not_awaited(bool faulty)
{
	ze_command_list_handle_t list = immediate_list();
	void *word;

	MUST(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){}, 8, 0, &word));
	MUST(zeCommandListAppendWaitOnEvents(list, 1, &slow));
	MUST(zeCommandListAppendMemoryCopy(list, memory, source, PAGE, NULL, 0, NULL));
	MUST(zeCommandListAppendMemoryCopy(list, word, memory, 8, done, 0, NULL));
	send_early_if(faulty);
	send_after(zeEventHostSynchronize(done, UINT64_MAX));
}

static void barrier_not_awaited(bool faulty)
{
	ze_command_list_handle_t list = immediate_list();

	copy_behind_slow_work(list, NULL);
	MUST(zeCommandListAppendBarrier(list, done, 0, NULL));
	send_early_if(faulty);
	send_after(zeEventHostSynchronize(done, UINT64_MAX));
}

static void list_not_awaited(bool faulty)
{
	ze_result_t (*wait)(ze_command_list_handle_t list,
			    uint64_t timeout) = dlsym(RTLD_DEFAULT, "zeCommandListHostSynchronize");
	ze_command_list_handle_t list = immediate_list();

	copy_behind_slow_work(list, NULL);
	send_early_if(faulty);
	send_after(wait(list, UINT64_MAX));
}

/* To send what a closed list will write is right, until that is executed. */
static void execute(bool faulty, bool with_fence)
{
	ze_command_queue_desc_t desc = asynchronous();
	ze_command_queue_handle_t queue;
	ze_fence_handle_t fence = NULL;
	ze_command_list_handle_t list;

	prepare();
	MUST(zeCommandQueueCreate(context, device, &desc, &queue));
	MUST(with_fence && zeFenceCreate(queue, &(ze_fence_desc_t){}, &fence));
	MUST(zeCommandListCreate(context, device,
				 &(ze_command_list_desc_t){
					 .commandQueueGroupOrdinal = copy_group },
				 &list));
	copy_behind_slow_work(list, NULL);
	send_after(zeCommandListClose(list));
	MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
	send_early_if(faulty);
	send_after(fence ? zeFenceHostSynchronize(fence, UINT64_MAX) :
			   zeCommandQueueSynchronize(queue, UINT64_MAX));
	MUST(fence && zeFenceDestroy(fence));
	MUST(zeCommandListDestroy(list) || zeCommandQueueDestroy(queue));
}

static void fence_not_awaited(bool faulty)
{
	execute(faulty, true);
}

static void queue_not_awaited(bool faulty)
{
	execute(faulty, false);
}

/* Never a mistake: the event that is not signalled has been, and the GPU has reset it. */
static void event_reset_by_the_gpu(bool faulty)
{
	ze_command_list_handle_t list = immediate_list();

	MUST(zeCommandListAppendMemoryCopy(list, memory, source, PAGE, done, 0, NULL));
	MUST(zeCommandListAppendWaitOnEvents(copier, 1, &done));
	send_after(zeCommandListAppendEventReset(copier, done));
}

const struct scenario ordering_scenarios[] = {
	SCENARIO(fill_not_awaited),	  SCENARIO(copy_not_awaited),
	SCENARIO(rows_not_awaited),	  SCENARIO(read_back_not_awaited),
	SCENARIO(barrier_not_awaited),	  SCENARIO(list_not_awaited),
	SCENARIO(fence_not_awaited),	  SCENARIO(queue_not_awaited),
	SCENARIO(event_reset_by_the_gpu), {},
};
