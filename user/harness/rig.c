// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <unistd.h>

#include "base/gpu_info.h"
#include "level_zero/quirks.h"
#include "owner.h"
#include "rig.h"

#define SMALL_NEIGHBOUR (64 * KIB)
#define CYCLES 16

/* What a source means by an errno. */
static const struct {
	int err;
	enum pp_verdict verdict;
	enum pp_kind kind;
	const char *remedy;
} meanings[] = {
	{ -ENOMEM, PP_SKIP, PP_RESOURCE_EXHAUSTED },
	{ -EOPNOTSUPP, PP_SKIP, PP_KIND_NONE, "choose another --memory" },
	{ -EPERM, PP_SKIP, PP_FD_TRANSFER_DENIED },
	{ -ESTALE, PP_FAIL, PP_STALE_HANDLE },
	{ -EFAULT, PP_FAIL, PP_OFFSET_WRONG },
	{ -EBADFD, PP_FAIL, PP_FD_WRONG_CLOSE, "report it to the GPU runtime" },
};

static bool judge_error(int err, enum pp_kind otherwise, struct pp_finding *finding)
{
	pp_found_fault(finding, otherwise, "%s", peerprobe_error());
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
		if (meanings[i].err == err) {
			finding->verdict = meanings[i].verdict;
			finding->kind = meanings[i].kind;
			finding->remedy = meanings[i].remedy;
		}
	}
	return false;
}

static bool source_failed(struct pp_finding *finding)
{
	return pp_found_fault(finding, PP_SOURCE_FAILED, "%s", peerprobe_error());
}

/* Odd generations are the peer's. */
static uint16_t generation_for(uint64_t key)
{
	return (key >> 16) % (PP_GENERATIONS / 2) * 2;
}

static int write_next(struct pp_buffer *buffer, uint8_t constant)
{
	struct pp_pattern next = buffer->pattern;

	next.generation = (next.generation + 2) % PP_GENERATIONS;
	next.constant = constant;
	return pp_owner_write(buffer, next);
}

bool pp_rig_rewrite(struct pp_buffer *buffer, uint8_t constant, struct pp_finding *finding)
{
	return !write_next(buffer, constant) || source_failed(finding);
}

bool pp_rig_write(struct pp_buffer *buffer, uint64_t key, uint8_t constant,
		  struct pp_finding *finding)
{
	struct pp_pattern pattern = { buffer->pattern.buffer, generation_for(key), constant };
	/* A write that changed nothing could not be seen to arrive. */
	int err = pattern.generation == buffer->pattern.generation ? write_next(buffer, 0) : 0;

	return !(err ?: pp_owner_write(buffer, pattern)) || source_failed(finding);
}

void pp_rig_choose_pattern(struct pp_buffer *buffer, uint64_t key)
{
	buffer->earlier = buffer->pattern;
	buffer->pattern = (struct pp_pattern){ buffer->pattern.buffer, generation_for(key) };
	/* A write that changed nothing could not be seen to arrive. */
	if (buffer->pattern.generation == buffer->earlier.generation)
		buffer->pattern.generation ^= 2;
}

static bool no_room(const struct pp_buffer *buffer, struct pp_finding *finding)
{
	bool vram = buffer->source->type == PEERPROBE_MEMORY_DEVICE &&
		    !(buffer->gpu && pp_gpu_info(buffer->gpu)->integrated);

	return pp_found_skip(finding, PP_RESOURCE_EXHAUSTED, NULL, "not enough %s for %s: %s",
			     vram ? "VRAM" : "system memory", pp_size_text(buffer->size).text,
			     peerprobe_error());
}

/* It is written before it is exported, because untouched memory may have no pages yet. */
static bool create(struct pp_buffer *buffer, struct pp_workspace *workspace,
		   const struct pp_source *source, uint64_t size, uint64_t key,
		   struct pp_finding *finding)
{
	struct pp_pattern pattern = { key, generation_for(key) };
	int err;

	*buffer = (struct pp_buffer){ source,
				      workspace,
				      NULL,
				      size,
				      .pattern = { pattern.buffer, pattern.generation ^ 2 },
				      .gpu = workspace->gpu };
	err = source->ops->alloc(buffer);
	if (err)
		buffer->pointer = NULL;
	err = err ?: pp_owner_write(buffer, pattern);
	if (err == -ENOMEM)
		return no_room(buffer, finding);
	if (err && err != -EBADFD && buffer->pointer)
		return source_failed(finding);
	if (err == -EOPNOTSUPP && source->ops->is_given)
		return pp_found_skip(finding, PP_KIND_NONE,
				     "do what the reason says, or choose another --device", "%s",
				     peerprobe_error());
	return !err || judge_error(err, PP_SOURCE_FAILED, finding);
}

void pp_rig_close_part(struct pp_rig *rig)
{
	if (rig->location.fd >= 0)
		close(rig->location.fd);
	rig->location.fd = -1;
	rig->part_end = 0;
}

bool pp_rig_next_part(struct pp_rig *rig, struct pp_finding *finding)
{
	struct pp_buffer *target = &rig->target;
	int err;

	rig->part_start = rig->part_end;
	pp_rig_close_part(rig);
	rig->part_end = target->size;

	err = target->source->ops->locate(target, rig->part_start, &rig->location);
	if (err)
		return judge_error(err, PP_EXPORT_FAILED, finding);
	if (rig->location.fd < 0 && rig->part_start)
		return pp_found_skip(finding, PP_RANGE_NOT_COVERED,
				     "set ZE_FLAT_DEVICE_HIERARCHY=FLAT", "%s",
				     rig->location.why_no_fd);
	if (rig->location.fd < 0)
		return pp_found_skip(finding, PP_KIND_NONE,
				     "use device or host memory, which a peer can import",
				     "%s memory has no dma-buf: %s", target->source->memory,
				     rig->location.why_no_fd);
	rig->part_end = pp_min(rig->part_start + rig->location.covered, target->size);
	return true;
}

bool pp_rig_cycle(struct pp_rig *rig, struct pp_finding *finding)
{
	int first = 0, last = 0;
	/* The first round may fill the driver's caches. */
	int err = rig->target.source->ops->cycle(&rig->target, &first);

	for (int i = 0; !err && i < CYCLES; i++)
		err = rig->target.source->ops->cycle(&rig->target, &last);
	if (err)
		return judge_error(err, PP_SOURCE_FAILED, finding);
	if (last != first)
		return pp_found_fault(finding, last > first ? PP_FD_LEAK : PP_FD_WRONG_CLOSE,
				      "the dma-buf's fds went from %d to %d in %d cycles", first,
				      last, CYCLES);
	snprintf(finding->reason, sizeof(finding->reason),
		 "the dma-buf's fds stayed at %d for %d cycles", first, CYCLES);
	return true;
}

/* A pool is mapped in one piece, so the pointers tell which neighbour follows the target in it. */
static struct pp_buffer *next_in_pool(struct pp_rig *rig)
{
	uint64_t nearest = rig->location.dmabuf_size;
	struct pp_buffer *found = NULL;

	for (int i = 0; i < PP_NEIGHBOURS; i++) {
		struct pp_buffer *neighbour = &rig->neighbours[i];
		uint64_t distance = (uintptr_t)neighbour->pointer - (uintptr_t)rig->target.pointer;

		if (neighbour->size == rig->target.size && distance < nearest) {
			nearest = distance;
			found = neighbour;
		}
	}
	return found;
}

static bool share(struct pp_rig *rig, struct pp_finding *finding)
{
	struct pp_buffer *other, first = rig->target;

	if (!pp_rig_next_part(rig, finding))
		return false;
	/* Offset 0 would hide a forgotten pool offset, and pools fill from either end. */
	other = rig->location.offset ? NULL : next_in_pool(rig);
	if (!other)
		return true;
	rig->target = *other;
	*other = first;
	/* The target's data must not depend on which of them it is. */
	if (pp_owner_write(other, rig->target.pattern) ||
	    pp_owner_write(&rig->target, first.pattern))
		return source_failed(finding);
	rig->part_end = 0;
	return pp_rig_next_part(rig, finding);
}

bool pp_rig_init(struct pp_rig *rig, struct pp_workspace *workspace, const struct pp_source *source,
		 uint64_t size, uint64_t key, struct pp_finding *finding)
{
	/* Beside an allocation that no pool takes, large neighbours only cost time and memory. */
	uint64_t beside = size <= pp_ze_pools(NULL).largest_allocation ? size : SMALL_NEIGHBOUR;

	*rig = (struct pp_rig){ .location.fd = -1 };
	if (source->ops->has_one_buffer)
		return create(&rig->target, workspace, source, size, key, finding) &&
		       share(rig, finding);
	return create(&rig->neighbours[0], workspace, source, beside, key + 1, finding) &&
	       create(&rig->target, workspace, source, size, key, finding) &&
	       create(&rig->neighbours[1], workspace, source, beside, key + 2, finding) &&
	       share(rig, finding);
}

static void destroy(struct pp_buffer *buffer)
{
	if (buffer->pointer)
		buffer->source->ops->free(buffer);
	buffer->pointer = NULL;
}

bool pp_rig_init_lone(struct pp_rig *rig, struct pp_workspace *workspace,
		      const struct pp_source *source, uint64_t size, uint64_t key,
		      struct pp_finding *finding)
{
	struct pp_buffer *pair = rig->neighbours, *higher;

	*rig = (struct pp_rig){ .location.fd = -1 };
	if (!create(&pair[0], workspace, source, size, key, finding) ||
	    !create(&pair[1], workspace, source, size, key + 1, finding))
		return false;
	higher = &pair[(uintptr_t)pair[1].pointer > (uintptr_t)pair[0].pointer];
	rig->target = *higher;
	higher->pointer = NULL;
	destroy(&pair[0]);
	destroy(&pair[1]);
	return true;
}

bool pp_rig_init_bare(struct pp_rig *rig, struct pp_workspace *workspace,
		      const struct pp_source *source, uint64_t size, uint64_t key,
		      struct pp_finding *finding)
{
	*rig = (struct pp_rig){ .location.fd = -1 };
	return create(&rig->target, workspace, source, size, key, finding);
}

void pp_rig_fini(struct pp_rig *rig)
{
	pp_rig_close_part(rig);
	destroy(&rig->target);
	for (int i = 0; i < PP_NEIGHBOURS; i++)
		destroy(&rig->neighbours[i]);
}

const struct pp_buffer *pp_rig_find(const struct pp_rig *rig, struct pp_pattern pattern)
{
	for (int i = 0; i < PP_NEIGHBOURS; i++)
		if (rig->neighbours[i].pointer &&
		    rig->neighbours[i].pattern.buffer == pattern.buffer)
			return &rig->neighbours[i];
	return rig->target.pattern.buffer == pattern.buffer ? &rig->target : NULL;
}

static bool verify_neighbour(struct pp_buffer *neighbour, struct pp_finding *finding)
{
	struct pp_mismatch guard = { neighbour->pattern };

	if (!neighbour->pointer)
		return true;
	if (pp_owner_read(neighbour, 0, neighbour->size, &guard))
		return source_failed(finding);
	if (pp_mismatch_judge(&guard, PP_GUARD, finding))
		return true;
	pp_add_detail(finding, "that allocation is a neighbour, at %p", neighbour->pointer);
	return false;
}

static bool verify_all(struct pp_rig *rig, uint64_t offset, uint64_t length,
		       struct pp_optional *position, struct pp_finding *finding)
{
	struct pp_buffer *target = &rig->target;
	struct pp_mismatch written = { pp_pattern_inverse(target->pattern) };
	struct pp_mismatch guard = { target->pattern };

	if (pp_owner_read(target, 0, offset, &guard) ||
	    pp_owner_read(target, offset, offset + length, &written) ||
	    pp_owner_read(target, offset + length, target->size, &guard))
		return source_failed(finding);

	if (!pp_mismatch_judge(&written, PP_PEER_WROTE, finding) ||
	    !pp_mismatch_judge(&guard, PP_GUARD, finding)) {
		*position = pp_known(written.bad_bytes ? written.position : guard.position);
		return false;
	}
	return verify_neighbour(&rig->neighbours[0], finding) &&
	       verify_neighbour(&rig->neighbours[1], finding);
}

bool pp_rig_verify_write(struct pp_rig *rig, uint64_t offset, uint64_t length,
			 struct pp_optional *position, struct pp_finding *finding)
{
	struct pp_finding ignored;

	if (verify_all(rig, offset, length, position, finding))
		return true;
	/* The damage must not be blamed on the cases that follow. */
	for (int i = 0; i < PP_NEIGHBOURS; i++)
		if (rig->neighbours[i].pointer)
			pp_rig_rewrite(&rig->neighbours[i], 0, &ignored);
	return false;
}

bool pp_rig_verify_own(struct pp_rig *rig, struct pp_finding *finding)
{
	struct pp_mismatch data = { rig->target.pattern };

	if (pp_owner_read(&rig->target, 0, rig->target.size, &data))
		return source_failed(finding);
	if (pp_mismatch_judge(&data, PP_PEER_READ, finding))
		return true;
	pp_add_detail(finding, "no peer was to touch that memory, which the GPU wrote and read");
	return false;
}
