// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "compressed.h"
#include "judge/mismatch.h"
#include "level_zero/compression.h"
#include "peer/import.h"

#define CONSTANT 0xa6
#define LARGEST_POOL (64 * MIB)

static bool is_plain_device_memory(const struct pp_source *source)
{
	return source->ops->export_only && source->type == PEERPROBE_MEMORY_DEVICE &&
	       !(source->flags & PEERPROBE_ALLOC_EXPORT);
}

static uint8_t *read_whole(struct peerprobe_import *import)
{
	uint8_t *bytes = import->size <= LARGEST_POOL ? malloc(import->size) : NULL;

	for (uint64_t at = 0; bytes && at < import->size; at += PP_CHUNK) {
		size_t length = pp_min(import->size - at, PP_CHUNK);

		if (pp_import_read_current(import, at, length)) {
			free(bytes);
			return NULL;
		}
		memcpy(bytes + at, pp_import_window(import, at), length);
	}
	return bytes;
}

/* NULL if it could not be read. */
static uint8_t *read_exported(struct pp_buffer *buffer, const struct pp_route *route,
			      enum peerprobe_attach attach, uint64_t *inode)
{
	struct peerprobe_import import;
	uint8_t *bytes = NULL;
	int fd = -1;

	if (buffer->source->ops->export_only(buffer, &fd) || fd < 0)
		return NULL;
	*inode = pp_dmabuf_inode(fd);
	if (!pp_import_init(&import, route->peer, fd, route->gpu->address.text, attach,
			    PEERPROBE_IMPORT_MAY_MOVE))
		bytes = read_whole(&import);
	pp_import_fini(&import);
	close(fd);
	return bytes;
}

/* What the wrong bytes looked like is chance, but where and how many they are is not. */
static void rename_fault(struct pp_finding *finding, const char *reason)
{
	finding->kind = PP_MEMORY_COMPRESSED;
	finding->displacement = (struct pp_optional){};
	snprintf(finding->reason, sizeof(finding->reason), "%s", reason);
}

static void judge_first_look(const struct pp_rig *rig, const uint8_t *dmabuf,
			     struct pp_finding *finding)
{
	struct pp_mismatch data = { rig->target.pattern };

	pp_mismatch_scan(&data, 0, dmabuf + rig->location.offset, rig->part_end);
	if (pp_mismatch_judge(&data, PP_PEER_READ, finding))
		return;
	rename_fault(
		finding,
		"the peer read a constant wrong after an export, and right after an IPC handle");
	pp_add_detail(finding, "an export does not decompress a pool whose first byte is free");
}

/* Whatever stops this look stops the cases too, and they report it. */
struct pp_finding pp_take_first_look(struct pp_workspace *workspace, const struct pp_source *source,
				     uint64_t size, uint64_t key, const struct pp_route *route,
				     enum peerprobe_attach attach)
{
	struct pp_finding finding = {}, ignored;
	uint8_t *dmabuf = NULL;
	uint64_t inode = 0;
	struct pp_rig rig;

	if (!is_plain_device_memory(source) || size > pp_ze_pools(NULL).largest_allocation)
		return finding;
	if (pp_rig_init_lone(&rig, workspace, source, size, key, &ignored) &&
	    pp_rig_rewrite(&rig.target, CONSTANT, &ignored))
		dmabuf = read_exported(&rig.target, route, attach, &inode);
	if (dmabuf && pp_rig_next_part(&rig, &ignored) && pp_dmabuf_inode(rig.location.fd) == inode)
		judge_first_look(&rig, dmabuf, &finding);
	free(dmabuf);
	pp_rig_fini(&rig);
	return finding;
}

void pp_blame_compression(const struct pp_rig *rig, const struct pp_route *route,
			  bool patterns_passed, struct pp_result *read)
{
	struct pp_finding *finding = &read->finding;
	bool only_the_constant = read->constant && patterns_passed;
	enum pp_compression compression;

	if (!is_plain_device_memory(rig->target.source))
		return;
	if (only_the_constant && finding->verdict == PP_PASS && rig->first_look.verdict == PP_FAIL)
		*finding = rig->first_look;
	if (finding->kind != PP_DATA_STALE && finding->kind != PP_DATA_CORRUPT)
		return;

	compression = pp_ze_compression_here(route->gpu->device_id,
					     route->gpu->runtime_version.text);
	if (only_the_constant && compression)
		rename_fault(finding, "the peer read every pattern right, and a constant wrong");
	else if (only_the_constant)
		pp_add_detail(finding, "only a constant came out wrong, as if it were compressed");
	else if (compression == PP_STAYS_COMPRESSED)
		pp_add_detail(finding, "this GPU compresses such memory, but not device/export");
}
