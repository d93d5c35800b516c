// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>

#include "rank.h"

/*
 * Launchers start one another, and the innermost one tells its processes apart. torchrun is
 * always innermost and Slurm outermost. A bare RANK may be left over from a job's script.
 */
static const struct {
	const char *rank;
	const char *only_with;
} variables[] = {
	{ "RANK", "TORCHELASTIC_RUN_ID" },
	{ "OMPI_COMM_WORLD_RANK" },
	{ "PMIX_RANK" },
	{ "PMI_RANK" },
	{ "PALS_RANKID" },
	{ "RANK" },
	{ "SLURM_PROCID" },
};

struct pp_optional pp_rank(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *text = getenv(variables[i].rank), *mark = variables[i].only_with;
		char *end;
		long rank;

		if (!text || !*text || (mark && !getenv(mark)))
			continue;
		rank = strtol(text, &end, 10);
		if (isdigit((unsigned char)*text) && !*end && rank <= INT32_MAX)
			return pp_known(rank);
		break;
	}
	return (struct pp_optional){};
}
