// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since a blind spot is a whole sentence. */
/* Turn a trace's log into its report. */
#include <unistd.h>

#include "base/rank.h"
#include "base/wording.h"
#include "cli/machine.h"
#include "devices.h"
#include "records.h"
#include "report.h"
#include "report/cases.h"
#include "report/schema.h"
#include "unseen.h"

static const char *const counter_names[PP_COUNTERS] = {
	[PP_COUNT_PROCESSES] = "processes", [PP_COUNT_ALLOCATIONS] = "allocations",
	[PP_COUNT_EXPORTS] = "exports",	    [PP_COUNT_JUDGED] = "judged",
	[PP_COUNT_CONFIRMED] = "confirmed", [PP_COUNT_PEER_TO_PEER] = "peer_to_peer",
	[PP_COUNT_UNDECIDED] = "undecided", [PP_COUNT_FINDINGS] = "findings",
	[PP_COUNT_NOTES] = "notes",	    [PP_COUNT_REFUSED] = "refused",
	[PP_COUNT_OPENS] = "imports",	    [PP_COUNT_MAPPINGS] = "mappings",
	[PP_COUNT_PASSES] = "passed",
};

static const char *const blind_spots[] = {
	"verbs that are linked statically, and NICs that are driven by neither libibverbs nor libcxi",
	("work requests that bypass libibverbs, as those of direct verbs do: "
	 "UCX's mlx5 transports, transports that the GPU drives, and Slingshot"),
	"what another NIC does with an rkey, and keys of memory windows or of ibv_rereg_mr()",
	"what kernels write, and the addresses that they get other than by zeKernelSetArgumentValue()",
	"a GPU write that may or may not be finished, since no event, fence or list can tell",
	"what the CPU does with a mapping, or with imported host memory",
	"an old key or IPC mapping of a pool, where it reaches newer memory at the same place",
	"a second close of an fd, if the file that it hits is never found closed",
	"memory from OpenCL or another API than Level Zero",
	("without --confirm, exports by an extension other than zexMemGetIpcHandles(), "
	 "such as zeIntelMemGetHandleForAddressRange()"),
	"programs that another host or a daemon starts, or that begin after this one has ended",
};

static uint64_t count_transfers(const struct pp_trace_log *log)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < PP_TRACE_STRIPES; i++)
		sum += log->transfers[i].count;
	return sum;
}

json_object *pp_trace_report(const struct pp_trace_owner *owner, char *const *program, int status)
{
	json_object *report = pp_report_create("trace"), *list = pp_put_array(report, "program");
	json_object *summary = pp_put_object(report, "summary");
	const struct pp_trace_log *log = owner->log;

	for (; *program; program++)
		pp_push_text(list, "%s", *program);
	pp_put_number(report, "program_status", pp_known(status));
	pp_put_number(report, "pid", pp_known(getpid()));
	pp_put_number(report, "rank", pp_rank());
	pp_put_number(summary, "unseen", pp_known(unseen_count(owner, pp_get(report, "notes"))));
	for (size_t i = 0; i < PP_COUNTERS; i++)
		pp_put_number(summary, counter_names[i], pp_known(log->counters[i]));
	pp_put_number(summary, "transfers", pp_known(count_transfers(log)));
	devices_put_machine(pp_get(report, "machine"), log);
	records_put(report, log);

	list = pp_put_array(report, "blind_spots");
	for (size_t i = 0; i < ARRAY_SIZE(blind_spots); i++)
		pp_push_text(list, "%s", blind_spots[i]);
	if (log->no_transfers)
		pp_push_text(list, "any work request, because of --no-transfers");
	return report;
}

static const struct pp_schema summary_keys[] = {
	{ "judged", json_type_int, true }, { "findings", json_type_int, true },
	{ "unseen", json_type_int },	   { "processes", json_type_int },
	{ "allocations", json_type_int },  { "exports", json_type_int },
	{ "confirmed", json_type_int },	   { "peer_to_peer", json_type_int },
	{ "undecided", json_type_int },	   { "notes", json_type_int },
	{ "refused", json_type_int },	   { "imports", json_type_int },
	{ "mappings", json_type_int },	   { "transfers", json_type_int },
	{ "passed", json_type_int },	   {},
};

static const struct pp_schema rank_keys[] = {
	{ "rank", json_type_int },	   { "pid", json_type_int },
	{ "judged", json_type_int },	   { "findings", json_type_int },
	{ "unseen", json_type_int },	   { "program_status", json_type_int },
	{ "complete", json_type_boolean }, {},
};

const struct pp_schema pp_trace_schema[] = {
	{ "findings", json_type_array, true, .keys = pp_result_schema },
	{ "passed", json_type_array },
	{ "summary", json_type_object, true, .keys = summary_keys },
	{ "ranks", json_type_array, .keys = rank_keys },
	{ "program_status", json_type_int },
	{ "rank", json_type_int },
	{ "pid", json_type_int },
	{},
};

bool pp_trace_judged_any(json_object *summary)
{
	return pp_get_number(summary, "judged") || pp_get_number(summary, "imports") ||
	       pp_get_number(summary, "mappings");
}

bool pp_trace_is_conclusive(json_object *summary)
{
	return pp_trace_judged_any(summary) && !pp_get_number(summary, "unseen");
}

void pp_trace_cases(json_object *cases, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *findings = pp_get(report, "findings");
	int64_t status = pp_get_number(report, "program_status");
	const char *verdict = pp_trace_is_conclusive(summary) ? "pass" : "skip";
	char rest[160] = "";

	if (pp_get_number(summary, "imports"))
		pp_append(rest, sizeof(rest), ", imports: %" PRId64,
			  pp_get_number(summary, "imports"));
	if (pp_get_number(summary, "mappings"))
		pp_append(rest, sizeof(rest), ", CPU mappings: %" PRId64,
			  pp_get_number(summary, "mappings"));
	if (pp_get_number(summary, "unseen"))
		pp_append(rest, sizeof(rest), ", but %s went unseen",
			  pp_counted(pp_get_number(summary, "unseen"), "process", "processes")
				  .text);
	pp_add_case(cases, "judged", verdict, "registrations judged: %" PRId64 "%s",
		    pp_get_number(summary, "judged"), rest);
	pp_add_finding_cases(cases, findings);
	/* A process can die between counting a finding and writing it. */
	if (pp_get_number(summary, "findings") && !pp_length(findings))
		pp_add_case(
			cases, "findings", "fail",
			"findings were counted, but none was recorded; a process may have died first");
	if (status)
		pp_add_case(cases, "program", "fail", "the program ended with status %" PRId64,
			    status);
}
