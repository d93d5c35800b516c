// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "level_zero/loader.h"
#include "peer/choose.h"
#include "program.h"
#include "report.h"
#include "unseen.h"

static bool confirm, no_transfers;
static const char *peer_name;
static enum pp_engine engine;

static const struct pp_option options[] = {
	{ "confirm", NULL,
	  "Also have a peer read each range, which proves its offset by content. An RDMA NIC "
	  "or a second GPU can do that without root.",
	  .flag = &confirm },
	{ "peer", "PEER", "The device that reads for --confirm: " PEER_FORMS ".",
	  .text = &peer_name },
	ENGINE_OPTION(engine),
	{ "no-transfers", NULL,
	  "Do not watch work requests. They then cost nothing, and their faults go unseen.",
	  .flag = &no_transfers },
	{ "allow-unseen", "NAMES",
	  "Let the run pass although these programs could not be traced. Give their names or "
	  "patterns, without directories and separated by commas.",
	  .parse = unseen_allow },
	{}
};

static void check_peer(void)
{
	struct peerprobe_peer *peer;
	const char *why_no_module = load_module_if_installed();
	int err = pp_peer_open(peer_name, NULL, engine, &peer);

	if (err)
		die("--confirm: %s",
		    err == -ENOPKG && why_no_module ? why_no_module : peerprobe_error());
	peerprobe_peer_close(peer);
}

/* An interrupted program may end well, and then what was judged so far stands. */
static int status_by_findings(json_object *summary)
{
	if (pp_get_number(summary, "findings"))
		return PP_EXIT_FAIL;
	return pp_trace_is_conclusive(summary) ? PP_EXIT_PASS : PP_EXIT_SKIP;
}

static int trace_main(struct invocation *call)
{
	struct output *output = &call->output;
	struct pp_trace_owner owner;
	json_object *report;
	int status;

#ifdef PP_NO_LEVEL_ZERO
	/* This build has no tracer. The loader's message says how to get one. */
	if (pp_ze_load())
		die("%s", peerprobe_error());
#endif
	if (!call->operand_count)
		die("say what to run, as in 'peerprobe trace -- ./app'");
	if (peer_name && !confirm)
		die("--peer is of no use without --confirm; add --confirm, or leave out --peer");
	if (engine && !confirm)
		die("--engine is of no use without --confirm; add that, or leave out --engine");
	output->text_to_stderr = true;
	output_prepare(output);
	if (confirm)
		check_peer();

	if (pp_trace_log_create(&owner))
		die("%s", peerprobe_error());
	owner.log->confirm = confirm;
	owner.log->no_transfers = no_transfers;
	owner.log->engine = engine;
	snprintf(owner.log->peer, sizeof(owner.log->peer), "%s", peer_name ?: "");

	status = run_traced(&owner, call->operands, &output->stopped);
	pp_trace_close_doubts(owner.log);
	report = pp_trace_report(&owner, call->operands, status);
	pp_put_flag(report, "complete", !output->stopped);
	output_write(output, &pp_trace_command.report, report);
	status = status ?: status_by_findings(pp_get(report, "summary"));
	json_object_put(report);
	return status;
}

const struct pp_command pp_trace_command = {
	.name = "trace",
	.summary = "judge how an unmodified program shares GPU memory",
	.description = "Run an unmodified program and its children, and follow their GPU memory "
		       "through registrations with a NIC, work requests, IPC handles and CPU "
		       "mappings. It needs neither root nor the module.",
	.notes =
		"A report in text goes to standard error. If the program's exit status is not 0, "
		"that is the exit status. Otherwise it is 1 if there are findings, and 4 if no "
		"registration, import or CPU mapping was judged, or if a process went unseen. With "
		"--verbose, the report also lists what passed.",
	.options = options,
	.operands = PP_OPERAND_PROGRAM,
	.operand_usage = "-- PROGRAM [ARGUMENT...]",
	.main = trace_main,
	.report = { pp_trace_schema, pp_trace_cases, pp_trace_text,
		    .html = { pp_trace_summary, .findings = true } },
	.merge = pp_trace_merge,
};
