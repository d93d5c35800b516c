// SPDX-License-Identifier: MIT
/* The module attaches for the peer's PCI function, and shows the exporter's segment table. */
#include <stdlib.h>

#include "module.h"
#include "session.h"

static int list(struct peerprobe_import *import, unsigned long number, void *entries, size_t count,
		size_t entry_size)
{
	struct peerprobe_ioc_list request = {
		.size = sizeof(request),
		.id = import->attachment,
		.generation = import->generation,
	};
	int err = entries ? 0 : -ENOMEM;

	for (; !err && request.first < count; request.first += request.out_count) {
		request.entries = (uintptr_t)entries + request.first * entry_size;
		request.capacity = count - request.first;
		err = pp_module_call(import->peer->session, number, &request);
	}
	return err;
}

static int load_table(struct peerprobe_import *import, const struct peerprobe_ioc_map *map)
{
	struct pp_table *table = &import->table;
	int err;

	pp_import_forget_table(import);
	import->generation = map->out_generation;
	table->size = import->size;
	table->segment_count = map->out_segments;
	table->run_count = map->out_runs;
	table->segments = calloc(table->segment_count + 1, sizeof(*table->segments));
	table->runs = calloc(table->run_count + 1, sizeof(*table->runs));

	err = list(import, PEERPROBE_LIST_SEGMENTS, table->segments, table->segment_count,
		   sizeof(*table->segments));
	if (!err)
		err = list(import, PEERPROBE_LIST_RUNS, table->runs, table->run_count,
			   sizeof(*table->runs));
	if (err)
		pp_import_forget_table(import);
	return err;
}

static int look(struct peerprobe_import *import)
{
	struct peerprobe_ioc_map map = { .size = sizeof(map), .id = import->attachment };
	int err = pp_module_call(import->peer->session, PEERPROBE_MAP, &map);

	import->failed_stage = map.out_stage;
	if (!err && map.out_generation != import->generation)
		err = load_table(import, &map);
	return err;
}

static enum pp_placement placement(const struct peerprobe_import *import, uint64_t offset,
				   uint64_t length)
{
	return pp_table_placement(&import->table, offset, length);
}

const struct pp_witness pp_table_witness = {
	.name = "table",
	.has_table = true,
	.open = pp_session_open,
	.close = pp_session_close,
	.attach = pp_session_attach,
	.look = look,
	.placement = placement,
	.detach = pp_session_detach,
};
