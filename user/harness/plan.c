// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "base/dmabuf.h"
#include "harness/sources/given.h"
#include "level_zero/quirks.h"
#include "peer/import.h"
#include "plan.h"

/* Left untouched after an interior range. Odd, so that the range's end is unaligned too. */
#define TAIL_GUARD 61
/* Each offset costs four passes over the allocation, and shows no more in a larger one. */
#define LARGEST_SWEPT (256 * MIB)
/* What the pattern can number. */
#define MAX_SIZE (512 * GIB)

/* One size for each of the runtime's pools, and one that no pool takes. */
static const struct pp_values default_sizes = { { 4 * KIB, 64 * KIB, MIB, 3 * MIB }, 4 };
static const struct pp_values full_sizes = {
	{ 1, 4 * KIB - 1, 4 * KIB, 4 * KIB + 1, 64 * KIB, MIB, 2 * MIB, 3 * MIB, 16 * MIB + 1 }, 9
};

static const struct pp_values default_offsets = {
	{ 0, 128, 1021, PP_PAGE - 1, PP_PAGE, PP_LAST_BYTE }, 6
};

static const struct pp_values brief_offsets = { { 0, 1021 }, 2 };

static const struct pp_values default_attach_modes = {
	{ PEERPROBE_ATTACH_DYNAMIC, PEERPROBE_ATTACH_PINNED, PEERPROBE_ATTACH_STATIC }, 3
};

static int add(struct pp_values *values, uint64_t value)
{
	for (size_t i = 0; i < values->count; i++)
		if (values->items[i] == value)
			return 0;
	if (values->count == PP_MAX_VALUES)
		return pp_fail(-E2BIG, "more than %d values; split the run", PP_MAX_VALUES);
	values->items[values->count++] = value;
	return 0;
}

static bool is_heap(const char *word)
{
	return !strncasecmp(word, PP_HEAP_PREFIX, strlen(PP_HEAP_PREFIX));
}

/* A heap's name may have a comma in it, as "linux,cma" does. */
static size_t length_of_word(const char *list)
{
	size_t length = strcspn(list, ","), start = strlen(PP_HEAP_PREFIX);
	char name[PP_HEAP_NAME_SIZE];

	for (size_t i = 0; is_heap(list) && pp_heap_at(i, name); i++)
		if (!strncmp(list + start, name, strlen(name)) &&
		    strchr(", ", list[start + strlen(name)]))
			length = pp_max(length, start + strlen(name));
	return length;
}

static int add_each(struct pp_values *values, const char *list,
		    int (*add_word)(struct pp_values *values, const char *word))
{
	for (;; list++) {
		char word[sizeof(PP_HEAP_PREFIX) + PP_HEAP_NAME_SIZE];
		size_t length;
		int err;

		list += strspn(list, " ");
		length = length_of_word(list);
		snprintf(word, sizeof(word), "%.*s", (int)length, list);
		err = add_word(values, word);
		list += length;
		if (err || !*list)
			return err;
	}
}

/* Returns the index of its source. */
static int source_for_heap(const char *name)
{
	struct pp_source heap = *pp_source_named("heap/system");

	heap.style = name;
	heap.when = PP_WHEN_NAMED;
	return pp_heap_check_name(name) ?: pp_source_add(heap);
}

static int add_source(struct pp_values *values, int index)
{
	return index < 0 ? index : add(values, index);
}

/* "device", or one style of it: "device/pooled". */
static int add_memory(struct pp_values *values, const char *word)
{
	char valid[384] = "";
	bool found = false;

	for (const struct pp_source *source = pp_sources; source->memory && !source->is_added;
	     source++) {
		char both[64];

		snprintf(both, sizeof(both), "%s/%s", source->memory, source->style);
		if (!strcasecmp(word, source->memory) || !strcasecmp(word, both))
			found = !add(values, source - pp_sources);
		if (source == pp_sources || strcmp(source->memory, source[-1].memory) != 0)
			pp_append(valid, sizeof(valid), "%s, ", source->memory);
	}
	if (found)
		return 0;
	if (is_heap(word))
		return add_source(values, source_for_heap(word + strlen(PP_HEAP_PREFIX)));
	return pp_fail(-EINVAL, "unknown memory '%s'; choose from: %sor one style, as in %s", word,
		       valid, "device/export");
}

static int add_size(struct pp_values *values, const char *word)
{
	uint64_t size;
	int err = pp_parse_size(word, &size);

	if (!err && (!size || size > MAX_SIZE))
		return pp_fail(-ERANGE, "'%s' is out of range; sizes go from 1 to 512G", word);
	return err ?: add(values, size);
}

static int add_offset(struct pp_values *values, const char *word)
{
	uint64_t offset = PP_LAST_BYTE;

	if (strcasecmp(word, "last") != 0 && pp_parse_size(word, &offset))
		return pp_fail(-EINVAL, "%s, or 'last'", peerprobe_error());
	return add(values, offset);
}

static int add_attach_mode(struct pp_values *values, const char *word)
{
	int mode = pp_parse_choice(word, pp_attach_names);

	return mode < 0 ? mode : add(values, mode);
}

int pp_plan_add_memory(struct pp_plan *plan, const char *list)
{
	return add_each(&plan->sources, list, add_memory);
}

int pp_plan_add_fd(struct pp_plan *plan, int fd)
{
	struct pp_source source = { "fd", "inherited", &pp_inherited_ops, .when = PP_WHEN_NAMED };
	uint64_t size;
	int err = pp_dmabuf_size(fd, &size);

	if (!err && size > MAX_SIZE)
		return pp_fail(-ERANGE, "fd %d is larger than 512G; export a part of it", fd);
	return err ?: add(&plan->sizes, size) ?: add_source(&plan->sources, pp_source_add(source));
}

bool pp_plan_has_given(const struct pp_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		if (pp_sources[plan->sources.items[i]].ops->is_given)
			return true;
	return false;
}

int pp_plan_add_sizes(struct pp_plan *plan, const char *list)
{
	return add_each(&plan->sizes, list, add_size);
}

int pp_plan_add_offsets(struct pp_plan *plan, const char *list)
{
	return add_each(&plan->offsets, list, add_offset);
}

int pp_plan_add_attach_modes(struct pp_plan *plan, const char *list)
{
	return add_each(&plan->attach_modes, list, add_attach_mode);
}

static void add_all(struct pp_values *values, const struct pp_values *more)
{
	for (size_t i = 0; i < more->count; i++)
		add(values, more->items[i]);
}

/* A word that is no size or offset is left for the glob to fit, or not. */
int pp_plan_add_case(struct pp_plan *plan, const char *glob)
{
	char memory[32] = "", style[PP_HEAP_NAME_SIZE] = "*", size[32] = "", offset[32] = "";
	int err = pp_selection_add(&plan->cases, glob);

	if (err ||
	    sscanf(plan->cases.globs[plan->cases.count - 1].text,
		   "%31[^/]/%63[^/]/%31[^/]/%*[^/]/+%31[^/]", memory, style, size, offset) < 1)
		return err;
	if (!strcasecmp(memory, "heap"))
		source_for_heap(style);
	/* A glob is not enough to have a device's memory overwritten. */
	for (size_t i = 0; pp_sources[i].memory; i++)
		if (!strcasecmp(memory, pp_sources[i].memory) && !pp_sources[i].ops->is_given &&
		    pp_glob_fits(style, pp_sources[i].style))
			add(&plan->named_sources, i);
	add_size(&plan->named_sizes, size);
	add_offset(&plan->named_offsets, offset);
	return 0;
}

static uint64_t largest(const struct pp_values *values, uint64_t below)
{
	uint64_t found = 0;

	for (size_t i = 0; i < values->count; i++)
		if (values->items[i] < below)
			found = pp_max(found, values->items[i]);
	return found;
}

uint64_t pp_plan_largest_size(const struct pp_plan *plan)
{
	return pp_max(largest(&plan->sizes, UINT64_MAX), largest(&plan->named_sizes, UINT64_MAX));
}

int pp_plan_complete(struct pp_plan *plan)
{
	uint64_t offset = largest(&plan->offsets, PP_LAST_BYTE);

	plan->default_sources = !plan->sources.count;
	plan->default_sizes = !plan->sizes.count;
	plan->default_offsets = !plan->offsets.count;
	plan->default_attach_modes = !plan->attach_modes.count;

	for (size_t i = 0; plan->default_sources && pp_sources[i].memory; i++)
		if (pp_sources[i].when <= (plan->full ? PP_WHEN_FULL : PP_WHEN_ALWAYS))
			add(&plan->sources, i);
	if (plan->default_sources)
		add_all(&plan->sources, &plan->named_sources);
	if (!plan->default_sizes)
		plan->named_sizes.count = 0;
	if (!plan->sizes.count)
		plan->sizes = plan->full ? full_sizes : default_sizes;
	if (!plan->attach_modes.count)
		plan->attach_modes = default_attach_modes;
	if (!plan->offsets.count) {
		plan->offsets = default_offsets;
		plan->constant_fill = true;
	}

	if (offset >= pp_plan_largest_size(plan))
		return pp_fail(-ERANGE, "offset %" PRIu64 " is past the end of %s", offset,
			       pp_sources[plan->sources.items[0]].ops->has_one_buffer ?
				       "the dma-buf; lower it" :
				       "every allocation; raise --size");
	return 0;
}

void pp_plan_without_gpu(struct pp_plan *plan)
{
	struct pp_values wanted = plan->sources;

	for (size_t i = 0; plan->default_sources && pp_sources[i].memory; i++)
		if (pp_sources[i].when == PP_WHEN_NO_GPU)
			add(&wanted, i);
	plan->sources.count = 0;
	for (size_t i = 0; i < wanted.count; i++)
		if (!pp_sources[wanted.items[i]].ops->needs_gpu)
			add(&plan->sources, wanted.items[i]);
}

bool pp_fits_a_pool(uint64_t size)
{
	return size <= pp_ze_pools(NULL).largest_allocation / 2;
}

static void keep_pooled(struct pp_values *sizes)
{
	struct pp_values wanted = *sizes;

	sizes->count = 0;
	for (size_t i = 0; i < wanted.count; i++)
		if (pp_fits_a_pool(wanted.items[i]))
			add(sizes, wanted.items[i]);
}

void pp_plan_only_pooled(struct pp_plan *plan)
{
	keep_pooled(&plan->sizes);
	keep_pooled(&plan->named_sizes);
}

struct pp_plan pp_plan_for_source(const struct pp_plan *plan, const struct pp_source *source)
{
	const struct pp_source_ops *ops = source->ops;
	struct pp_plan own = *plan;

	own.constant_fill &= !!ops->fill;
	/* Offsets that were named have been checked against the plan's sizes. */
	if (ops->sizes && plan->default_sizes && plan->default_offsets) {
		own.sizes.count = 0;
		for (const uint64_t *size = ops->sizes; *size; size++)
			add(&own.sizes, *size);
	}
	if (plan->default_sizes)
		add_all(&own.sizes, &plan->named_sizes);
	if (!ops->sizes)
		return own;
	if (plan->default_offsets)
		own.offsets = brief_offsets;
	/* Attaching is the exporter's business, and plain allocations have tried Level Zero's. */
	if (plan->default_attach_modes && ops->needs_gpu)
		own.attach_modes.count = 1;
	own.one_way = ops->needs_gpu || ops->movable;
	/* A static attachment would evict it, which the move cases do on purpose. */
	if (plan->default_attach_modes && ops->movable)
		own.attach_modes.count = 2;
	return own;
}

struct pp_plan pp_plan_for_pair(const struct pp_plan *plan)
{
	struct pp_plan pair = *plan;

	/* How memory was shared makes no difference to the route. */
	pair.sources.count = 0;
	for (size_t i = 0; i < plan->sources.count; i++)
		if (!plan->default_sources ||
		    pp_sources[plan->sources.items[i]].when == PP_WHEN_ALWAYS)
			add(&pair.sources, plan->sources.items[i]);
	if (!pair.sources.count)
		pair.sources = plan->sources;

	pair.sizes = plan->default_sizes ? default_sizes : plan->sizes;
	pair.sizes = (struct pp_values){ { largest(&pair.sizes, UINT64_MAX) }, 1 };
	pair.offsets = (struct pp_values){ { 0 }, 1 };
	pair.default_sizes = false;
	pair.default_offsets = false;
	pair.constant_fill = false;
	return pair;
}

struct pp_plan pp_plan_for_mappings(const struct pp_plan *plan)
{
	struct pp_plan nic = pp_plan_for_pair(plan);

	nic.sizes.items[0] = largest(&plan->sizes, UINT64_MAX);
	nic.read_only = true;
	nic.by_attach_mode = true;
	return nic;
}

/* The smallest size is the likeliest to lie in a pool. */
struct pp_plan pp_plan_for_registrations(const struct pp_plan *plan)
{
	const struct pp_values *sizes = plan->default_sizes ? &default_sizes : &plan->sizes;
	struct pp_plan nic = pp_plan_for_pair(plan);

	for (size_t i = 0; i < sizes->count; i++)
		nic.sizes.items[0] = pp_min(nic.sizes.items[0], sizes->items[i]);
	return nic;
}

bool pp_plan_is_by_attach_mode(const struct pp_plan *plan, const struct peerprobe_peer *peer)
{
	return !peer->mover->attaches_itself ||
	       (pp_peer_has_table(peer) && (plan->by_attach_mode || !plan->default_attach_modes));
}

const struct pp_way *pp_plan_way(const struct pp_plan *plan, const struct peerprobe_peer *peer,
				 size_t index)
{
	const struct pp_values *modes = &plan->attach_modes;
	const struct pp_way *own = peer->id.type == PP_PEER_GPU ? pp_gpu_ways : pp_nic_ways;

	if (pp_plan_is_by_attach_mode(plan, peer))
		return index < modes->count ? &pp_module_ways[modes->items[index]] : NULL;
	return own[index].name && !(index && plan->one_way) ? &own[index] : NULL;
}

size_t pp_plan_ranges(const struct pp_plan *plan, const struct pp_way *way, uint64_t size,
		      struct pp_range ranges[PP_MAX_RANGES])
{
	bool is_variant = way && way->only_offset.known;
	struct pp_values offsets = {};
	size_t count = 0;

	for (size_t i = 0; i < plan->offsets.count; i++)
		if (plan->offsets.items[i] == PP_LAST_BYTE || plan->offsets.items[i] < size)
			add(&offsets, pp_min(plan->offsets.items[i], size - 1));
	if (plan->default_offsets && is_variant)
		offsets = (struct pp_values){ { pp_min(way->only_offset.value, size - 1) }, 1 };
	if (plan->default_offsets && size > LARGEST_SWEPT)
		offsets = (struct pp_values){ { 0 }, !is_variant };
	for (size_t i = 0; plan->default_offsets && i < plan->named_offsets.count; i++)
		if (plan->named_offsets.items[i] < size)
			add(&offsets, plan->named_offsets.items[i]);

	for (; count < offsets.count; count++) {
		uint64_t offset = offsets.items[count], length = size - offset;

		/* Offset 0 takes the whole allocation, whose guards are its neighbours. */
		if (offset && length > TAIL_GUARD)
			length -= TAIL_GUARD;
		ranges[count] = (struct pp_range){ offset, length };
	}
	if (plan->constant_fill && !is_variant)
		ranges[count++] = (struct pp_range){ 0, size, true, "fill" };
	return count;
}
