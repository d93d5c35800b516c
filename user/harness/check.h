/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_H
#define PP_CHECK_H

#include "harness/sources/given.h"
#include "matrix.h"
#include "workspace.h"

#define PP_MAX_GPUS 64
#define PP_MAX_PEERS 64
#define PP_MAX_ROUTES 1024

struct pp_check_options {
	struct pp_plan plan;
	int fd; /* if the plan has an inherited dma-buf */
	const char *device;
	const char *peer;
	enum pp_engine engine; /* or none, for the best */
	const char *affinity_mask; /* that isolates @device, to test its pools alone; or NULL */
	bool one_peer; /* although none was named */
	bool force_pools; /* for the same purpose, where a mask would hide the peer */
	const char *why_no_module; /* if it is installed and did not load; or NULL */
	struct pp_roll roll; /* of the GPUs, from before Level Zero was started */
};

/* A NIC or GPU that cannot move data here. */
struct pp_refusal {
	char peer[64]; /* "" if it is not known which one was meant */
	char message[384]; /* "cause; remedy" */
};

/* The devices of one run. The first of each is the main one, on which the whole plan runs. */
struct pp_check {
	struct pp_plan plan;
	struct pp_workspace workspaces[PP_MAX_GPUS];
	size_t workspace_count;
	struct pp_given given; /* if the main workspace points to it */
	struct peerprobe_peer *peers[PP_MAX_PEERS];
	size_t peer_count;
	struct pp_refusal refusals[PP_MAX_PEERS];
	size_t refusal_count;
	/* Every GPU with every peer that is not on its own card. */
	struct pp_route routes[PP_MAX_ROUTES];
	size_t route_count;
	struct pp_roll roll;
	/* Why Level Zero's cases cannot run, or not on every GPU; or "". */
	char no_gpu[512];
	bool unopened_gpu; /* and the kernel has one on which they should */
	/* Devices that could not be used, in sentences. */
	char left_out[512];
	/* Why the main peer has no table, or "". */
	char no_table[384];
};

/* -ENODEV: nothing can run, as no_gpu or a refusal explains. Call pp_check_fini() either way. */
int pp_check_init(struct pp_check *check, const struct pp_check_options *options);
void pp_check_fini(struct pp_check *check);

/* Does that error say what the machine lacks, and not that the options make no sense? */
bool pp_check_is_unfit(int err);

/* False if @sink stopped it, or it could not go on. */
bool pp_check_run(struct pp_check *check, const struct pp_sink *sink);

/* Give @sink the names of the cases that would run. */
void pp_check_list(struct pp_check *check, const struct pp_sink *sink);

/* The plan on the main route. */
struct pp_matrix pp_check_matrix_of(struct pp_check *check, const struct pp_sink *sink);

#endif
