// SPDX-License-Identifier: MIT
/* What a registration costs each time that no cache saves it. */
#include "bench.h"

#define ROUNDS 7
#define SMALLEST (64 * KIB)
#define SIZE_FACTOR 16

static uint64_t median(const struct pp_samples *samples)
{
	return (uint64_t)pp_samples_spread(samples).median;
}

static int measure(struct pp_stand *stand, const struct pp_rig *rig, struct pp_import_point *point)
{
	struct pp_samples attach = {}, pin = {}, map = {}, unmap = {};

	for (int round = 0; round < ROUNDS; round++) {
		struct peerprobe_import import;
		int err = pp_stand_import(stand, rig, point->attach.value, &import);
		uint64_t start = pp_now_ns();

		if (err)
			return err;
		pp_import_fini(&import);
		pp_samples_add(&unmap, (double)(pp_now_ns() - start));
		pp_samples_add(&attach, (double)import.attach_ns);
		pp_samples_add(&pin, (double)import.pin_ns);
		pp_samples_add(&map, (double)import.map_ns);
	}
	point->attach_ns = median(&attach);
	point->pin_ns = median(&pin);
	point->map_ns = median(&map);
	point->unmap_ns = median(&unmap);
	return 0;
}

/* Only the device's own calls are timed, and not the witness. */
static int measure_own(struct pp_stand *stand, const struct pp_rig *rig,
		       struct pp_import_point *point)
{
	const struct pp_mover *mover = stand->check.routes->peer->mover;
	struct pp_samples bind = {}, unbind = {};
	struct peerprobe_import import;
	int err = pp_stand_import(stand, rig, PEERPROBE_ATTACH_DYNAMIC, &import);

	for (int round = 0; !err && round < ROUNDS; round++) {
		uint64_t start = pp_now_ns(), middle;

		mover->unbind(&import);
		middle = pp_now_ns();
		if (mover->bind(&import, &import.binding))
			err = pp_fail(-EIO, "%s", import.complaint);
		pp_samples_add(&unbind, (double)(middle - start));
		pp_samples_add(&bind, (double)(pp_now_ns() - middle));
	}
	pp_import_fini(&import);
	if (err)
		return err;
	point->attach_ns = median(&bind);
	point->unmap_ns = median(&unbind);
	return 0;
}

/* A mode that is refused gets one note, and is added to @refused. */
static void measure_modes(struct pp_bench *bench, struct pp_stand *stand, const struct pp_rig *rig,
			  unsigned int *refused)
{
	const struct peerprobe_peer *peer = stand->check.routes->peer;
	bool own = peer->mover->attaches_itself;

	for (int mode = 0; pp_attach_names[mode] && !(own && mode); mode++) {
		struct pp_import_point *point = &bench->imports[bench->import_count];

		if (*refused & 1U << mode)
			continue;
		*point = (struct pp_import_point){ pp_peer_attach_mode(peer, mode),
						   rig->target.size, .in_one_call = own };
		if (!(own ? measure_own : measure)(stand, rig, point)) {
			bench->import_count++;
			continue;
		}
		pp_bench_note(bench, "no %s import from %s on: %s",
			      own ? peer->id.name : pp_attach_names[mode],
			      pp_size_text(point->size).text, peerprobe_error());
		*refused |= 1U << mode;
	}
}

int pp_bench_imports(struct pp_bench *bench, struct pp_stand *stand)
{
	const struct pp_buffer *largest = &stand->rig.target;
	unsigned int refused = 0;
	int err = 0;

	for (uint64_t size = SMALLEST; !err && size < largest->size; size *= SIZE_FACTOR) {
		struct pp_finding finding;
		struct pp_rig rig;

		if (pp_rig_init(&rig, largest->workspace, largest->source, size, 0, &finding))
			measure_modes(bench, stand, &rig, &refused);
		else
			pp_bench_note(bench, "no import of %s: %s", pp_size_text(size).text,
				      finding.reason);
		pp_rig_fini(&rig);
		err = pp_bench_go_on(bench, "import");
	}
	/* An exporter may make a second mapping for less than the first. */
	pp_import_fini(&stand->import);
	if (!err)
		measure_modes(bench, stand, &stand->rig, &refused);
	return err;
}
