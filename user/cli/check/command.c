// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "cli/stop.h"
#include "expect.h"
#include "harness/load.h"
#include "harness/sweep.h"
#include "isolate.h"
#include "names.h"
#include "peer/import.h"
#include "report.h"
#include "rerun.h"
#include "summary.h"

static struct check_request request;
static struct pp_plan *const plan = &request.options.plan;
static bool has_seed, has_fd, names_vfio;

static const char *const requirements[] = { "p2p", NULL };

static int parse_memory(const char *value)
{
	rerun_keep(RERUN_CASE, "memory", value);
	return pp_plan_add_memory(plan, value);
}

static int parse_fd(const char *value)
{
	rerun_keep(RERUN_CASE, "fd", value);
	has_fd = true;
	request.options.fd = pp_parse_number(value, 0, INT_MAX);
	return request.options.fd;
}

static int parse_sizes(const char *value)
{
	char list[PP_LIST_SIZE];

	rerun_keep(RERUN_CASE, "size", value);
	return pp_expand_ranges(value, list) ?: pp_plan_add_sizes(plan, list);
}

static int parse_offsets(const char *value)
{
	char list[PP_LIST_SIZE];

	rerun_keep(RERUN_CASE, "offset", value);
	return pp_expand_ranges(value, list) ?: pp_plan_add_offsets(plan, list);
}

static int parse_attach_modes(const char *value)
{
	rerun_keep(RERUN_CASE, "attach", value);
	return pp_plan_add_attach_modes(plan, value);
}

static int parse_case(const char *value)
{
	if (pp_glob_fits(PP_SWEEP, value))
		return pp_fail(-EINVAL, "the pieces of a sweep run only together; use --sweep");
	names_vfio |= pp_glob_fits("vfio", value);
	rerun_keep(RERUN_RUN, "case", value);
	return pp_plan_add_case(plan, value);
}

static int parse_seed(const char *value)
{
	has_seed = true;
	return pp_parse_seed(value, &plan->seed);
}

static int parse_expect(const char *value)
{
	request.expectations = request.expectations ?: pp_new_array();
	return expect_load(request.expectations, value);
}

static int parse_repeat(const char *value)
{
	int count = pp_parse_number(value, 1, INT_MAX);

	rerun_keep(RERUN_RUN, "repeat", value);
	request.repeat = count;
	return count;
}

static int parse_duration(const char *value)
{
	rerun_keep(RERUN_RUN, "duration", value);
	return pp_parse_duration(value, &request.duration_ns);
}

static int parse_load(const char *value)
{
	rerun_keep(RERUN_CASE, "load", value);
	do {
		struct pp_text word;
		size_t length;
		int kind;

		value += strspn(value, ", ");
		length = strcspn(value, ", ");
		snprintf(word.text, sizeof(word.text), "%.*s", (int)length, value);
		kind = pp_parse_choice(word.text, pp_load_names);
		if (kind < 0)
			return kind;
		request.loads |= 1U << kind;
		value += length;
	} while (value[strspn(value, ", ")]);
	return 0;
}

static const struct pp_option options[] = {
	{ "memory", "LIST",
	  "The memory to test. Level Zero allocates device, host and shared, and shares by "
	  "copy, virtual, import and ipc. The kernel exports udmabuf, heap, drm and xe. A "
	  "name such as device/export selects a single style, and heap/NAME any heap. vfio "
	  "overwrites the memory BAR of --device, which you must have bound to vfio-pci.",
	  memory_names, .parse = parse_memory },
	{ "size", "LIST",
	  "The sizes to allocate, such as 4096, 64K or 0x1000. The range 4K..1M doubles "
	  "each time, and 4K..16K:4K goes in steps of 4K.",
	  .parse = parse_sizes },
	{ "offset", "LIST",
	  "Where in the allocation the tested range starts. 'last' means its last byte.",
	  .parse = parse_offsets },
	{ "attach", "LIST",
	  "How the module attaches for the peer: dynamic, pinned or static. A NIC or GPU that "
	  "moves the data attaches as its own driver chooses.",
	  pp_attach_names, .parse = parse_attach_modes },
	{ "fd", "FD",
	  "In place of --memory and --size, test a dma-buf that peerprobe inherits. It is "
	  "overwritten, unless the CPU cannot map it for writing.",
	  .parse = parse_fd },
	{ "device", "GPU",
	  "The GPU whose memory is tested: " GPU_FORMS
	  ". For vfio and --fd, it is the PCI address of the exporting device.",
	  .text = &request.options.device },
	{ "peer", "PEER", "The device that imports the memory: " PEER_FORMS ".",
	  .text = &request.options.peer },
	ENGINE_OPTION(request.options.engine),
	{ "full", NULL, "Test every kind of memory, more sizes, and every GPU with every peer.",
	  .flag = &request.options.plan.full },
	{ "list", NULL, "Print the names of the cases, and run none.", .flag = &request.lists },
	{ "case", "GLOB",
	  "Run only the cases whose names fit, such as 'device/*/write'. Repeat the option for "
	  "more.",
	  .repeats = true, .parse = parse_case },
	{ "seed", "N",
	  "Make each case's data from this number and the case's name. The default is a new "
	  "one for each run.",
	  .parse = parse_seed },
	{ "require", "WHAT",
	  "With p2p, fail unless a device moved the right bytes in VRAM. That is a case of its "
	  "own.",
	  requirements, .choice = &request.requires_p2p, .first = 1 },
	{ "expect", "FILE",
	  "Known failures, which do not fail the run. Each line has a glob or a fault kind, and "
	  "then a reason.",
	  .repeats = true, .parse = parse_expect },
	{ "repeat", "N", "Run this many rounds, each with new allocations and new data.",
	  .parse = parse_repeat },
	{ "duration", "TIME", "Run rounds for this long, such as 30s, 10m or 8h.",
	  .parse = parse_duration },
	{ "load", "LIST",
	  "Work to run beside the cases: copies by the GPU (gpu), allocating and freeing VRAM "
	  "(vram), and transfers by other peers (peers).",
	  pp_load_names, .parse = parse_load },
	{ "sweep", NULL, "In place of the usual cases, verify all of the GPU's free VRAM.",
	  .flag = &request.sweeps },
	{}
};

static void plan_a_sweep(void)
{
	if (plan->sources.count || plan->sizes.count || plan->offsets.count || plan->cases.count ||
	    plan->full)
		die("--sweep chooses its own cases; leave out %s",
		    "--memory, --size, --offset, --case and --full");
	if (plan->attach_modes.count > 1)
		die("--sweep attaches in one mode; give --attach one value");
	rerun_keep(RERUN_CASE, "sweep", NULL);
	/* This gives the rings of lanes their size. */
	pp_plan_add_memory(plan, "device/export");
	pp_plan_add_sizes(plan, pp_size_word(pp_sweep_piece(0)).text);
	request.options.one_peer = true;
}

static void plan_for_fd(void)
{
	if (plan->sources.count || plan->sizes.count || request.sweeps)
		die("--fd says which memory and how much; leave out --memory, --size and --sweep");
	if (pp_plan_add_fd(plan, request.options.fd))
		die("--fd: %s", peerprobe_error());
}

static void complete_request(void)
{
	const struct pp_check_options *wanted = &request.options;
	uint32_t random;

	/* Few enough digits to type, and for any reader of JSON to keep. */
	if (!has_seed)
		plan->seed = getentropy(&random, sizeof(random)) ? (uint32_t)pp_now_ns() : random;
	if (wanted->device)
		rerun_keep(RERUN_CASE, "device", wanted->device);
	if (wanted->peer)
		rerun_keep(RERUN_CASE, "peer", wanted->peer);
	if (wanted->engine)
		rerun_keep(RERUN_CASE, "engine", pp_engine_names[wanted->engine]);
	if (plan->full)
		rerun_keep(RERUN_CASE, "full", NULL);
	if (request.requires_p2p)
		rerun_keep(RERUN_RUN, "require", *requirements);
	if (names_vfio && !pp_plan_has_given(plan))
		die("--case: these cases overwrite a device's memory; %s",
		    "allow that with --memory vfio");
	if (has_fd)
		plan_for_fd();
	if (request.loads && pp_plan_has_given(plan))
		die("--load needs a GPU of Level Zero's, which --fd and vfio do not use; %s",
		    "leave it out");
	if (request.sweeps)
		plan_a_sweep();
}

static int check_main(struct invocation *call)
{
	static struct recorder recorder;
	int collected, status;
	bool complete;

	complete_request();
	if (!request.lists)
		output_prepare(&call->output);
	request.options.why_no_module = load_module_if_installed();
	if (request.lists)
		return list_cases(&request);
	catch_stop_signals();
	pp_roll_take(&request.options.roll);

	recorder_init(&recorder, &request, &call->output);
	collected = collect_results(&request, &recorder, needs_pools_alone);
	if (collected < 0) {
		journal_withdraw(&recorder.journal);
		die("%s", peerprobe_error());
	}
	complete = collected != COLLECTED_PART;
	if (complete && needs_pools_alone(recorder.report))
		complete = test_pools_alone(&request, &recorder);
	status = command_finish(&pp_check_command, &call->output,
				recorder_finish(&recorder, complete));
	journal_remove(&recorder.journal);
	return status;
}

const struct pp_command pp_check_command = {
	.name = "check",
	.summary = "allocate, export, import and verify a matrix of cases",
	.description = "Allocate memory, have a peer read and write it through its dma-buf, and "
		       "verify every byte. A pass counts as peer-to-peer if a device moved the "
		       "bytes, and they lay in VRAM. With an RDMA NIC or a second GPU as the "
		       "peer, it needs neither the module nor root.",
	.notes = "A LIST has commas between its values. While the run lasts, a journal beside the "
		 "output file has its results so far. After a hang, 'peerprobe report' reads that.",
	.options = options,
	.main = check_main,
	.report = { .schema = pp_check_schema,
		    .text = pp_check_text,
		    .html = { pp_check_summary, pp_check_matrix, .findings = true } },
	.recover = pp_check_report_recover,
};
