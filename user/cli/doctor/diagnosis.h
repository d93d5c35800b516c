/* SPDX-License-Identifier: MIT */
/* What the facts mean. The judge_*.c files see nothing else, and touch nothing. */
#ifndef PP_DOCTOR_DIAGNOSIS_H
#define PP_DOCTOR_DIAGNOSIS_H

#include "judge/kind.h"
#include "path.h"

struct pp_lines {
	char items[24][160];
	unsigned int count;
};

enum pp_status {
	PP_STATUS_OK,
	PP_STATUS_NOTE, /* a mover is lacking, and another makes up for it */
	PP_STATUS_WARNING, /* it limits what can be done or tested */
	PP_STATUS_UNKNOWN,
	PP_STATUS_PROBLEM, /* it stops peer-to-peer, or its test */
};

/* Who decided whether a route is allowed. */
enum pp_route_evidence {
	PP_BY_SYSFS,
	PP_BY_KERNEL,
	PP_BY_TRIAL,
};

/* Would the peer be given VRAM? */
struct pp_reach {
	enum pp_answer answer;
	char why[512]; /* "cause; remedy", unless the answer is yes */
};

/* All but PP_STATUS_OK have a remedy. */
struct pp_remark {
	char name[160]; /* the topic, then a stable name after a slash */
	char subject[112]; /* which device it is about, or "" */
	enum pp_status status;
	enum pp_kind kind;
	char reason[384];
	char remedy[512];
	struct pp_lines details;
	struct pp_lines commands; /* that carry out the remedy */
	const char *mover; /* the one that it is about, or NULL */

	/* Only of a route. */
	const struct pp_gpu_facts *gpu;
	const struct pp_peer_facts *peer;
	struct pp_path path;
	enum pp_answer allowed;
	enum pp_route_evidence evidence;
	struct pp_reach reach;

	struct pp_remark *next;
};

struct pp_diagnosis {
	const struct pp_machine *facts;
	struct pp_remark *remarks;
	enum peerprobe_iommu iommu; /* the strictest that any peer has */
	enum pp_answer answer; /* can some peer reach some GPU's VRAM? */
	const struct pp_remark *best_route; /* the one that gives that answer, or NULL */
	const struct pp_remark *way; /* the route of the shortest way to a verdict, or NULL */
	char next[384]; /* the command for that */

	/* What the first topics found, for the later ones. */
	enum pp_answer kernel;
	bool module_is_ready; /* for root */
	bool has_free_channel;

	struct pp_remark **end;
	struct pp_remark spare; /* takes what there is no memory for */
};

/**
 * pp_diagnose() - say whether peer-to-peer can work, and what to change
 * @diagnosis: Filled in. The caller calls pp_diagnosis_fini(), even after a failure.
 * @facts: After pp_machine_choose(). They must outlive @diagnosis.
 *
 * Return: 0 or -ENOMEM.
 */
int pp_diagnose(struct pp_diagnosis *diagnosis, const struct pp_machine *facts);
void pp_diagnosis_fini(struct pp_diagnosis *diagnosis);

/* Add a remark with this name. Never NULL. */
PP_PRINTF(2, 3) struct pp_remark *pp_remark(struct pp_diagnosis *diagnosis, const char *name, ...);
PP_PRINTF(3, 4)
void pp_say(struct pp_remark *remark, enum pp_status status, const char *reason, ...);
PP_PRINTF(2, 3) void pp_advise(struct pp_remark *remark, const char *remedy, ...);
PP_PRINTF(2, 3) void pp_add_line(struct pp_lines *lines, const char *line, ...);
#define pp_explain(remark, ...) pp_add_line(&(remark)->details, __VA_ARGS__)
#define pp_prescribe(remark, ...) pp_add_line(&(remark)->commands, __VA_ARGS__)
/* Take the reason and remedy from one of the library's messages, which has "; " between them. */
void pp_say_error(struct pp_remark *remark, enum pp_status status, const char *message);

/* What a person has yet to do before the doctor can ask the module, as in "load the module". */
const char *pp_way_to_ask_module(const struct pp_machine *facts);

/* The topics. Those that return an answer say whether their part allows peer-to-peer. */
enum pp_answer pp_judge_kernel(struct pp_diagnosis *diagnosis);
void pp_judge_module(struct pp_diagnosis *diagnosis);
void pp_judge_runtime(struct pp_diagnosis *diagnosis);
enum pp_answer pp_judge_gpu(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu);
void pp_judge_iommu(struct pp_diagnosis *diagnosis);
void pp_judge_dma(struct pp_diagnosis *diagnosis);
void pp_judge_yama(struct pp_diagnosis *diagnosis);
/* @exports is the answer of pp_judge_gpu(). Returns the GPU's best route, or NULL. */
const struct pp_remark *pp_judge_routes(struct pp_diagnosis *diagnosis,
					const struct pp_gpu_facts *gpu, enum pp_answer exports);
void pp_judge_reach(const struct pp_diagnosis *diagnosis, struct pp_remark *route,
		    enum pp_answer exports);
/* What a route adds to the diagnosis's answer. */
enum pp_answer pp_worth_of(const struct pp_remark *route);
/* These two come last, in this order. */
void pp_judge_next(struct pp_diagnosis *diagnosis);
void pp_judge_movers(struct pp_diagnosis *diagnosis);

#endif
