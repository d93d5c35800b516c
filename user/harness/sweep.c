// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "base/pci.h"
#include "exchange.h"
#include "exporters/exporter.h"
#include "judge/audit.h"
#include "sweep.h"
#include "trouble.h"

#define USUAL_PIECE (256 * MIB)
#define SMALLEST_PIECE (2 * MIB)
/* The runtime keeps an fd for each piece, and the usual limit is 1024. */
#define MAX_PIECES 512
/* The GPU writes twice, the peer reads and writes, and the GPU reads. */
#define PASSES 5

struct piece {
	struct pp_rig rig;
	struct pp_result write; /* which is judged in the last pass */
};

struct sweep {
	const struct pp_matrix *matrix;
	struct pp_result common;
	struct piece *pieces;
	size_t count;
	struct pp_work work;
	bool met_vram;
};

/* The runtime reports less than the card has, and cannot say how much is free. */
static struct pp_xe_vram vram_of(const struct pp_gpu_info *gpu)
{
	struct pp_xe_vram vram = {};

	if (gpu->integrated)
		return vram;
	if (pp_xe_vram(gpu->address.text, &vram) || vram.size < gpu->vram_size)
		return (struct pp_xe_vram){ gpu->vram_size, gpu->vram_size };
	return vram;
}

uint64_t pp_sweep_whole(const struct pp_gpu_info *gpu)
{
	return vram_of(gpu).size;
}

/* xe would rather evict other programs' memory than refuse, so that cannot be the limit. */
uint64_t pp_sweep_budget(const struct pp_gpu_info *gpu, uint64_t spared)
{
	struct pp_xe_vram vram = vram_of(gpu);

	/* For page tables and command buffers. */
	spared += pp_max(vram.size / 64, 16 * MIB);
	return (vram.room - pp_min(vram.room, spared)) / SMALLEST_PIECE * SMALLEST_PIECE;
}

uint64_t pp_sweep_piece(uint64_t budget)
{
	return pp_max(USUAL_PIECE, pp_round_up(budget / (MAX_PIECES / 2), USUAL_PIECE));
}

static struct pp_result describe(const struct sweep *sweep, size_t index, uint64_t size,
				 const char *direction)
{
	struct pp_result result = sweep->common;

	snprintf(result.name, sizeof(result.name), PP_SWEEP "/%zu/%s", index, direction);
	result.direction = direction;
	result.size = size;
	result.length = size;
	result.pointer = sweep->pieces[index].rig.target.pointer;
	result.work = sweep->work;
	return result;
}

/* As in any case, the GPU writes again after the export, which may change how it does that. */
static bool write_piece(struct pp_rig *rig, struct pp_result *read)
{
	struct pp_finding ignored;

	/* The peer's pass exports it again, and reports a failure. */
	pp_rig_next_part(rig, &ignored);
	pp_rig_close_part(rig);
	return pp_rig_write(&rig->target, pp_data_key(read->seed.value, read->name), 0,
			    &read->finding);
}

/* False to stop the run. A refusal is a result only if it is a fault, or leaves nothing to test. */
static bool take_pieces(struct sweep *sweep, const struct pp_source *source, uint64_t budget,
			uint64_t size)
{
	const struct pp_matrix *matrix = sweep->matrix;
	uint64_t key = pp_data_key(matrix->plan->seed, PP_SWEEP);

	while (budget && sweep->count < MAX_PIECES) {
		struct pp_rig *rig = &sweep->pieces[sweep->count].rig;
		struct pp_result read = describe(sweep, sweep->count, pp_min(size, budget), "read");

		if (!pp_begin_case(&matrix->sink, &read))
			return false;
		if (pp_rig_init_bare(rig, matrix->workspace, source, read.size, key + sweep->count,
				     &read.finding) &&
		    write_piece(rig, &read)) {
			sweep->count++;
			sweep->work.done += 2 * read.size;
			budget -= read.size;
			continue;
		}
		pp_blame_limits(&read);
		pp_rig_fini(rig);
		if (read.finding.kind != PP_RESOURCE_EXHAUSTED || read.ends_run ||
		    (read.size <= SMALLEST_PIECE && !sweep->count))
			return pp_matrix_record(matrix, &read);
		if (read.size <= SMALLEST_PIECE)
			break;
		size = pp_round_up(read.size / 2, SMALLEST_PIECE);
	}
	return true;
}

static void place_in_vram(const struct peerprobe_import *import, struct pp_result *result)
{
	const struct pp_finding *finding = &result->finding;

	for (unsigned int i = 0; finding->offset.known && i < finding->patches.count; i++) {
		uint64_t offset = finding->offset.value + finding->patches.items[i].start;
		const struct peerprobe_run *run = pp_table_find(&import->table, offset);

		if (run && run->place == PEERPROBE_PLACE_VRAM)
			result->vram_offsets[i] =
				pp_known(run->physical + (offset - run->offset) -
					 pp_pci_bar_start(pp_pci_run_owner(run).text, run->bar));
	}
}

static bool export_piece(struct pp_rig *rig, struct pp_result *read)
{
	if (!pp_rig_next_part(rig, &read->finding))
		return false;
	read->dmabuf_size = pp_known(rig->location.dmabuf_size);
	read->true_offset = pp_known(rig->location.offset);
	return rig->part_end == read->size ||
	       pp_found_skip(&read->finding, PP_KIND_NONE, "name one tile, as in '--device gpu0.0'",
			     "a sweep takes one tile at a time, and this memory spans several");
}

/* Another program may have taken the room since. Only xe can say that it has not. */
static bool vram_is_full(const struct sweep *sweep, uint64_t size)
{
	int err = pp_xe_check_room(sweep->matrix->route->gpu->address.text, size);

	return err == -ENOMEM || (err && sweep->met_vram);
}

static bool exchange_piece(struct sweep *sweep, size_t index)
{
	const struct pp_matrix *matrix = sweep->matrix;
	struct piece *piece = &sweep->pieces[index];
	struct pp_result read = describe(sweep, index, piece->rig.target.size, "read");
	struct peerprobe_import import = {};
	bool go_on;

	if (!pp_begin_case(&matrix->sink, &read))
		return false;
	piece->write = describe(sweep, index, read.size, "write");
	piece->write.work.done += read.size;
	if (export_piece(&piece->rig, &read) &&
	    pp_matrix_import(matrix, &piece->rig, &import, &read))
		pp_exchange_unverified(&piece->rig, &import, matrix->route, &read, &piece->write,
				       &matrix->sink);
	else
		pp_skip_write(&read, &piece->write);
	piece->write.dmabuf_size = read.dmabuf_size;
	sweep->work.done += 2 * read.size;

	if (read.finding.kind == PP_SYSTEM_MEMORY_FALLBACK && vram_is_full(sweep, read.size)) {
		pp_found_skip(&read.finding, PP_RESOURCE_EXHAUSTED, "stop other work on the GPU",
			      "this piece went to system memory, since VRAM was full");
		pp_skip_write(&read, &piece->write);
	}
	sweep->met_vram |= read.placement == PP_PLACEMENT_VRAM;
	place_in_vram(&import, &read);
	go_on = pp_matrix_record(matrix, &read);
	pp_import_fini(&import);
	pp_rig_close_part(&piece->rig);
	return go_on;
}

static bool verify_piece(struct sweep *sweep, struct piece *piece)
{
	const struct pp_matrix *matrix = sweep->matrix;
	struct pp_result *write = &piece->write, again = *write;
	uint64_t start_ns = write->start_ns;
	struct peerprobe_import import = {};
	struct pp_optional position = {};

	write->work = sweep->work;
	sweep->work.done += write->size;
	if (write->finding.verdict != PP_PASS)
		return pp_matrix_record(matrix, write);
	if (!pp_begin_case(&matrix->sink, write))
		return false;
	pp_rig_verify_write(&piece->rig, 0, write->size, &position, &write->finding);
	pp_end_case(write);
	write->duration_ns += again.duration_ns;
	write->start_ns = start_ns;

	if (position.known) {
		/* Only for its table, without which the place is still known in the dma-buf. */
		if (export_piece(&piece->rig, &again))
			pp_matrix_import(matrix, &piece->rig, &import, &again);
		pp_table_mark(&import.table, write->true_offset.value + position.value,
			      &write->finding);
		place_in_vram(&import, write);
		pp_import_fini(&import);
	}
	return pp_matrix_record(matrix, write);
}

static bool record_no_room(const struct sweep *sweep, const char *reason)
{
	struct pp_result result = sweep->common;

	snprintf(result.name, sizeof(result.name), PP_SWEEP);
	pp_found_skip(&result.finding, PP_RESOURCE_EXHAUSTED,
		      "name a GPU that has free VRAM, with --device", "%s", reason);
	return pp_matrix_record(sweep->matrix, &result);
}

bool pp_sweep_run(const struct pp_matrix *matrix, const struct pp_source *source, uint64_t budget,
		  uint64_t piece_size)
{
	struct peerprobe_peer *peer = matrix->route->peer;
	struct sweep sweep = { matrix, pp_describe_source(matrix, source),
			       .work.total = PASSES * budget };
	bool go_on;

	sweep.common.way = *pp_plan_way(matrix->plan, peer, 0);
	sweep.common.attach = pp_peer_attach_mode(peer, sweep.common.way.attach);
	if (!budget)
		return record_no_room(&sweep, "there is no free VRAM to sweep");
	sweep.pieces = calloc(MAX_PIECES, sizeof(*sweep.pieces));
	if (!sweep.pieces)
		return record_no_room(&sweep, "there is no memory left to keep track of a sweep");

	go_on = take_pieces(&sweep, source, budget, piece_size);
	sweep.work.total = sweep.work.done / 2 * PASSES;
	for (size_t i = 0; go_on && i < sweep.count; i++)
		go_on = exchange_piece(&sweep, i);
	for (size_t i = 0; go_on && i < sweep.count; i++)
		go_on = verify_piece(&sweep, &sweep.pieces[i]);
	while (sweep.count)
		pp_rig_fini(&sweep.pieces[--sweep.count].rig);
	free(sweep.pieces);
	return go_on;
}
