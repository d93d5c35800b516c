// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "cli/commands.h"
#include "cli/options.h"
#include "read.h"
#include "report.h"

static const char *gpu, *peer;

static const struct pp_option options[] = {
	{ "device", "GPU", "Look only at this GPU: a card (gpu0) or a PCI address.", .text = &gpu },
	{ "peer", "PEER", "Look only at this peer: " PEER_FORMS ".", .text = &peer },
	{}
};

static int doctor_main(struct invocation *call)
{
	struct pp_diagnosis diagnosis;
	struct pp_machine facts;
	json_object *report;

	output_prepare(&call->output);
	if (pp_machine_read(&facts, "") || pp_ask_level_zero(&facts) ||
	    pp_machine_choose(&facts, gpu, peer) || pp_ask_module(&facts) ||
	    pp_ask_movers(&facts) || pp_diagnose(&diagnosis, &facts))
		die("%s", peerprobe_error());
	report = pp_doctor_report(&diagnosis);
	pp_diagnosis_fini(&diagnosis);
	pp_machine_fini(&facts);
	return command_finish(&pp_doctor_command, &call->output, report);
}

const struct pp_command pp_doctor_command = {
	.name = "doctor",
	.summary = "say whether this machine can do peer-to-peer, or what to change",
	.description = "Say whether this machine can do peer-to-peer, and if not, what to "
		       "change. It lists what can move the data, and ends with the command that "
		       "proves its answer. It needs no root, and changes nothing that lasts: each "
		       "RDMA NIC sends 64 bytes to itself, and each NIC and second card maps "
		       "64 KiB of new VRAM. As root, it also reads the PCI bridges' ACS settings, "
		       "and asks the module if that is loaded.",
	.notes = "The exit status is 1 if it finds a problem.",
	.options = options,
	.main = doctor_main,
	.report = { .schema = pp_doctor_schema, .text = pp_doctor_text },
};
