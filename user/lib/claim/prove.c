// SPDX-License-Identifier: MIT
/* Compare what the pointer's owner sees with what the peer does. */
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "level_zero/gpu.h"
#include "locate.h"
#include "prove.h"

#define SAMPLE_SIZE 64

struct proof {
	const struct peerprobe_claim *claim;
	struct pp_facts *facts;
	struct peerprobe_import import;
	struct peerprobe_gpu gpu;
	/* The bytes to look for: the claim's, within the allocation, and never very few. */
	uint8_t *start;
	uint64_t length;
	uint64_t lead; /* from @start to the claim's pointer */

	uint8_t *bounce;

	bool claim_matches;
	uint64_t found_at; /* of @start */
};

/* By way of memory that can be left to a GPU that never finishes. */
static int read_as_owner(struct proof *proof, void *data, const void *pointer, size_t length)
{
	bool on_host = proof->facts->type == PEERPROBE_MEMORY_HOST;
	int err = on_host ? 0 : peerprobe_copy(&proof->gpu, proof->bounce, pointer, length);

	if (!err)
		memcpy(data, on_host ? pointer : proof->bounce, length);
	return err;
}

static int write_as_owner(struct proof *proof, const void *data, size_t length)
{
	bool on_host = proof->facts->type == PEERPROBE_MEMORY_HOST;

	memcpy(on_host ? proof->start : proof->bounce, data, length);
	return on_host ? 0 : peerprobe_copy(&proof->gpu, proof->start, proof->bounce, length);
}

static int read_content(void *owner, uint64_t position, void *data, size_t length)
{
	struct proof *proof = owner;

	return read_as_owner(proof, data, proof->start + position, length);
}

static void choose_content(struct proof *proof)
{
	const struct pp_facts *facts = proof->facts;
	uint64_t inside = (uintptr_t)proof->claim->pointer - facts->base;
	uint64_t rest = pp_min(facts->length - inside, facts->dmabuf_size);

	if (facts->evidence && facts->true_offset < facts->dmabuf_size)
		rest = pp_min(rest, facts->dmabuf_size - facts->true_offset);
	proof->length = pp_min(pp_max(proof->claim->length, SAMPLE_SIZE), rest);
	if (proof->length < SAMPLE_SIZE)
		proof->lead = pp_min(SAMPLE_SIZE - proof->length, inside);
	proof->length += proof->lead;
	proof->start = (uint8_t *)proof->claim->pointer - proof->lead;
}

static int look(struct proof *proof)
{
	struct pp_content content = { proof->length, read_content, proof };
	const struct pp_facts *facts = proof->facts;
	struct pp_guesses guesses = {
		proof->claim->offset - proof->lead,
		{ facts->evidence, (int64_t)(facts->true_offset - proof->lead) },
	};
	int sighting = pp_locate(&proof->import, &content, &guesses, &proof->found_at);

	proof->claim_matches = guesses.claimed_matches;
	return sighting;
}

/* Memory that is being written differs between two reads, and that must not condemn a claim. */
static int look_steadily(struct proof *proof, bool metadata_objects)
{
	int sighting = look(proof);
	uint64_t found_at = proof->found_at;

	if (sighting <= PP_NOWHERE || proof->claim_matches || metadata_objects)
		return sighting;
	if (look(proof) != sighting || proof->claim_matches || proof->found_at != found_at)
		return PP_NOWHERE;
	return sighting;
}

/* The owner writes the tag, so a wrong claim cannot misdirect it. */
static int look_with_tag(struct proof *proof, bool *restored)
{
	size_t length = pp_min(proof->length, SAMPLE_SIZE);
	uint8_t saved[SAMPLE_SIZE], tag[SAMPLE_SIZE];
	int sighting;

	if (getrandom(tag, sizeof(tag), 0) != sizeof(tag))
		return PP_AMBIGUOUS;
	sighting = read_as_owner(proof, saved, proof->start, length);
	if (sighting)
		return sighting;
	sighting = write_as_owner(proof, tag, length) ?: look(proof);
	*restored = !write_as_owner(proof, saved, length);
	return sighting;
}

/* Pools and reservations are mapped in one piece, so a wrong offset is a nearby pointer. */
static void find_whose_bytes(struct proof *proof)
{
	const struct peerprobe_claim *claim = proof->claim;
	struct pp_facts *facts = proof->facts;
	uintptr_t got = (uintptr_t)claim->pointer + (claim->offset - facts->true_offset);
	uint8_t owners[SAMPLE_SIZE], peers[SAMPLE_SIZE];
	size_t length = 0;
	void *base = NULL;

	facts->peer_got = 0;
	if (claim->offset == facts->true_offset || claim->offset >= facts->dmabuf_size ||
	    pp_ze_try(zeMemGetAddressRange, claim->context, (void *)got, &base, &length) ||
	    got - (uintptr_t)base >= length)
		return;
	length = pp_min(length - (got - (uintptr_t)base), SAMPLE_SIZE);
	if (!read_as_owner(proof, owners, (void *)got, length) &&
	    !peerprobe_read(&proof->import, claim->offset, peers, length) &&
	    !memcmp(owners, peers, length)) {
		facts->peer_got = got;
		facts->peer_got_base = (uintptr_t)base;
	}
}

/* Keep the kind that the metadata suggests, but do not call it proved. */
static void undecided(struct pp_finding *finding, const char *remedy, const char *why)
{
	pp_found_skip(finding, finding->kind, remedy, "%s", why);
}

static void lacks_consent(const struct peerprobe_import *import, struct pp_finding *finding)
{
	undecided(finding,
		  strcmp(import->exporter, "i915") ?
			  "see what 'peerprobe doctor' says about the kernel and the route" :
			  "use xe, or Intel's own i915 and a peer that has a route to the GPU",
		  "content was not compared, as attaching could move the program's memory");
}

static void conclude(struct proof *proof, int sighting, struct pp_finding *finding)
{
	struct pp_facts *facts = proof->facts;

	if (proof->import.bound) {
		facts->placement = pp_import_placement(&proof->import, proof->claim->offset,
						       proof->claim->length);
		facts->by_table = pp_import_has_table(&proof->import);
	}
	if (facts->placement || proof->import.was_read)
		facts->engine = proof->import.peer->mover->engine;
	if (sighting == PP_ONCE) {
		facts->evidence = PEERPROBE_EVIDENCE_CONTENT;
		facts->true_offset = proof->found_at + proof->lead;
		find_whose_bytes(proof);
		pp_claim_judge(proof->claim, facts, finding);
	} else if (sighting < 0 && proof->import.failed_stage == PEERPROBE_STAGE_CONSENT) {
		lacks_consent(&proof->import, finding);
	} else if (sighting < 0) {
		undecided(finding, "see whether 'peerprobe check' passes", peerprobe_error());
	} else if (sighting == PP_NOWHERE ||
		   (!proof->claim_matches && finding->verdict == PP_PASS)) {
		undecided(finding, "let the program's work finish, or allocate for export",
			  "the peer cannot find these bytes; they may be changing, or compressed");
	} else if (proof->claim_matches) {
		undecided(finding, "write distinct data first, or allow tagging",
			  "content cannot decide: the same bytes are at several offsets");
	} else if (finding->verdict != PP_FAIL) {
		pp_found_fault(finding, PP_OFFSET_WRONG,
			       "other bytes are at the claimed offset 0x%" PRIx64,
			       proof->claim->offset);
	}
}

static int prepare(struct proof *proof, struct peerprobe_peer *peer, bool may_move)
{
	const struct pp_facts *facts = proof->facts;
	bool on_host = facts->type == PEERPROBE_MEMORY_HOST;
	int err;

	choose_content(proof);
	/* Host memory has nowhere to be moved to, if the fd is known to be its own. */
	may_move |= on_host && facts->evidence;
	err = pp_import_init(&proof->import, peer, proof->claim->fd,
			     pp_ze_pci_address(facts->device).text, PEERPROBE_ATTACH_DYNAMIC,
			     may_move ? PEERPROBE_IMPORT_MAY_MOVE : 0);
	if (err || on_host)
		return err;
	proof->bounce = malloc(pp_min(proof->length, PP_CHUNK) + SAMPLE_SIZE);
	if (!proof->bounce)
		return pp_no_memory();
	return pp_gpu_borrow(&proof->gpu, proof->claim->context, facts->device);
}

int pp_claim_prove(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		   unsigned int leave, struct pp_facts *facts, struct pp_finding *finding)
{
	struct proof proof = { .claim = claim, .facts = facts };
	struct pp_finding by_metadata;
	bool restored = true;
	int sighting;

	pp_claim_judge(claim, facts, finding);
	if (!facts->dmabuf_size || facts->other_dmabuf || finding->kind == PP_RANGE_NOT_COVERED)
		return 0;
	by_metadata = *finding;

	sighting = prepare(&proof, peer, leave & PP_MAY_MOVE) ?:
			   look_steadily(&proof, finding->verdict == PP_FAIL);
	if (sighting == PP_AMBIGUOUS && leave & PP_MAY_TAG)
		sighting = look_with_tag(&proof, &restored);
	conclude(&proof, sighting, finding);

	/* These two are wrong wherever the bytes are. */
	if (finding->verdict == PP_SKIP &&
	    (by_metadata.kind == PP_OFFSET_IS_ADDRESS || by_metadata.kind == PP_IOVA_MISALIGNED))
		*finding = by_metadata;

	if (!proof.gpu.hung)
		free(proof.bounce);
	pp_gpu_return(&proof.gpu);
	pp_import_fini(&proof.import);
	if (!restored)
		return pp_fail(-EIO, "the GPU failed with a tag in place; rewrite %d bytes at %p",
			       SAMPLE_SIZE, proof.start);
	return 0;
}
