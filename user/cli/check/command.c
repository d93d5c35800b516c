// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report.h"

static const char usage[] =
	"Usage: peerprobe check [OPTION...]\n"
	"Allocate GPU memory, have a peer read and write it through its dma-buf, and verify\n"
	"every byte. A LIST is comma-separated.\n"
	"\n"
	"  --memory LIST      device, host or shared; copy, virtual, import or ipc; udmabuf,\n"
	"                     heap, drm or xe; or one style, as in device/export\n"
	"  --size LIST        of the allocation, as in 4096, 64K or 0x1000; the range 4K..1M\n"
	"                     doubles, and 4K..16K:4K steps\n"
	"  --offset LIST      where in it the range starts; 'last' is its last byte\n"
	"  --attach LIST      dynamic, pinned or static\n"
	"  --device GPU       gpu0, the tile gpu0.1, or a PCI address\n"
	"  --peer PEER        a DMA channel (dma0chan0), an RDMA NIC (mlx5_0) or a PCI address\n"
	"  --engine dma|cpu   insist on what moves the data\n"
	"  --full             every memory, more sizes, and every GPU with every peer\n"
	"  --format FORMAT    text, json, ktap, junit or html; or as -o's extension says\n"
	"  -o, --output FILE  write the report there\n"
	"  -v, --verbose      show every failure, and the remedy for every skip\n";

static const struct option options[] = { { "memory", required_argument, NULL, 'm' },
					 { "size", required_argument, NULL, 's' },
					 { "offset", required_argument, NULL, 'O' },
					 { "attach", required_argument, NULL, 'a' },
					 { "device", required_argument, NULL, 'd' },
					 { "peer", required_argument, NULL, 'p' },
					 { "engine", required_argument, NULL, 'e' },
					 { "full", no_argument, NULL, 'F' },
					 {} };

struct run {
	json_object *report;
	bool show_progress;
	size_t done;
};

static void parse(int argc, char **argv, struct pp_check_options *check, struct output *output)
{
	static const char *const engines[] = { "dma", "cpu", NULL };
	char list[PP_LIST_SIZE];
	int key;

	while ((key = next_option(argc, argv, options, usage, output)) != -1) {
		switch (key) {
		case 'm':
			must_parse(pp_plan_add_memory(&check->plan, optarg));
			break;
		case 's':
			must_parse(pp_expand_ranges(optarg, list));
			must_parse(pp_plan_add_sizes(&check->plan, list));
			break;
		case 'O':
			must_parse(pp_expand_ranges(optarg, list));
			must_parse(pp_plan_add_offsets(&check->plan, list));
			break;
		case 'a':
			must_parse(pp_plan_add_attach_modes(&check->plan, optarg));
			break;
		case 'd':
			check->device = optarg;
			break;
		case 'p':
			check->peer = optarg;
			break;
		case 'e':
			check->engine = PP_ENGINE_DMA +
					must_parse(pp_parse_choice(optarg, engines));
			break;
		case 'F':
			check->plan.full = true;
			break;
		}
	}
	refuse_arguments(argc, argv);
}

static bool record(void *context, const struct pp_result *result)
{
	struct run *run = context;

	pp_check_report_add(run->report, result);
	if (run->show_progress)
		fprintf(stderr, "\r\033[K%zu %.70s", ++run->done, result->name);
	return !stopped_by;
}

static json_object *run_check(struct pp_check *check)
{
	struct run run = {
		.report = pp_check_report_create(check),
		.show_progress = isatty(STDERR_FILENO),
	};

	pp_put_flag(run.report, "complete", pp_check_run(check, record, &run));
	if (run.show_progress)
		fputs("\r\033[K", stderr);
	pp_check_report_finish(run.report, check);
	return run.report;
}

int check_main(int argc, char **argv)
{
	struct output output = {};
	struct pp_check_options wanted = {};
	struct pp_check check;
	json_object *report;
	int err, status;

	parse(argc, argv, &wanted, &output);
	output_prepare(&output);
	catch_stop_signals();
	load_module_if_installed();

	err = pp_check_init(&check, &wanted);
	if (err && err != -ENODEV) {
		pp_check_fini(&check);
		die("%s", peerprobe_error());
	}
	report = err ? pp_check_report_skipped(peerprobe_error()) : run_check(&check);
	output_write(&output, report);
	pp_check_fini(&check);

	status = pp_totals_status(pp_totals_of(pp_get(report, "results")));
	json_object_put(report);
	return stopped_by ? 128 + stopped_by : status;
}
