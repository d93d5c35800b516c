// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "cli/cli.h"
#include "report.h"

#define SMALLEST_SIZE (64 * KIB)

static const char usage[] =
	"Usage: peerprobe bench [pattern|transfer|import]... [OPTION...]\n"
	"Measure, and by default all that this machine can:\n"
	"  pattern            making and checking test data; needs no module, GPU or root\n"
	"  transfer           the peer's bandwidth and latency, and what verifying costs\n"
	"  import             attach, pin, map and unmap\n"
	"\n"
	"  --size SIZE        of the buffer; 256M by default\n"
	"  --memory LIST      as for check; the first that the peer can reach is taken\n"
	"  --device GPU       gpu0, the tile gpu0.1, or a PCI address\n"
	"  --peer PEER        a DMA channel (dma0chan0), an RDMA NIC (mlx5_0) or a PCI address\n"
	"  --format FORMAT    text, json, ktap, junit or html; by default, as -o's extension says\n"
	"  -o, --output FILE  write the report there\n";

static const struct option options[] = { { "size", required_argument, NULL, 's' },
					 { "memory", required_argument, NULL, 'm' },
					 { "device", required_argument, NULL, 'd' },
					 { "peer", required_argument, NULL, 'p' },
					 {} };

enum part {
	PATTERN,
	TRANSFER,
	IMPORT,
	PARTS
};

struct request {
	struct pp_check_options check;
	uint64_t size;
	bool parts[PARTS];
	bool insists; /* on what it named, so that a machine without it is an error */
};

static void parse(int argc, char **argv, struct request *request, struct output *output)
{
	static const char *const names[] = { "pattern", "transfer", "import", NULL };
	int key, named = 0;

	while ((key = next_option_among_files(argc, argv, options, usage, output, &named)) != -1) {
		if (key == 's')
			must_parse(pp_parse_size(optarg, &request->size));
		else if (key == 'm')
			must_parse(pp_plan_add_memory(&request->check.plan, optarg));
		else if (key == 'd')
			request->check.device = optarg;
		else
			request->check.peer = optarg;
		request->insists |= key != 's';
	}
	for (int i = 1; i <= named; i++) {
		int part = pp_parse_choice(argv[i], names);

		if (part < 0)
			die("bench: %s", peerprobe_error());
		request->parts[part] = true;
		request->insists = true;
	}
	for (int part = 0; !named && part < PARTS; part++)
		request->parts[part] = true;
	if (request->size < SMALLEST_SIZE || request->size % PP_PAGE ||
	    pp_plan_add_sizes(&request->check.plan, pp_size_word(request->size).text))
		die("--size: cannot measure %s; give a multiple of 4K from 64K to 512G",
		    pp_size_text(request->size).text);
}

static int run_on_peer(struct pp_bench *bench, struct pp_stand *stand,
		       const struct request *request)
{
	int err = 0;

	if (request->parts[TRANSFER])
		err = pp_bench_verified(bench, stand) ?: pp_bench_transfers(bench, stand);
	if (!err && request->parts[IMPORT])
		err = pp_bench_imports(bench, stand);
	return err;
}

int bench_main(int argc, char **argv)
{
	static struct pp_bench bench = { .stop = &stopped_by };
	static struct pp_stand stand;
	struct request request = { .size = PP_BENCH_SIZE };
	struct output output = {};
	int unready = -ENODEV, err = 0, status = PP_EXIT_PASS;
	json_object *report;

	parse(argc, argv, &request, &output);
	output_prepare(&output);
	catch_stop_signals();
	if (request.parts[TRANSFER] || request.parts[IMPORT]) {
		load_module_if_installed();
		unready = pp_stand_open(&stand, &request.check);
		if (unready == -EBADMSG)
			err = unready;
		else if (unready && unready != -ENODEV && request.insists)
			die("%s", peerprobe_error());
		else if (unready)
			pp_bench_note(&bench, "no peer was measured: %s", peerprobe_error());
	}

	if (!err && request.parts[PATTERN])
		err = pp_bench_pattern(&bench, request.size);
	if (!err && !unready)
		err = run_on_peer(&bench, &stand, &request);
	if (err && !stopped_by) {
		pp_bench_note(&bench, "%s", peerprobe_error());
		status = err == -ENOMEM ? PP_EXIT_SETUP : PP_EXIT_FAIL;
	} else if (unready && !request.parts[PATTERN]) {
		status = PP_EXIT_SKIP;
	}

	report = pp_bench_report(&bench, request.size, unready ? NULL : &stand);
	pp_put_flag(report, "complete", !err);
	output_write(&output, report);
	json_object_put(report);
	pp_stand_close(&stand);
	return stopped_by ? 128 + stopped_by : status;
}
