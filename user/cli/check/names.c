// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/exit.h"
#include "harness/sweep.h"
#include "names.h"
#include "peer/module_movers.h"

#define NEAREST 3

struct nearest {
	const char *wanted;
	struct {
		char name[PP_CASE_NAME_SIZE];
		size_t distance;
	} items[NEAREST + 1];
	size_t count;
};

/* The letters to change in @glob so that it fits @name, or the start of that up to a slash. */
static size_t distance_between(const char *glob, const char *name)
{
	size_t length = strlen(name), row[PP_CASE_NAME_SIZE], best;

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *glob; glob++) {
		size_t diagonal = row[0];

		row[0] += *glob != '*';
		for (size_t j = 1; j <= length; j++) {
			bool same = *glob == '?' ||
				    tolower((uint8_t)*glob) == tolower((uint8_t)name[j - 1]);
			size_t gap = pp_min(row[j], row[j - 1]), changed = diagonal + !same;

			diagonal = row[j];
			row[j] = *glob == '*' ? gap : pp_min(gap + 1, changed);
		}
	}
	best = row[length];
	for (size_t j = 0; j < length; j++)
		best = name[j] == '/' ? pp_min(best, row[j]) : best;
	return best;
}

static bool keep_if_near(void *context, const struct pp_result *result)
{
	struct nearest *nearest = context;
	size_t distance = distance_between(nearest->wanted, result->name), at = nearest->count;

	for (; at && nearest->items[at - 1].distance > distance; at--)
		nearest->items[at] = nearest->items[at - 1];
	memcpy(nearest->items[at].name, result->name, sizeof(result->name));
	nearest->items[at].distance = distance;
	nearest->count = pp_min(nearest->count + 1, NEAREST);
	return true;
}

static bool count_one(void *count, const struct pp_result *result)
{
	++*(size_t *)count;
	return true;
}

size_t count_cases(struct pp_check *check)
{
	size_t count = 0;

	pp_check_list(check, &(struct pp_sink){ count_one, &count });
	return count;
}

static int unknown_case(struct pp_check *check, const char *glob)
{
	struct nearest nearest = { glob };
	char names[NEAREST * PP_CASE_NAME_SIZE] = "";

	check->plan.cases.count = 0;
	pp_check_list(check, &(struct pp_sink){ keep_if_near, &nearest });
	for (size_t i = 0; i < nearest.count; i++)
		pp_append(names, sizeof(names), "%s%s", i ? ", " : "", nearest.items[i].name);
	return pp_fail(-EINVAL,
		       "--case: no case fits '%.100s'; the nearest are %s; --list shows all", glob,
		       names);
}

/* On a machine that lacks its GPU, the run says that instead. */
static bool lacks_only_a_gpu(const struct pp_check *check, const char *glob)
{
	struct pp_text memory;

	snprintf(memory.text, sizeof(memory.text), "%.*s", (int)strcspn(glob, "/"), glob);
	for (const struct pp_source *source = pp_sources; source->memory; source++)
		if (source->ops->needs_gpu && pp_glob_fits(memory.text, source->memory))
			return *check->no_gpu && !check->workspaces->gpu;
	return false;
}

int need_known_cases(struct pp_check *check)
{
	struct pp_selection all = check->plan.cases;
	int err = 0;

	for (size_t i = 0; !err && check->route_count && i < all.count; i++) {
		check->plan.cases = (struct pp_selection){ all.globs + i, 1 };
		if (!count_cases(check) && !lacks_only_a_gpu(check, all.globs[i].text))
			err = unknown_case(check, all.globs[i].text);
	}
	check->plan.cases = all;
	return err;
}

static bool print_name(void *unused, const struct pp_result *result)
{
	return puts(result->name) >= 0;
}

/* So that a list of known failures can be written away from the machine. */
static int assume_a_channel(struct pp_check *check, const struct pp_check_options *options)
{
	static struct peerprobe_peer channel = { .mover = &pp_dma_mover };
	static const struct pp_gpu_info gpu;

	complain("these are the names for a GPU and a DMA channel, since %s", peerprobe_error());
	check->plan = options->plan;
	check->routes[0] = (struct pp_route){ &gpu, &channel };
	check->route_count = 1;
	*check->no_gpu = '\0';
	return pp_plan_complete(&check->plan);
}

int list_cases(const struct check_request *request)
{
	const struct pp_check_options *options = &request->options;
	static struct pp_check check;
	int err;

	if (request->sweeps) {
		puts(PP_SWEEP);
	} else {
		err = pp_check_init(&check, options);
		if (pp_check_is_unfit(err) && !options->peer && !options->device &&
		    options->engine != PP_ENGINE_RDMA && options->engine != PP_ENGINE_GPU)
			err = assume_a_channel(&check, options);
		else if (!err && *check.no_gpu && !check.workspaces->gpu)
			complain("Level Zero's cases are left out, since %s", check.no_gpu);
		if (err ?: need_known_cases(&check))
			die("%s", peerprobe_error());
		pp_check_list(&check, &(struct pp_sink){ print_name });
		pp_check_fini(&check);
	}
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the names: %s", strerror(errno));
	return PP_EXIT_PASS;
}
