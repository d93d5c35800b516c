// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "way.h"

/* Only at an offset that is not aligned do the three extents differ. */
#define ODD                \
	{                  \
		true, 1021 \
	}

const struct pp_way pp_module_ways[] = {
	{ "dynamic", PEERPROBE_ATTACH_DYNAMIC },
	{ "pinned", PEERPROBE_ATTACH_PINNED },
	{ "static", PEERPROBE_ATTACH_STATIC },
	{},
};

/* The module attaches dynamically beside the device, since a pin would hide what that does. */
const struct pp_way pp_nic_ways[] = {
	{ "exact", .extent = PP_EXTENT_EXACT },
	{ "exact-zero", .extent = PP_EXTENT_EXACT, .zero_based = true, .only_offset = { true, 0 } },
	{ "exact-local", .extent = PP_EXTENT_EXACT, .local_key = true, .only_offset = ODD },
	{ "pages", .extent = PP_EXTENT_PAGES, .only_offset = ODD },
	{ "pages-zero", .extent = PP_EXTENT_PAGES, .zero_based = true, .only_offset = ODD },
	{ "pool", .extent = PP_EXTENT_POOL, .only_offset = ODD },
	{ "pool-zero", .extent = PP_EXTENT_POOL, .zero_based = true, .only_offset = ODD },
	{},
};

const struct pp_way pp_gpu_ways[] = { { "import" }, {} };

const char *const pp_extent_names[] = { NULL, "exact", "pages", "pool", NULL };

struct pp_region pp_way_region(const struct pp_way *way, uint64_t dmabuf_size, uint64_t offset,
			       uint64_t length, uint64_t pointer)
{
	uint64_t page = sysconf(_SC_PAGESIZE), start = 0, end = dmabuf_size;

	if (way->extent == PP_EXTENT_NONE)
		return (struct pp_region){ .length = dmabuf_size };
	if (way->extent == PP_EXTENT_EXACT) {
		start = offset;
		end = offset + length;
	} else if (way->extent == PP_EXTENT_PAGES) {
		start = offset - offset % page;
		end = pp_round_up(offset + length, page);
	}
	/* An iova must lie in its page as the offset does, so that is as near 0 as it gets. */
	return (struct pp_region){ start, end - start,
				   way->zero_based ? start % page : pointer - (offset - start),
				   way->local_key };
}
