// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dmabuf.h"
#include "import.h"
#include "trial.h"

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
	enum pp_peer_state state;
} explanations[] = {
	{ PEERPROBE_STAGE_CONSENT, 0,
	  "attaching could migrate the buffer; allow that if it does no harm" },
	{ PEERPROBE_STAGE_ATTACH, 0, "the exporter refused at attach" },
	{ PEERPROBE_STAGE_PIN, 0, "the exporter refused at pin" },
	{ PEERPROBE_STAGE_MAP, 0, "the exporter refused at map" },
	{ PEERPROBE_STAGE_FENCE_WAIT, 0, "the fence wait timed out; the GPU is busy or hung" },
	{ PEERPROBE_STAGE_TABLE, -ENODATA, "the exporter's table ends before the range does" },
	{ PEERPROBE_STAGE_TABLE, 0, "the range lies outside RAM and the named GPU's VRAM" },
	{ PEERPROBE_STAGE_ALIGNMENT, 0, "the engine needs aligned offsets and lengths" },
	{ PEERPROBE_STAGE_COPY, -ETIMEDOUT, "the engine stopped; unbind its driver to reset it",
	  PP_PEER_HUNG },
	{ PEERPROBE_STAGE_COPY, 0, "the engine reported an error" },
	{ PEERPROBE_STAGE_NONE, -ENODEV, "the peer has gone, or the GPU's address is wrong",
	  PP_PEER_GONE },
	{ PEERPROBE_STAGE_NONE, -ESTALE,
	  "the buffer has moved or was not read first; read it again" },
	{ PEERPROBE_STAGE_NONE, -EROFS, "the dma-buf is read-only; export it with O_RDWR" },
	{ PEERPROBE_STAGE_NONE, -EBUSY, "an earlier copy hangs; unbind the engine to reset it",
	  PP_PEER_HUNG },
	{ PEERPROBE_STAGE_NONE, -ENOSPC, "the peer has too many imports; release some" },
};

static int explain(struct peerprobe_import *import, const char *action, int err)
{
	const char *text = import->complaint ?: "the request was refused";

	for (size_t i = 0; !import->complaint && i < ARRAY_SIZE(explanations); i++) {
		if (explanations[i].stage != import->failed_stage ||
		    (explanations[i].err && explanations[i].err != err))
			continue;
		text = explanations[i].text;
		if (explanations[i].state)
			import->peer->state = explanations[i].state;
		break;
	}
	import->complaint = NULL;
	return pp_fail(err, "%s cannot %s the dma-buf (%s): %s", import->peer->id.name, action,
		       strerrorname_np(-err) ?: "?", text);
}

void pp_import_forget_table(struct peerprobe_import *import)
{
	free(import->table.segments);
	free(import->table.runs);
	import->table = (struct pp_table){};
	import->generation = 0;
}

int pp_import_refresh(struct peerprobe_import *import)
{
	const struct pp_witness *witness = import->peer->witness;
	uint64_t generation = import->generation;
	int err = witness ? -ESTALE : 0;

	for (int tries = 0; err == -ESTALE && tries < MAX_REMAPS; tries++)
		err = witness->look(import);
	if (import->generation != generation)
		import->was_read = false;
	return err ? explain(import, "map", err) : 0;
}

enum pp_placement pp_import_placement(const struct peerprobe_import *import, uint64_t offset,
				      uint64_t length)
{
	const struct pp_witness *witness = import->peer->witness;

	return witness ? witness->placement(import, offset, length) : PP_PLACEMENT_UNKNOWN;
}

static void unbind_mover(struct peerprobe_import *import)
{
	if (import->bound)
		import->peer->mover->unbind(import);
	import->bound = false;
}

static int bind_mover(struct peerprobe_import *import)
{
	import->bound = true;
	return import->peer->mover->bind(import, &import->binding);
}

int pp_import_attach(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		     const char *gpu, enum peerprobe_attach attach, unsigned int flags)
{
	int err;

	*import = (struct peerprobe_import){
		.peer = peer,
		.binding = { fd, .attach = attach, .flags = flags, .gpu = import->gpu.text },
	};
	err = gpu && *gpu ? pp_parse_pci_address(gpu, &import->gpu) : 0;
	err = err ?: pp_dmabuf_size(fd, &import->size);
	err = err ?: pp_peer_need_staging(peer);
	if (err)
		return err;

	import->binding.region = pp_import_whole(import);
	import->read_only = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
	import->attached = true;
	if (peer->mover->attaches_itself)
		snprintf(import->exporter, sizeof(import->exporter), "%s",
			 pp_dmabuf_exporter(fd).text);
	else
		err = bind_mover(import);
	if (!err && peer->witness && peer->witness->attach)
		err = peer->witness->attach(import, &import->binding);
	err = err ? explain(import, "import", err) : pp_import_refresh(import);
	if (err)
		pp_import_fini(import);
	return err;
}

static bool is_same_region(struct pp_region a, struct pp_region b)
{
	return a.offset == b.offset && a.length == b.length && a.iova == b.iova &&
	       a.local_key == b.local_key;
}

int pp_import_bind(struct peerprobe_import *import, int fd, struct pp_region region)
{
	bool is_bound = import->bound && (!import->peer->mover->attaches_itself ||
					  is_same_region(import->binding.region, region));
	int err;

	import->binding.fd = fd;
	import->binding.region = region;
	if (is_bound)
		return 0;
	unbind_mover(import);
	import->was_read = false;
	if (!(import->binding.flags & PEERPROBE_IMPORT_MAY_MOVE) && pp_binding_could_move(import)) {
		import->failed_stage = PEERPROBE_STAGE_CONSENT;
		return explain(import, "import", -EACCES);
	}
	err = bind_mover(import);
	if (err)
		unbind_mover(import);
	/* The exporter may have moved the buffer for it. */
	return err ? explain(import, "import", err) : pp_import_refresh(import);
}

int pp_import_init(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		   const char *gpu, enum peerprobe_attach attach, unsigned int flags)
{
	int err = pp_import_attach(import, peer, fd, gpu, attach, flags);

	err = err ?: pp_import_bind(import, fd, pp_import_whole(import));
	if (err)
		pp_import_fini(import);
	return err;
}

void pp_import_unbind(struct peerprobe_import *import, struct pp_unmap_audit *audit)
{
	const struct peerprobe_peer *peer = import->peer;

	if (!import->attached)
		return;
	if (peer->witness && peer->witness->detach)
		peer->witness->detach(import, audit);
	unbind_mover(import);
	import->attached = false;
}

void pp_import_fini(struct peerprobe_import *import)
{
	pp_import_unbind(import, NULL);
	pp_import_forget_table(import);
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
	uint64_t alignment = import->peer->limits.alignment;
	uint64_t before = range.offset % alignment;
	uint64_t after = -(range.offset + range.length) % alignment;

	return (struct peerprobe_range){ range.offset - before, range.staging_offset - before,
					 before + range.length + after };
}

/* -ESTALE if the buffer is no longer where it was last seen. */
static int check_unmoved(struct peerprobe_import *import)
{
	uint64_t generation = import->generation;
	int err = import->peer->mover->notices_moves ? 0 : pp_import_refresh(import);

	return !err && import->generation != generation ? -ESTALE : err;
}

static int move_in_parts(struct peerprobe_import *import, bool write, struct peerprobe_range range)
{
	uint64_t most = import->peer->limits.largest_transfer;
	int err = 0;

	for (uint64_t done = 0; !err && done < range.length; done += most) {
		struct peerprobe_range part = { range.offset + done, range.staging_offset + done,
						pp_min(range.length - done, most) };

		err = import->peer->mover->transfer(import, write, &part, 1);
	}
	return err;
}

static int move(struct peerprobe_import *import, bool write, const struct peerprobe_range *ranges,
		size_t count)
{
	size_t fit = 0;
	int err = 0;

	while (fit < count && ranges[fit].length <= import->peer->limits.largest_transfer)
		fit++;
	if (fit == count)
		return import->peer->mover->transfer(import, write, ranges, count);
	for (size_t i = 0; !err && i < count; i++)
		err = move_in_parts(import, write, ranges[i]);
	return err;
}

/* Only a read shows that a mapping leads to the caller's bytes, and not to someone else's. */
static int check_writable(const struct peerprobe_import *import)
{
	if (import->read_only)
		return -EROFS;
	return import->was_read ? 0 : -ESTALE;
}

/* The module keeps its own movers within RAM and VRAM. For a device, its table is all we have. */
static int check_reach(struct peerprobe_import *import, const struct peerprobe_range *ranges,
		       size_t count)
{
	if (!import->peer->mover->attaches_itself || !pp_import_has_table(import))
		return 0;
	for (const struct peerprobe_range *range = ranges; range < ranges + count; range++) {
		for (uint64_t at = range->offset; at < range->offset + range->length;) {
			const struct peerprobe_run *run = pp_table_find(&import->table, at);

			if (!run || (run->place != PEERPROBE_PLACE_RAM &&
				     run->place != PEERPROBE_PLACE_VRAM)) {
				import->failed_stage = PEERPROBE_STAGE_TABLE;
				import->failed_offset = at;
				return run ? -EADDRNOTAVAIL : -ENODATA;
			}
			at = run->offset + run->length;
		}
	}
	return 0;
}

int pp_import_transfer(struct peerprobe_import *import, bool write,
		       const struct peerprobe_range *ranges, size_t count)
{
	int err = write ? check_writable(import) : 0;

	import->failed_stage = PEERPROBE_STAGE_NONE;
	import->failed_offset = ranges->offset;
	err = err ?: check_unmoved(import);
	err = err ?: check_reach(import, ranges, count);
	err = err ?: move(import, write, ranges, count);
	err = err ?: check_unmoved(import);
	if (err)
		return explain(import, write ? "write" : "read", err);
	import->was_read = true;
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
	int err;

	import->failed_offset = range.offset;
	err = import->peer->mover->flush(import, &range);
	/* If the buffer has moved since, the move has flushed them. */
	return err && err != -ESTALE ? explain(import, "read", err) : 0;
}
