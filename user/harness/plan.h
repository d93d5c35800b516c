/* SPDX-License-Identifier: MIT */
/* Which cases a check runs. */
#ifndef PP_PLAN_H
#define PP_PLAN_H

#include "harness/sources/source.h"
#include "selection.h"
#include "way.h"

#define PP_MAX_VALUES 64
#define PP_MAX_RANGES (PP_MAX_VALUES + 1)
/* As an offset: the allocation's last byte, whatever its size. */
#define PP_LAST_BYTE UINT64_MAX

struct pp_values {
	uint64_t items[PP_MAX_VALUES];
	size_t count;
};

/* What the user asked for. Whatever is left empty takes its default. */
struct pp_plan {
	struct pp_values sources; /* indices of pp_sources[] */
	struct pp_values sizes;
	struct pp_values offsets;
	struct pp_values attach_modes;
	struct pp_selection cases;
	/* What the names of those spell out, which joins the defaults. */
	struct pp_values named_sources, named_sizes, named_offsets;
	uint64_t seed;
	bool full;
	bool read_only;
	bool constant_fill;
	bool isolated; /* its runtime has been made to see one GPU, so that it pools */
	bool pools_forced; /* or has been told to pool although it sees several */
	bool one_way; /* of a NIC's ways, the first is enough */
	bool by_attach_mode; /* take the module's ways, whatever moves the data */
	/* Which were left empty. A source may have defaults of its own for those. */
	bool default_sources, default_sizes, default_offsets, default_attach_modes;
};

struct pp_range {
	uint64_t offset;
	uint64_t length;
	bool constant;
	const char *name; /* if its offset is not what sets it apart */
};

/* The ranges of the cases that are about an import as a whole. */
#define PP_MOVE_RANGE(size) ((struct pp_range){ 0, size, .name = "move" })
#define PP_UNMAP_RANGE(size) ((struct pp_range){ 0, size, .name = "unmap" })

/* Choose the cases that @glob fits. */
int pp_plan_add_case(struct pp_plan *plan, const char *glob);

/* Each takes a comma-separated list, and adds to the plan. */
int pp_plan_add_memory(struct pp_plan *plan, const char *list);
int pp_plan_add_sizes(struct pp_plan *plan, const char *list);
int pp_plan_add_offsets(struct pp_plan *plan, const char *list);
int pp_plan_add_attach_modes(struct pp_plan *plan, const char *list);

/* In place of memory and sizes: an inherited dma-buf. */
int pp_plan_add_fd(struct pp_plan *plan, int fd);
bool pp_plan_has_given(const struct pp_plan *plan);

uint64_t pp_plan_largest_size(const struct pp_plan *plan);

/* Fill in the defaults. Fails if that leaves no case. */
int pp_plan_complete(struct pp_plan *plan);

/* Leave out what needs Level Zero, and unless sources were named, take the others instead. */
void pp_plan_without_gpu(struct pp_plan *plan);

/* Leave out the sizes that no pool takes. */
void pp_plan_only_pooled(struct pp_plan *plan);

struct pp_plan pp_plan_for_source(const struct pp_plan *plan, const struct pp_source *source);

/* The few cases that show whether one more pair of GPU and peer works, within @plan. */
struct pp_plan pp_plan_for_pair(const struct pp_plan *plan);

/* The few cases that show what mapping a NIC gets in each attach mode, within @plan. */
struct pp_plan pp_plan_for_mappings(const struct pp_plan *plan);

/* The few that show whether it takes each way of registering. */
struct pp_plan pp_plan_for_registrations(const struct pp_plan *plan);

/* Are @peer's cases named after the module's attach modes? */
bool pp_plan_is_by_attach_mode(const struct pp_plan *plan, const struct peerprobe_peer *peer);

/* The @index-th way to try with @peer, or NULL past the last. */
const struct pp_way *pp_plan_way(const struct pp_plan *plan, const struct peerprobe_peer *peer,
				 size_t index);

/* The ranges to try in an allocation of @size, in @way or else in any. Returns how many. */
size_t pp_plan_ranges(const struct pp_plan *plan, const struct pp_way *way, uint64_t size,
		      struct pp_range ranges[PP_MAX_RANGES]);

/* Would a pool hold more than one of these? If not, their offset is always 0. */
bool pp_fits_a_pool(uint64_t size);

/* A constant cannot show whose bytes the peer has read, so no write may follow it. */
static inline bool pp_plan_writes(const struct pp_plan *plan, const struct pp_range *range)
{
	return !plan->read_only && !range->constant;
}

#endif
