// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "diagnosis.h"

static enum pp_answer both(enum pp_answer a, enum pp_answer b)
{
	return a < b ? a : b;
}

/* An integrated GPU is harmless beside a discrete one. */
static void require_discrete_gpu(struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark *remark;

	for (size_t i = 0; i < facts->gpu_count; i++)
		if (!facts->gpus[i].info.integrated)
			return;
	remark = pp_remark(diagnosis, "gpu/discrete");
	pp_say(remark, PP_STATUS_PROBLEM, "%s",
	       facts->gpu_count ? "only a discrete GPU has VRAM for a peer to reach" :
				  "there is no Intel GPU on the PCI bus");
	if (facts->gpu_count && facts->gpus->info.chosen_because)
		pp_advise(remark, "name a discrete GPU, or leave out --device");
	else
		pp_advise(remark, "use an Arc, Flex or Max card, or the simulated one: %s",
			  "'peerprobe-lab -- peerprobe doctor'");
}

static void judge_gpus(struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;

	for (size_t i = 0; i < facts->gpu_count; i++) {
		const struct pp_gpu_facts *gpu = &facts->gpus[i];
		enum pp_answer answer = pp_judge_gpu(diagnosis, gpu);
		const struct pp_remark *route;

		if (gpu->info.integrated)
			continue;
		route = pp_judge_routes(diagnosis, gpu, answer);
		answer = both(answer, route ? pp_worth_of(route) : PP_NO);
		answer = both(answer, diagnosis->kernel);
		if (answer > diagnosis->answer) {
			diagnosis->answer = answer;
			diagnosis->best_route = route;
		}
	}
	require_discrete_gpu(diagnosis);
}

int pp_diagnose(struct pp_diagnosis *diagnosis, const struct pp_machine *facts)
{
	*diagnosis = (struct pp_diagnosis){ .facts = facts, .answer = PP_NO };
	diagnosis->end = &diagnosis->remarks;

	diagnosis->kernel = pp_judge_kernel(diagnosis);
	pp_judge_module(diagnosis);
	pp_judge_runtime(diagnosis);
	pp_judge_iommu(diagnosis);
	pp_judge_dma(diagnosis);
	pp_judge_yama(diagnosis);
	judge_gpus(diagnosis);
	pp_judge_next(diagnosis);
	pp_judge_movers(diagnosis);
	return *diagnosis->spare.name ? pp_no_memory() : 0;
}

void pp_diagnosis_fini(struct pp_diagnosis *diagnosis)
{
	while (diagnosis->remarks) {
		struct pp_remark *remark = diagnosis->remarks;

		diagnosis->remarks = remark->next;
		free(remark);
	}
}
