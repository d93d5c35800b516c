/* SPDX-License-Identifier: MIT */
/* What the peer's benchmarks run on: a buffer whose every byte the peer has been seen to reach. */
#ifndef PP_STAND_H
#define PP_STAND_H

#include "dmatest.h"
#include "harness/check.h"
#include "harness/rig.h"
#include "harness/stream.h"

struct pp_stand {
	struct pp_check check;
	struct pp_rig rig;
	struct peerprobe_import import;
	struct pp_stream stream; /* all of the buffer that one dma-buf holds */
	struct pp_result proof; /* of that first read */
};

/*
 * Take the first memory in @options that the peer can reach, in its one size. Returns an error of
 * pp_check_init(); -ENODEV if there is none; or -EBADMSG if the read failed. Call
 * pp_stand_close() either way.
 */
int pp_stand_open(struct pp_stand *stand, const struct pp_check_options *options);
void pp_stand_close(struct pp_stand *stand);

/* Import the dma-buf of @rig, which need not be the stand's own. */
int pp_stand_import(struct pp_stand *stand, const struct pp_rig *rig, enum peerprobe_attach attach,
		    struct peerprobe_import *import);

/* Give the peer's channel up for as long as dmatest runs on it. */
int pp_stand_run_dmatest(struct pp_stand *stand, struct pp_dmatest *dmatest);

#endif
