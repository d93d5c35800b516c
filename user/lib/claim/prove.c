// SPDX-License-Identifier: MIT
/* Compare what the pointer's owner sees with what the peer does. */
#include <string.h>
#include <sys/random.h>

#include "claim.h"
#include "level_zero/gpu.h"
#include "locate.h"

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

	bool claim_matches;
};

static int owner_copy(struct proof *proof, void *destination, const void *source, size_t length)
{
	if (proof->facts->type != PEERPROBE_MEMORY_HOST)
		return peerprobe_copy(&proof->gpu, destination, source, length);
	memcpy(destination, source, length);
	return 0;
}

static int read_content(void *owner, uint64_t position, void *data, size_t length)
{
	struct proof *proof = owner;

	return owner_copy(proof, data, proof->start + position, length);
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
	struct pp_facts *facts = proof->facts;
	uint64_t guesses[] = { proof->claim->offset - proof->lead,
			       facts->true_offset - proof->lead };
	size_t guess_count = facts->evidence && guesses[0] != guesses[1] ? 2 : 1;
	unsigned int matches;
	uint64_t offset = 0;
	int sighting = pp_locate(&proof->import, &content, guesses, guess_count, &offset, &matches);

	proof->claim_matches = matches & 1;
	if (sighting == PP_ONCE) {
		facts->evidence = PEERPROBE_EVIDENCE_CONTENT;
		facts->true_offset = offset + proof->lead;
	}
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
	sighting = owner_copy(proof, saved, proof->start, length);
	if (sighting)
		return sighting;
	sighting = owner_copy(proof, proof->start, tag, length) ?: look(proof);
	*restored = !owner_copy(proof, proof->start, saved, length);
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
	    pp_ze.zeMemGetAddressRange(claim->context, (void *)got, &base, &length) ||
	    got - (uintptr_t)base >= length)
		return;
	length = pp_min(length - (got - (uintptr_t)base), SAMPLE_SIZE);
	if (!owner_copy(proof, owners, (void *)got, length) &&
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

static void conclude(struct proof *proof, int sighting, struct pp_finding *finding)
{
	if (sighting == PP_ONCE) {
		find_whose_bytes(proof);
		pp_claim_judge(proof->claim, proof->facts, finding);
	} else if (sighting < 0) {
		undecided(finding, "see whether 'peerprobe check' passes", peerprobe_error());
	} else if (sighting == PP_NOWHERE) {
		undecided(finding, "let the program's work finish, or allocate for export",
			  "the peer finds these bytes nowhere: they are changing, or compressed");
	} else if (proof->claim_matches) {
		undecided(finding, "write distinct data first, or allow tagging",
			  "content cannot decide: the same bytes are at several offsets");
	} else if (finding->verdict != PP_FAIL) {
		pp_found_fault(finding, PP_OFFSET_WRONG,
			       "other bytes are at the claimed offset 0x%" PRIx64
			       "; the pointer's are at several",
			       proof->claim->offset);
		proof->facts->evidence = PEERPROBE_EVIDENCE_NONE;
	}
}

static int prepare(struct proof *proof, struct peerprobe_peer *peer)
{
	const struct pp_facts *facts = proof->facts;
	bool on_host = facts->type == PEERPROBE_MEMORY_HOST;
	int err;

	choose_content(proof);
	/* Host memory has nowhere to be moved to. */
	err = pp_import_init(&proof->import, peer, proof->claim->fd,
			     pp_ze_pci_address(facts->device).text, PEERPROBE_ATTACH_DYNAMIC,
			     on_host ? PEERPROBE_IMPORT_MAY_MOVE : 0);
	if (err || on_host)
		return err;
	return pp_gpu_borrow(&proof->gpu, proof->claim->context, facts->device);
}

int pp_claim_prove(struct peerprobe_peer *peer, const struct peerprobe_claim *claim, bool may_tag,
		   struct pp_facts *facts, struct pp_finding *finding)
{
	struct proof proof = { .claim = claim, .facts = facts };
	struct pp_finding by_metadata;
	bool restored = true;
	int sighting;

	pp_claim_judge(claim, facts, finding);
	if (!facts->dmabuf_size || facts->other_dmabuf || finding->kind == PP_RANGE_NOT_COVERED)
		return 0;
	by_metadata = *finding;

	sighting = prepare(&proof, peer) ?: look(&proof);
	if (sighting == PP_AMBIGUOUS && may_tag)
		sighting = look_with_tag(&proof, &restored);
	conclude(&proof, sighting, finding);

	/* These two are wrong wherever the bytes are. */
	if (finding->verdict == PP_SKIP &&
	    (by_metadata.kind == PP_OFFSET_IS_ADDRESS || by_metadata.kind == PP_IOVA_MISALIGNED))
		*finding = by_metadata;

	pp_gpu_return(&proof.gpu);
	pp_import_fini(&proof.import);
	if (!restored)
		return pp_fail(-EIO, "the GPU failed with a tag in place; rewrite %d bytes at %p",
			       SAMPLE_SIZE, proof.start);
	return 0;
}
