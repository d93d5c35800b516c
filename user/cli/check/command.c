// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "cli/stop.h"
#include "isolate.h"
#include "peer/import.h"

static struct pp_check_options wanted;

static int parse_memory(const char *value)
{
	return pp_plan_add_memory(&wanted.plan, value);
}

static int parse_sizes(const char *value)
{
	char list[PP_LIST_SIZE];

	return pp_expand_ranges(value, list) ?: pp_plan_add_sizes(&wanted.plan, list);
}

static int parse_offsets(const char *value)
{
	char list[PP_LIST_SIZE];

	return pp_expand_ranges(value, list) ?: pp_plan_add_offsets(&wanted.plan, list);
}

static int parse_attach_modes(const char *value)
{
	return pp_plan_add_attach_modes(&wanted.plan, value);
}

static const struct pp_option options[] = {
	{ "memory", "LIST",
	  "The memory to test. Level Zero allocates device, host and shared, and shares by "
	  "copy, virtual, import and ipc. The kernel exports udmabuf, heap, drm and xe. A "
	  "name such as device/export selects a single style.",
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
	{ "device", "GPU", "The GPU whose memory is tested: " GPU_FORMS ".",
	  .text = &wanted.device },
	{ "peer", "PEER", "The device that imports the memory: " PEER_FORMS ".",
	  .text = &wanted.peer },
	ENGINE_OPTION(wanted.engine),
	{ "full", NULL, "Test every kind of memory, more sizes, and every GPU with every peer.",
	  .flag = &wanted.plan.full },
	{}
};

static int check_main(struct invocation *call)
{
	struct progress progress;
	json_object *report;
	int err;

	output_prepare(&call->output);
	catch_stop_signals();
	wanted.why_no_module = load_module_if_installed();
	pp_roll_take(&wanted.roll);

	progress = progress_start(&call->output);
	err = collect_results(&wanted, &progress, &report);
	if (!err)
		test_pools_alone(&wanted, &progress, report);
	progress_end(&progress);
	if (err)
		die("%s", peerprobe_error());
	pp_check_report_finish(report);
	return command_finish(&pp_check_command, &call->output, report);
}

const struct pp_command pp_check_command = {
	.name = "check",
	.summary = "allocate, export, import and verify a matrix of cases",
	.description = "Allocate memory, have a peer read and write it through its dma-buf, and "
		       "verify every byte. A pass counts as peer-to-peer if a device moved the "
		       "bytes, and they lay in VRAM. With an RDMA NIC or a second GPU as the "
		       "peer, it needs neither the module nor root.",
	.notes = "A LIST has commas between its values.",
	.options = options,
	.main = check_main,
	.report = { .schema = pp_check_schema,
		    .text = pp_check_text,
		    .html = { pp_check_summary, pp_check_matrix, .findings = true } },
};
