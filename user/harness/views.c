// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cpu_access.h"
#include "cpu_view.h"
#include "judge/audit.h"
#include "views.h"

/* A peer, or else the CPU. */
struct view {
	struct peerprobe_import *import;
	const uint8_t *mapped;
	int sync_fd;
	uint8_t *bytes; /* of the last read */
};

static const char *name_of(const struct view *view)
{
	return view->import ? view->import->peer->id.name : "the CPU";
}

/* Each view has its own @filler, so that bytes which never arrive do not agree. */
static bool read_chunk(struct view *view, uint64_t offset, size_t length, uint8_t filler,
		       struct pp_finding *finding)
{
	struct peerprobe_import *import = view->import;

	if (!import)
		return !pp_cpu_read(view->sync_fd, view->bytes, view->mapped + offset, length) ||
		       pp_found_fault(finding, PP_MMAP_DIFFERS, "%s", peerprobe_error());
	view->bytes = memset(pp_import_window(import, offset), filler, length);
	if (!pp_import_read_current(import, offset, length))
		return true;
	pp_found_fault(finding, PP_PEER_READ_FAILED, "%s", peerprobe_error());
	pp_table_mark(&import->table, import->failed_offset, finding);
	return false;
}

static bool found_difference(struct view views[2], uint64_t offset, size_t length,
			     struct pp_finding *finding)
{
	uint8_t first, second;
	size_t at = 0;

	while (views[0].bytes[at] == views[1].bytes[at])
		at++;
	first = views[0].bytes[at];
	second = views[1].bytes[at];
	if (!read_chunk(&views[0], offset, length, 0x00, finding))
		return false;
	if (views[0].bytes[at] != first)
		return pp_found_skip(finding, PP_KIND_NONE, "stop whatever writes to it",
				     "the buffer changed while it was being read");
	pp_found_fault(finding, views[1].import ? PP_DATA_CORRUPT : PP_MMAP_DIFFERS,
		       "at offset 0x%" PRIx64 " of the dma-buf, %s reads %02x and %s reads %02x",
		       offset + at, name_of(&views[0]), first, name_of(&views[1]), second);
	if (views[1].import)
		finding->remedy = "ask a third --peer with 'peerprobe inspect --offset'";
	pp_table_mark(&views[0].import->table, offset + at, finding);
	return false;
}

/* What the bytes that agreed have been so far. */
struct agreement {
	uint64_t length;
	uint8_t first;
	bool varies;
};

static bool compare_range(struct view views[2], struct pp_sample range, struct agreement *agreed,
			  struct pp_finding *finding)
{
	for (uint64_t offset = range.start; offset < range.end; offset += PP_CHUNK) {
		size_t length = pp_min(range.end - offset, PP_CHUNK);
		const uint8_t *bytes;

		if (!read_chunk(&views[0], offset, length, 0x00, finding) ||
		    !read_chunk(&views[1], offset, length, 0xff, finding))
			return false;
		bytes = views[0].bytes;
		if (memcmp(bytes, views[1].bytes, length) != 0)
			return found_difference(views, offset, length, finding);
		agreed->first = agreed->length ? agreed->first : *bytes;
		agreed->varies |= *bytes != agreed->first ||
				  memcmp(bytes, bytes + 1, length - 1) != 0;
		agreed->length += length;
	}
	return true;
}

static bool compare(struct view views[2], struct pp_finding *finding)
{
	uint64_t size = views[0].import->size;
	struct agreement agreed = {};

	if (views[1].import &&
	    !compare_range(views, (struct pp_sample){ 0, size }, &agreed, finding))
		return false;
	for (struct pp_sample sample = {}; !views[1].import && pp_next_sample(&sample, 0, size);)
		if (!compare_range(views, sample, &agreed, finding))
			return false;
	if (!agreed.varies)
		return pp_found_skip(
			finding, PP_KIND_NONE, "fill the buffer with varied data first",
			"every byte is %02x, so it proves nothing that %s and %s agree",
			agreed.first, name_of(&views[0]), name_of(&views[1]));
	snprintf(finding->reason, sizeof(finding->reason), "%s and %s read the same %s",
		 name_of(&views[0]), name_of(&views[1]), pp_size_text(agreed.length).text);
	return true;
}

static bool compare_tables(struct peerprobe_import *first, struct peerprobe_import *second,
			   struct pp_finding *finding)
{
	uint64_t offset;

	/* The second attachment may have moved the buffer. */
	if (!pp_import_has_table(first) || !pp_import_has_table(second) || pp_import_refresh(first))
		return true;
	offset = pp_table_first_difference(&first->table, &second->table);
	if (offset == PP_TABLES_AGREE)
		return true;
	pp_found_fault(finding, PP_PAGES_MISPLACED,
		       "the tables of %s and %s lead offset 0x%" PRIx64 " to different memory",
		       first->peer->id.name, second->peer->id.name, offset);
	finding->remedy = "check how the exporter builds the table of each attachment";
	pp_table_mark(&first->table, offset, finding);
	return false;
}

bool pp_compare_peers(struct peerprobe_import *first, struct peerprobe_import *second,
		      struct pp_finding *finding)
{
	return compare_tables(first, second, finding) &&
	       compare((struct view[]){ { first }, { second } }, finding);
}

bool pp_compare_with_cpu(struct peerprobe_import *import, int fd, struct pp_finding *finding)
{
	uint8_t *mapped = pp_map_for_cpu(fd, 0, import->size, finding), *bytes;
	bool same;

	if (!mapped)
		return false;
	bytes = malloc(PP_CHUNK);
	if (bytes)
		same = compare((struct view[]){ { import },
						{ NULL, mapped, pp_sync_fd(fd), bytes } },
			       finding);
	else
		same = pp_found_skip(finding, PP_RESOURCE_EXHAUSTED, NULL, "out of memory");
	free(bytes);
	munmap(mapped, import->size);
	return same;
}
