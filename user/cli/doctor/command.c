// SPDX-License-Identifier: MIT
#include "cli/cli.h"
#include "report.h"

static const char usage[] =
	"Usage: peerprobe doctor [OPTION...]\n"
	"Say whether this machine can do peer-to-peer, and if not, what to change.\n"
	"It changes nothing. As root it also reads ACS, and asks the module if that is loaded.\n"
	"\n"
	"  --device GPU       only this GPU: gpu0, or a PCI address\n"
	"  --peer PEER        only this peer: a DMA channel, an RDMA NIC or a PCI address\n"
	"  --format FORMAT    text, json, ktap, junit or html\n"
	"  -o, --output FILE  write the report there\n";

static const struct option options[] = { { "device", required_argument, NULL, 'd' },
					 { "peer", required_argument, NULL, 'p' },
					 {} };

static json_object *examine(const char *gpu, const char *peer)
{
	struct pp_diagnosis diagnosis;
	struct pp_machine facts;
	json_object *report;

	if (pp_machine_read(&facts, "") || pp_ask_level_zero(&facts) ||
	    pp_machine_choose(&facts, gpu, peer) || pp_ask_module(&facts) ||
	    pp_diagnose(&diagnosis, &facts))
		die("%s", peerprobe_error());
	report = pp_doctor_report(&diagnosis);
	pp_diagnosis_fini(&diagnosis);
	pp_machine_fini(&facts);
	return report;
}

int doctor_main(int argc, char **argv)
{
	struct output output = {};
	const char *gpu = NULL, *peer = NULL;
	json_object *report;
	int key, status;

	while ((key = next_option(argc, argv, options, usage, &output)) != -1) {
		if (key == 'd')
			gpu = optarg;
		else
			peer = optarg;
	}
	refuse_arguments(argc, argv);
	output_prepare(&output);

	report = examine(gpu, peer);
	output_write(&output, report);
	status = pp_totals_status(pp_totals_of(pp_get(report, "results")));
	json_object_put(report);
	return status;
}
