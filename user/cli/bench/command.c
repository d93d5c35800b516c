// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "base/wording.h"
#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/stop.h"
#include "report.h"

#define SMALLEST_SIZE (64 * KIB)

enum part {
	PATTERN,
	TRANSFER,
	IMPORT,
	PARTS
};

static const char *const part_names[] = { "pattern", "transfer", "import", NULL };

static struct {
	struct pp_check_options check;
	uint64_t size;
	bool parts[PARTS];
	bool insists; /* on what it named, so that a machine without it is an error */
} request = { .size = PP_BENCH_SIZE };

static struct progress progress;

static int parse_memory(const char *value)
{
	request.insists = true;
	return pp_plan_add_memory(&request.check.plan, value);
}

static const struct pp_option options[] = {
	{ "size", "SIZE", "The size of the buffer. The default is 256M.", .size = &request.size },
	{ "memory", "LIST",
	  "Kinds of memory, named as for check. The first that the peer can reach is "
	  "measured.",
	  memory_names, .parse = parse_memory },
	{ "device", "GPU", "The GPU whose memory is used: " GPU_FORMS ".",
	  .text = &request.check.device },
	{ "peer", "PEER", "The device that imports the memory: " PEER_FORMS ".",
	  .text = &request.check.peer },
	ENGINE_OPTION(request.check.engine),
	{}
};

static void complete_request(char *const *named)
{
	request.insists |= *named || request.check.device || request.check.peer ||
			   request.check.engine;
	for (int part = 0; part < PARTS; part++)
		request.parts[part] = !*named;
	for (; *named; named++) {
		int part = pp_parse_choice(*named, part_names);

		if (part < 0)
			die("bench: %s", peerprobe_error());
		request.parts[part] = true;
	}
	if (request.size < SMALLEST_SIZE || request.size % PP_PAGE ||
	    pp_plan_add_sizes(&request.check.plan, pp_size_word(request.size).text))
		die("--size: cannot measure %s; give a multiple of 4K from 64K to 512G",
		    pp_size_text(request.size).text);
}

static bool go_on(const char *step)
{
	progress_step(&progress, step);
	return !stopped_by;
}

static int run_on_peer(struct pp_bench *bench, struct pp_stand *stand)
{
	int err = 0;

	if (request.parts[TRANSFER])
		err = pp_bench_verified(bench, stand)	   ?:
			      pp_bench_whole(bench, stand) ?:
							     pp_bench_transfers(bench, stand);
	if (!err && request.parts[IMPORT])
		err = pp_bench_imports(bench, stand);
	return err;
}

static int bench_main(struct invocation *call)
{
	static struct pp_bench bench = { .go_on = go_on };
	static struct pp_stand stand;
	int unready = -ENODEV, err = 0, status = PP_EXIT_PASS;
	json_object *report;

	complete_request(call->operands);
	output_prepare(&call->output);
	catch_stop_signals();
	if (request.parts[TRANSFER] || request.parts[IMPORT]) {
		request.check.why_no_module = load_module_if_installed();
		unready = pp_stand_open(&stand, &request.check);
		if (unready == -EBADMSG)
			err = unready;
		else if (unready && unready != -ENODEV && request.insists)
			die("%s", peerprobe_error());
		else if (unready)
			pp_bench_note(&bench, "no peer was measured: %s", peerprobe_error());
	}

	progress = progress_start(&call->output);
	if (!err && request.parts[PATTERN])
		err = pp_bench_pattern(&bench, request.size);
	if (!err && !unready)
		err = run_on_peer(&bench, &stand);
	progress_end(&progress);
	if (err && !stopped_by) {
		pp_bench_note(&bench, "%s", peerprobe_error());
		status = pp_is_exhaustion(err) ? PP_EXIT_SETUP : PP_EXIT_FAIL;
	} else if (unready && !request.parts[PATTERN]) {
		status = PP_EXIT_SKIP;
	}

	report = pp_bench_report(&bench, request.size, unready ? NULL : &stand);
	pp_put_flag(report, "complete", !err);
	output_write(&call->output, &pp_bench_command.report, report);
	json_object_put(report);
	pp_stand_close(&stand);
	return status;
}

/* A benchmark that is slow has not failed. */
static int bench_status(json_object *report, int by_cases)
{
	bool measured = pp_first_entry(pp_get(report, "ratios")) || pp_get(report, "imports") ||
			pp_get(report, "transfers");

	return measured ? PP_EXIT_PASS : PP_EXIT_SKIP;
}

const struct pp_command pp_bench_command = {
	.name = "bench",
	.summary = "measure the pattern, transfers and imports",
	.description = "Measure the parts that are named, or else all that this machine can. "
		       "'pattern' times making and checking test data, and needs no module, GPU "
		       "or root. 'transfer' measures the peer's bandwidth and latency, and what "
		       "verifying costs. 'import' times attaching, pinning, mapping and "
		       "unmapping.",
	.options = options,
	.operands = PP_OPERAND_WORDS,
	.operand_usage = "[pattern|transfer|import]...",
	.words = part_names,
	.main = bench_main,
	.report = { pp_bench_schema, pp_bench_cases, pp_bench_text,
		    .html.pictures = pp_bench_plots },
	.status = bench_status,
};
