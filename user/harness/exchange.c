// SPDX-License-Identifier: MIT
#include <sys/mman.h>

#include "exchange.h"
#include "judge/audit.h"
#include "pattern_search.h"
#include "peer/audit.h"
#include "stream.h"

#define CONSTANT 0x5a
/* Fewer matching bytes than this could be chance. */
#define PROOF_BYTES 8
#define CONTEXT_BYTES 64
#define MAX_ATTEMPTS 4

struct exchange {
	struct pp_rig *rig;
	struct peerprobe_import *import;
	const struct pp_route *route;
	uint64_t base; /* position + base is the dma-buf's offset; it wraps for a later part */
	const struct pp_sink *sink;
	int attempts; /* that came to nothing */
	bool only_the_peer; /* the owner has written already, and reads back later */
	bool moved; /* the buffer moved under this attempt, which then proves nothing */
	bool evicted; /* on purpose, so system memory is no fault */
};

bool pp_rig_is_vram(const struct pp_rig *rig, const struct pp_route *route)
{
	return rig->target.source->type == PEERPROBE_MEMORY_DEVICE && !route->gpu->integrated;
}

static bool transfer_failed(struct exchange *exchange, enum pp_kind kind, int err,
			    struct pp_finding *finding)
{
	struct peerprobe_import *import = exchange->import;

	exchange->moved = err == -ESTALE;
	if (exchange->moved)
		return pp_found_skip(finding, PP_KIND_NONE, "stop other work on the GPU",
				     "the buffer kept moving");
	if (import->failed_stage == PEERPROBE_STAGE_ALIGNMENT)
		return pp_found_skip(finding, PP_KIND_NONE, "use --engine cpu for such ranges",
				     "the engine copies only multiples of %u bytes",
				     import->peer->limits.alignment);
	pp_found_fault(finding, kind, "%s", peerprobe_error());
	pp_table_mark(&import->table, import->failed_offset, finding);
	return false;
}

/* A NIC is given only what the case's way makes of the bytes from @start to @end. */
static int bind_range(const struct exchange *exchange, const struct pp_way *way, uint64_t start,
		      uint64_t end)
{
	const struct pp_rig *rig = exchange->rig;

	return pp_import_bind(exchange->import, rig->location.fd,
			      pp_way_region(way, exchange->import->size, exchange->base + start,
					    end - start, (uintptr_t)rig->target.pointer + start));
}

/* The dma-buf's own mmap is a third path, which tells a wrong table from a wrong offset. */
static bool cpu_finds_it_in_place(const struct exchange *exchange)
{
	const struct pp_buffer *target = &exchange->rig->target;
	size_t size = exchange->import->size, length = pp_min(target->size, CONTEXT_BYTES);
	uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, exchange->rig->location.fd, 0);
	bool found;

	if (bytes == MAP_FAILED)
		return false;
	found = pp_pattern_check(target->pattern, 0, bytes + exchange->base, length) == length;
	munmap(bytes, size);
	return found;
}

/* The bytes that came instead say whose they are, and a pool is mapped in one piece. */
static struct pp_optional guess_base(const struct exchange *exchange,
				     const struct pp_mismatch *data, const struct pp_buffer **owner)
{
	struct pp_pattern found;
	uint64_t origin;

	*owner = NULL;
	if (pp_mismatch_origin(data, &found, &origin))
		*owner = pp_rig_find(exchange->rig, found);
	if (!*owner)
		return (struct pp_optional){};
	return pp_known(exchange->base + data->position - origin +
			((uintptr_t)exchange->rig->target.pointer - (uintptr_t)(*owner)->pointer));
}

/* Does the peer find the whole allocation intact at another offset? */
static bool find_true_base(const struct exchange *exchange, struct pp_optional hint, uint64_t *base)
{
	const struct pp_buffer *target = &exchange->rig->target;
	struct pp_mismatch data = { target->pattern }, guard = {};

	if (target->pattern.constant || target->size < PROOF_BYTES ||
	    exchange->rig->part_end - exchange->rig->part_start < target->size)
		return false;
	if (bind_range(exchange, &(struct pp_way){}, 0, 0) ||
	    pp_search_pattern(exchange->import, target->pattern, target->size, hint, base) <= 0 ||
	    *base == exchange->base)
		return false;
	guard.expected = pp_pattern_inverse(target->pattern);
	return !pp_stream_read(&(struct pp_stream){ exchange->import, *base, 0, target->size },
			       &data, &guard) &&
	       !data.bad_bytes;
}

static void explain_bad_read(struct exchange *exchange, const struct pp_mismatch *data,
			     struct pp_result *result)
{
	struct pp_finding *finding = &result->finding;
	const struct pp_buffer *owner;
	struct pp_optional guess = guess_base(exchange, data, &owner);
	uint64_t base;
	bool elsewhere = find_true_base(exchange, guess, &base);

	if (elsewhere && cpu_finds_it_in_place(exchange)) {
		pp_found_fault(finding, PP_PAGES_MISPLACED,
			       "the peer finds the allocation at offset 0x%" PRIx64
			       " of the dma-buf, and the CPU at 0x%" PRIx64,
			       base, exchange->base);
	} else if (elsewhere) {
		result->claimed_offset = pp_known(exchange->base + result->offset);
		result->true_offset = pp_known(base + result->offset);
		result->offset_proved = true;
		pp_found_fault(finding, PP_OFFSET_WRONG,
			       "claimed offset %#" PRIx64 ", true offset %#" PRIx64
			       " (proved by content)",
			       exchange->base + result->offset, base + result->offset);
		pp_add_detail(finding, "both count from the start of a dma-buf of %s",
			      pp_size_text(exchange->import->size).text);
	}
	if (owner && owner != &exchange->rig->target) {
		/* Where those bytes belong, as seen from where the peer met them. */
		int64_t displacement = (int64_t)(exchange->base - guess.value);

		pp_add_detail(finding, "the peer read the bytes of the allocation at %p",
			      owner->pointer);
		if (finding->kind == PP_PAGES_MISPLACED && exchange->rig->location.offset &&
		    exchange->base + data->position + displacement < exchange->import->size)
			finding->displacement = pp_known(displacement);
	}
	pp_table_mark(&exchange->import->table, exchange->base + data->position, finding);
}

static bool verify_read(struct exchange *exchange, uint64_t start, uint64_t end,
			struct pp_result *result)
{
	struct pp_pattern pattern = exchange->rig->target.pattern;
	struct pp_mismatch data = { pattern, &exchange->rig->target.earlier };
	struct pp_mismatch guard = { pp_pattern_inverse(pattern) };
	struct pp_stream stream = { exchange->import, exchange->base, start, end };
	int err = pp_stream_read(&stream, &data, &guard);

	if (err)
		return transfer_failed(exchange, PP_PEER_READ_FAILED, err, &result->finding);
	if (!pp_mismatch_judge(&data, PP_PEER_READ, &result->finding)) {
		explain_bad_read(exchange, &data, result);
		return false;
	}
	if (!pp_mismatch_judge(&guard, PP_GUARD, &result->finding)) {
		pp_add_detail(&result->finding,
			      "the peer's read wrote past its range in the staging area");
		return false;
	}
	result->offset_proved |= end - start >= PROOF_BYTES && !pattern.constant;
	return true;
}

static bool check_table(const struct exchange *exchange, struct pp_result *result)
{
	const struct pp_table *table = &exchange->import->table;
	const struct peerprobe_run *run = pp_table_find(table, exchange->base + result->offset);

	result->segments = pp_known(table->segment_count);
	result->longest_segment = pp_known(pp_table_longest_segment(table));
	if (run)
		result->numa_node = (struct pp_optional){ run->place == PEERPROBE_PLACE_RAM,
							  run->numa_node };
	return pp_import_audit(exchange->import, &result->finding);
}

/* Another program may have filled the VRAM since the buffer was made. */
static bool judge_fallback(const struct exchange *exchange, enum peerprobe_attach attach,
			   struct pp_result *result)
{
	const struct pp_buffer *target = &exchange->rig->target;
	const struct pp_source_ops *ops = target->source->ops;

	pp_route_judge_fallback(exchange->route, attach, &result->finding);
	if (result->finding.verdict == PP_FAIL && ops->check_room &&
	    ops->check_room(target) == -ENOMEM)
		pp_found_skip(&result->finding, PP_RESOURCE_EXHAUSTED, NULL,
			      "the buffer went to system memory for lack of VRAM: %s",
			      peerprobe_error());
	return false;
}

static enum peerprobe_attach likely_attach(const struct peerprobe_import *import,
					   const struct pp_result *result)
{
	return pp_likely_attach(pp_peer_attach_mode(import->peer, result->way.attach));
}

static bool judge_refusal(const struct exchange *exchange, enum peerprobe_attach attach, int err,
			  struct pp_result *result)
{
	return pp_route_judge_refusal(exchange->route,
				      pp_rig_is_vram(exchange->rig, exchange->route), attach,
				      exchange->import->failed_stage, err, &result->finding);
}

static void note_placement(const struct exchange *exchange, struct pp_result *result)
{
	result->placement = pp_import_placement(exchange->import, exchange->base + result->offset,
						result->length);
	result->placement_evidence = pp_placement_evidence(exchange->import->peer,
							   result->placement);
}

static bool check_placement(const struct exchange *exchange, enum peerprobe_attach attach,
			    struct pp_result *result)
{
	note_placement(exchange, result);
	if (pp_rig_is_vram(exchange->rig, exchange->route) &&
	    result->placement & PP_PLACEMENT_SYSTEM && !exchange->evicted)
		return judge_fallback(exchange, attach, result);
	return true;
}

/* Of the attachments that the buffer has had, the one that is least likely to be given VRAM. */
static enum peerprobe_attach weakest_attach(const struct exchange *exchange,
					    const struct pp_result *result)
{
	if (!exchange->rig->met_device)
		return result->way.attach;
	return pp_max(result->way.attach, likely_attach(exchange->import, result));
}

/* What the witness sees. A device is never sent along a table that is known to be wrong. */
static bool check_mapping(struct exchange *exchange, struct pp_result *result)
{
	struct peerprobe_import *import = exchange->import;
	int err = pp_import_refresh(import);

	if (err)
		return judge_refusal(exchange, result->way.attach, err, result);
	note_placement(exchange, result);
	/* Without an attachment, nothing has yet asked the exporter to place the buffer. */
	if (!pp_import_has_table(import))
		return true;
	return check_table(exchange, result) &&
	       check_placement(exchange, weakest_attach(exchange, result), result);
}

static bool bind_and_read(struct exchange *exchange, uint64_t start, uint64_t end,
			  struct pp_result *result)
{
	struct peerprobe_import *import = exchange->import;
	int err = bind_range(exchange, &result->way, start, end);

	exchange->rig->met_device = import->peer->mover->attaches_itself;
	result->region = import->binding.region;
	if (err)
		return judge_refusal(exchange, likely_attach(import, result), err, result);
	return check_placement(exchange, likely_attach(import, result), result) &&
	       verify_read(exchange, start, end, result);
}

static bool peer_reads(struct exchange *exchange, struct pp_result *result)
{
	uint64_t start = result->offset, end = start + result->length;
	const struct pp_rig *rig = exchange->rig;

	/* A few bytes could match by chance, and a write is to follow: look around them too. */
	if (result->length < CONTEXT_BYTES &&
	    !bind_and_read(exchange, start - pp_min(start - rig->part_start, CONTEXT_BYTES),
			   pp_min(end + CONTEXT_BYTES, rig->part_end), result))
		return false;
	return bind_and_read(exchange, start, end, result);
}

static bool peer_writes(struct exchange *exchange, struct pp_result *result)
{
	struct pp_stream stream = { exchange->import, exchange->base, result->offset,
				    result->offset + result->length };
	int err = pp_stream_write(&stream, pp_pattern_inverse(exchange->rig->target.pattern));
	struct pp_optional position = {};

	if (err)
		return transfer_failed(exchange, PP_PEER_WRITE_FAILED, err, &result->finding);
	if (exchange->only_the_peer ||
	    pp_rig_verify_write(exchange->rig, result->offset, result->length, &position,
				&result->finding))
		return true;
	if (position.known)
		pp_table_mark(&exchange->import->table, exchange->base + position.value,
			      &result->finding);
	return false;
}

static struct pp_optional first_word(struct pp_pattern pattern)
{
	int64_t word;

	pp_pattern_fill(pattern, 0, &word, sizeof(word));
	return pp_known(word);
}

static bool owner_writes(const struct exchange *exchange, struct pp_result *read)
{
	struct pp_buffer *target = &exchange->rig->target;
	uint8_t constant = read->constant ? CONSTANT : 0;

	if (exchange->attempts)
		return pp_rig_rewrite(target, constant, &read->finding);
	return exchange->only_the_peer ||
	       pp_rig_write(target, pp_data_key(read->seed.value, read->name), constant,
			    &read->finding);
}

void pp_skip_write(const struct pp_result *read, struct pp_result *write)
{
	write->finding = read->finding;
	if (read->finding.verdict == PP_FAIL)
		pp_found_skip(&write->finding, PP_KIND_NONE, PP_FIX_THE_READ,
			      "the read failed, so a write could hit someone else's memory");
}

static void attempt(struct exchange *exchange, struct pp_result *read, struct pp_result *write)
{
	const struct pp_buffer *target = &exchange->rig->target;
	bool passed;

	exchange->moved = false;
	read->finding = (struct pp_finding){};
	passed = owner_writes(exchange, read) && check_mapping(exchange, read) &&
		 peer_reads(exchange, read);
	read->first_word = first_word(target->pattern);
	pp_end_case(read);
	if (!write)
		return;

	write->exporter = read->exporter;
	write->true_offset = read->true_offset;
	write->offset_proved = read->offset_proved;
	write->segments = read->segments;
	write->longest_segment = read->longest_segment;
	write->region = read->region;
	write->placement = read->placement;
	write->placement_evidence = read->placement_evidence;
	write->numa_node = read->numa_node;
	pp_skip_write(read, write);
	if (!passed)
		return;
	/* A run that is to stop does so after the pair. */
	pp_begin_case(exchange->sink, write);
	write->first_word = first_word(pp_pattern_inverse(target->pattern));
	peer_writes(exchange, write);
	pp_end_case(write);
}

static void exchange_until_still(struct exchange *exchange, struct pp_result *read,
				 struct pp_result *write)
{
	exchange->base = exchange->rig->location.offset - exchange->rig->part_start;
	do
		attempt(exchange, read, write);
	while (exchange->moved && ++exchange->attempts < MAX_ATTEMPTS);

	/* A mover that maps only when it copies may drive the buffer out each time. */
	if (exchange->moved &&
	    !check_placement(exchange, likely_attach(exchange->import, read), read) && write)
		write->finding = read->finding;
}

void pp_exchange(struct pp_rig *rig, struct peerprobe_import *import, const struct pp_route *route,
		 struct pp_result *read, struct pp_result *write, const struct pp_sink *sink)
{
	exchange_until_still(&(struct exchange){ rig, import, route, .sink = sink }, read, write);
}

void pp_exchange_unverified(struct pp_rig *rig, struct peerprobe_import *import,
			    const struct pp_route *route, struct pp_result *read,
			    struct pp_result *write, const struct pp_sink *sink)
{
	exchange_until_still(&(struct exchange){ rig, import, route, .sink = sink,
						 .only_the_peer = true },
			     read, write);
}

bool pp_exchange_reread(struct pp_rig *rig, struct peerprobe_import *import,
			const struct pp_route *route, struct pp_result *read)
{
	struct exchange exchange = { rig, import, route, rig->location.offset, .evicted = true };
	int attempts = 0;
	bool right;

	do {
		exchange.moved = false;
		read->finding = (struct pp_finding){};
		right = check_mapping(&exchange, read) && peer_reads(&exchange, read);
	} while (exchange.moved && ++attempts < MAX_ATTEMPTS);
	return right;
}
