// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dmabuf.h"
#include "import.h"
#include "module.h"

/* A buffer that moves this often in a row is not going to hold still. */
#define MAX_REMAPS 8

const char *const pp_attach_names[] = {
	[PEERPROBE_ATTACH_DYNAMIC] = "dynamic",
	[PEERPROBE_ATTACH_PINNED] = "pinned",
	[PEERPROBE_ATTACH_STATIC] = "static",
	NULL,
};

static const struct {
	enum peerprobe_stage stage;
	int err; /* 0 for any */
	const char *text;
} explanations[] = {
	{ PEERPROBE_STAGE_CONSENT, 0,
	  "it could migrate the buffer; allow that if it does no harm" },
	{ PEERPROBE_STAGE_ATTACH, 0, "the exporter refused at attach" },
	{ PEERPROBE_STAGE_PIN, 0, "the exporter refused at pin" },
	{ PEERPROBE_STAGE_MAP, 0, "the exporter refused at map" },
	{ PEERPROBE_STAGE_FENCE_WAIT, 0, "the fence wait timed out; the GPU is busy or hung" },
	{ PEERPROBE_STAGE_TABLE, -ENODATA, "the exporter's table ends before the range does" },
	{ PEERPROBE_STAGE_TABLE, 0, "the range lies outside RAM and the named GPU's VRAM" },
	{ PEERPROBE_STAGE_ALIGNMENT, 0, "the engine needs aligned offsets and lengths" },
	{ PEERPROBE_STAGE_COPY, -ETIMEDOUT, "the engine stopped; unbind its driver to reset it" },
	{ PEERPROBE_STAGE_COPY, 0, "the engine reported an error" },
	{ PEERPROBE_STAGE_NONE, -ENODEV, "the peer has gone, or the GPU's address is wrong" },
	{ PEERPROBE_STAGE_NONE, -ESTALE, "the buffer has moved, or was not read first; read it" },
	{ PEERPROBE_STAGE_NONE, -EROFS, "the dma-buf is read-only; export it with O_RDWR" },
	{ PEERPROBE_STAGE_NONE, -EBUSY, "an earlier copy hangs; unbind the engine to reset it" },
	{ PEERPROBE_STAGE_NONE, -ENOSPC, "the peer has too many imports; release some" },
};

static int explain(struct peerprobe_import *import, const char *action, uint32_t stage, int err)
{
	const char *text = "the module refused";

	for (size_t i = ARRAY_SIZE(explanations); i--;)
		if (explanations[i].stage == stage &&
		    (!explanations[i].err || explanations[i].err == err))
			text = explanations[i].text;
	import->failed_stage = stage;
	return pp_fail(err, "%s cannot %s the dma-buf (%s): %s", import->peer->id.name, action,
		       strerrorname_np(-err) ?: "?", text);
}

static void forget_table(struct peerprobe_import *import)
{
	free(import->table.segments);
	free(import->table.runs);
	import->table = (struct pp_table){ .size = import->table.size };
	import->generation = 0;
}

static int list(struct peerprobe_import *import, unsigned long number, void *entries, size_t count,
		size_t entry_size)
{
	struct peerprobe_ioc_list request = {
		.size = sizeof(request),
		.id = import->id,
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

	forget_table(import);
	import->generation = map->out_generation;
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
		forget_table(import);
	return err;
}

int pp_import_refresh(struct peerprobe_import *import)
{
	struct peerprobe_ioc_map map = { .size = sizeof(map), .id = import->id };
	int err = -ESTALE;

	for (int tries = 0; err == -ESTALE && tries < MAX_REMAPS; tries++) {
		err = pp_module_call(import->peer->session, PEERPROBE_MAP, &map);
		if (!err && map.out_generation != import->generation)
			err = load_table(import, &map);
	}
	return err ? explain(import, "map", map.out_stage, err) : 0;
}

int pp_import_init(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		   const char *gpu, enum peerprobe_attach attach, unsigned int flags)
{
	struct peerprobe_ioc_import request = {
		.size = sizeof(request),
		.flags = flags,
		.fd = fd,
		.attach = attach,
	};
	struct pp_text address = {};
	int err;

	*import = (struct peerprobe_import){ .peer = peer };
	err = gpu && *gpu ? pp_parse_pci_address(gpu, &address) : 0;
	err = err ?: pp_dmabuf_size(fd, &import->table.size);
	err = err ?: pp_peer_need_staging(peer);
	if (err)
		return err;

	snprintf(request.gpu, sizeof(request.gpu), "%s", address.text);
	err = pp_module_call(peer->session, PEERPROBE_IMPORT, &request);
	memcpy(import->exporter, request.out_exporter, sizeof(import->exporter));
	import->peer2peer = request.out_peer2peer;
	import->attach_ns = request.out_attach_ns;
	import->pin_ns = request.out_pin_ns;
	import->map_ns = request.out_map_ns;
	if (err)
		return explain(import, "import", request.out_stage, err);

	import->id = request.out_id;
	err = pp_import_refresh(import);
	if (err)
		pp_import_fini(import);
	return err;
}

static struct peerprobe_ioc_release release(struct peerprobe_import *import, uint32_t flags)
{
	struct peerprobe_ioc_release request = { sizeof(request), flags, import->id };

	if (import->id)
		pp_module_call(import->peer->session, PEERPROBE_RELEASE, &request);
	import->id = 0;
	return request;
}

struct peerprobe_ioc_release pp_import_release_and_audit(struct peerprobe_import *import)
{
	return release(import, PEERPROBE_RELEASE_AUDIT);
}

void pp_import_fini(struct peerprobe_import *import)
{
	release(import, 0);
	forget_table(import);
}

/* Both sides are equally aligned, which some engines need and all like. */
uint8_t *pp_import_window(const struct peerprobe_import *import, uint64_t offset)
{
	return import->peer->staging + PP_PAGE + offset % (PP_PAGE / 2);
}

struct peerprobe_range pp_import_range(const struct peerprobe_import *import, uint64_t offset,
				       size_t length)
{
	return (struct peerprobe_range){ offset,
					 pp_import_window(import, offset) - import->peer->staging,
					 length };
}

struct peerprobe_range pp_import_widen(const struct peerprobe_import *import,
				       struct peerprobe_range range)
{
	uint64_t alignment = import->peer->dma ? import->peer->alignment : 1;
	uint64_t before = range.offset % alignment;
	uint64_t after = -(range.offset + range.length) % alignment;

	return (struct peerprobe_range){ range.offset - before, range.staging_offset - before,
					 before + range.length + after };
}

int pp_import_transfer(struct peerprobe_import *import, bool write,
		       const struct peerprobe_range *ranges, size_t count)
{
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.flags = import->peer->dma ? 0 : PEERPROBE_TRANSFER_CPU,
		.id = import->id,
		.count = count,
		.ranges = (uintptr_t)ranges,
		.generation = write ? import->read_generation : import->generation,
	};
	int err = pp_module_call(import->peer->session, write ? PEERPROBE_WRITE : PEERPROBE_READ,
				 &request);

	if (err) {
		import->failed_offset = request.out_stage ? request.out_failed_offset :
							    ranges->offset;
		return explain(import, write ? "write" : "read", request.out_stage, err);
	}
	if (!write)
		import->read_generation = import->generation;
	return 0;
}

int pp_import_gather(struct peerprobe_import *import, const struct peerprobe_range *ranges,
		     size_t count)
{
	int err = pp_import_transfer(import, false, ranges, count);

	for (int tries = 0; err == -ESTALE && tries < MAX_REMAPS; tries++)
		err = pp_import_refresh(import) ?: pp_import_transfer(import, false, ranges, count);
	return err;
}

int pp_import_read_current(struct peerprobe_import *import, uint64_t offset, size_t length)
{
	struct peerprobe_range range = pp_import_range(import, offset, length);

	range = pp_import_widen(import, range);
	return pp_import_gather(import, &range, 1);
}

int pp_import_flush(struct peerprobe_import *import, uint64_t offset)
{
	struct peerprobe_range range = pp_import_widen(import, pp_import_range(import, offset, 1));
	int err = pp_import_transfer(import, false, &range, 1);

	/* If the buffer has moved since, that has done the same. */
	return err == -ESTALE ? 0 : err;
}

int peerprobe_import(struct peerprobe_peer *peer, int fd, const char *gpu,
		     enum peerprobe_attach attach, unsigned int flags,
		     struct peerprobe_import **created)
{
	struct peerprobe_import *import = malloc(sizeof(*import));
	int err = import ? pp_import_init(import, peer, fd, gpu, attach, flags) : pp_no_memory();

	if (err)
		free(import);
	else
		*created = import;
	return err;
}

void peerprobe_release(struct peerprobe_import *import)
{
	if (import)
		pp_import_fini(import);
	free(import);
}

int peerprobe_import_runs(struct peerprobe_import *import, const struct peerprobe_run **runs,
			  size_t *count)
{
	int err = pp_import_refresh(import);

	*runs = import->table.runs;
	*count = import->table.run_count;
	return err;
}
