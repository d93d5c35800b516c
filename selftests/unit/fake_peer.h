/* SPDX-License-Identifier: GPL-2.0 */
/* A mover that reaches the fake GPU, with the lab's faults, and two witnesses. */
#ifndef FAKE_PEER_H
#define FAKE_PEER_H

#include <stdio.h>

#include "fake_gpu.h"
#include "judge/route.h"
#include "peer/import.h"

#define FAKE_SEGMENT MIB
#define FAKE_OVERRUN 64

struct fake_binding {
	struct fake_dmabuf *dmabuf;
	bool pins;
};

static const char *fake_exporter = "drm";
static struct pp_limits fake_limits = { 1, MIB, PP_EVERY_ATTACH_MODE };

static struct fake_dmabuf *fake_dmabuf_of(const struct peerprobe_import *import)
{
	return ((struct fake_binding *)import->mover_state)->dmabuf;
}

static int fake_open(struct peerprobe_peer *peer)
{
	peer->limits = fake_limits;
	peer->max_segment = fault.kind == FAULT_SEGMENT_TOO_LONG ? FAKE_SEGMENT / 8 : FAKE_SEGMENT;
	return 0;
}

static int fake_stage(struct peerprobe_peer *peer, size_t size)
{
	peer->staging = calloc(1, size);
	return 0;
}

static void fake_close(struct peerprobe_peer *peer)
{
	free(peer->staging);
}

static int fake_bind(struct peerprobe_import *import, const struct pp_binding *wanted)
{
	struct fake_binding *binding = calloc(1, sizeof(*binding));
	int err;

	import->mover_state = binding;
	snprintf(import->exporter, sizeof(import->exporter), "%s", fake_exporter);
	binding->dmabuf = fake_dmabufs;
	while (binding->dmabuf->inode != pp_dmabuf_inode(wanted->fd))
		binding->dmabuf++;
	err = fake_attach(binding->dmabuf, wanted->attach);
	binding->pins = !err && wanted->attach != PEERPROBE_ATTACH_DYNAMIC;
	import->failed_stage = PEERPROBE_STAGE_ATTACH;
	return err;
}

static void fake_unbind(struct peerprobe_import *import)
{
	struct fake_binding *binding = import->mover_state;

	binding->dmabuf->pins -= binding->pins;
	free(binding);
}

static int fake_copy_in_page(struct peerprobe_import *import, bool write, uint64_t offset,
			     uint8_t *staged, size_t length)
{
	struct fake_dmabuf *dmabuf = fake_dmabuf_of(import);
	enum peerprobe_place place = fake_place(dmabuf, offset);
	uint8_t *memory = dmabuf->memory + fake_leads_to(dmabuf, offset);
	static unsigned int copies;

	if (offset >= fake_table_end(dmabuf) ||
	    (place != PEERPROBE_PLACE_RAM && place != PEERPROBE_PLACE_VRAM) ||
	    fake_strikes(dmabuf, write ? FAULT_PEER_WRITE_FAILED : FAULT_PEER_READ_FAILED,
			 offset)) {
		import->failed_stage = PEERPROBE_STAGE_COPY;
		import->failed_offset = offset;
		return -EIO;
	}
	if (write && fake_has(dmabuf, FAULT_WRITE_OVERRUN))
		length += -(offset + length) % FAKE_OVERRUN;
	if (!write && length == PP_PAGE && fake_has(dmabuf, FAULT_RARE_SHORT_COPY) &&
	    !(++copies % 5000))
		length -= FAKE_OVERRUN;
	memcpy(write ? memory : staged, write ? staged : memory, length);
	return 0;
}

static int fake_transfer(struct peerprobe_import *import, bool write,
			 const struct peerprobe_range *ranges, size_t count)
{
	const struct peerprobe_peer *peer = import->peer;
	int err = 0;

	if (fault.peer_error && !fault.good_transfers) {
		import->failed_stage = fault.peer_error == -ETIMEDOUT ? PEERPROBE_STAGE_COPY :
									PEERPROBE_STAGE_NONE;
		return fault.peer_error;
	}
	fault.good_transfers--;
	for (const struct peerprobe_range *range = ranges; range < ranges + count; range++) {
		if (range->length > peer->limits.largest_transfer)
			abort();
		if ((range->offset | range->length) % peer->limits.alignment) {
			import->failed_stage = PEERPROBE_STAGE_ALIGNMENT;
			return -EINVAL;
		}
		for (uint64_t done = 0, part; !err && done < range->length; done += part) {
			part = pp_min(range->length - done,
				      PP_PAGE - (range->offset + done) % PP_PAGE);
			err = fake_copy_in_page(import, write, range->offset + done,
						peer->staging + range->staging_offset + done, part);
		}
	}
	return err;
}

static int fake_flush(struct peerprobe_import *import, const struct peerprobe_range *written)
{
	return 0;
}

/* Like a mover in user space, it is not told of moves, and has no guard of its own. */
static struct pp_mover fake_mover = {
	.engine = PP_ENGINE_DMA,
	.open = fake_open,
	.stage = fake_stage,
	.close = fake_close,
	.bind = fake_bind,
	.transfer = fake_transfer,
	.flush = fake_flush,
	.unbind = fake_unbind,
};

static int fake_look(struct peerprobe_import *import)
{
	import->generation = 1 + fake_dmabuf_of(import)->announced_moves;
	return 0;
}

static enum pp_placement fake_placement(const struct peerprobe_import *import, uint64_t offset,
					uint64_t length)
{
	return fake_place(fake_dmabuf_of(import), offset) == PEERPROBE_PLACE_RAM ?
		       PP_PLACEMENT_SYSTEM :
		       PP_PLACEMENT_VRAM;
}

static void fake_add_to_table(struct pp_table *table, const struct fake_dmabuf *dmabuf,
			      uint64_t offset, uint64_t length)
{
	uint64_t address = (1 + dmabuf->moves) * GIB + fake_leads_to(dmabuf, offset);
	struct peerprobe_run *run = table->runs + table->run_count - !!table->run_count;

	if (offset % PP_PAGE || !(offset % FAKE_SEGMENT) ||
	    run->physical + run->length != address || run->place != fake_place(dmabuf, offset)) {
		run = &table->runs[table->run_count];
		*run = (struct peerprobe_run){ .offset = offset, .physical = address };
		run->place = fake_place(dmabuf, offset);
		run->segment = table->run_count++;
	}
	run->length += length;
	table->segments[run->segment] = (struct peerprobe_segment){
		.offset = run->offset,
		.dma_address = run->physical,
		.length = run->length,
	};
	table->segment_count = table->run_count;
}

static int fake_look_at_table(struct peerprobe_import *import)
{
	const struct fake_dmabuf *dmabuf = fake_dmabuf_of(import);
	struct pp_table *table = &import->table;

	if (import->generation == 1 + dmabuf->announced_moves)
		return 0;
	pp_import_forget_table(import);
	table->size = dmabuf->size;
	table->segments = calloc(dmabuf->size / PP_PAGE + 1, sizeof(*table->segments));
	table->runs = calloc(dmabuf->size / PP_PAGE + 1, sizeof(*table->runs));
	for (uint64_t at = 0; at < fake_table_end(dmabuf); at += PP_PAGE) {
		bool split = fake_strikes(dmabuf, FAULT_SEGMENT_UNALIGNED, at);

		fake_add_to_table(table, dmabuf, at, PP_PAGE - split);
		if (split)
			fake_add_to_table(table, dmabuf, at + PP_PAGE - 1, 1);
	}
	return fake_look(import);
}

static void fake_detach(struct peerprobe_import *import, struct pp_unmap_audit *audit)
{
	const struct fake_dmabuf *dmabuf = fake_dmabuf_of(import);
	bool leaks = fake_has(dmabuf, FAULT_MAPPING_LEAK) && fault.offset < dmabuf->size;

	if (audit)
		*audit = (struct pp_unmap_audit){ dmabuf->size / PP_PAGE, leaks, fault.offset };
}

enum fake_witness {
	WITH_TABLE,
	WITHOUT_TABLE,
	NO_WITNESS,
};

static struct pp_gpu_info fake_gpu_info = {
	.name = { "gpu0" },
	.kernel_driver = { "xe" },
	.device_id = 0xe20b,
};

/* A route that the kernel allows, from a new peer to a discrete GPU. */
static struct pp_route fake_route(enum fake_witness witness)
{
	static const struct pp_witness witnesses[] = {
		[WITH_TABLE] = { "table", true, .look = fake_look_at_table,
				 .placement = fake_placement, .detach = fake_detach },
		[WITHOUT_TABLE] = { "accounting", false, .look = fake_look,
				    .placement = fake_placement },
	};
	struct pp_route route = { &fake_gpu_info, NULL, 4, PP_LINUX(7, 2), false, ~0U, "fake0" };

	if (pp_peer_create(&(struct pp_candidate){ PP_PEER_CHANNEL, "fake0" }, &fake_mover,
			   witness == NO_WITNESS ? NULL : &witnesses[witness], &route.peer))
		abort();
	return route;
}

#endif
