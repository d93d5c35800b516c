// SPDX-License-Identifier: MIT
#include "cli/cli.h"
#include "report/cases.h"
#include "cli/trace/merge.h"

static const char usage[] =
	"Usage: peerprobe report [OPTION...] RUN.json...\n"
	"Show a saved run, or merge the traces of a job's ranks. '-' is standard input.\n"
	"\n"
	"  --format FORMAT    text, json, ktap, junit or html; or as -o's extension says\n"
	"  -o, --output FILE  write the report there\n"
	"  -v, --verbose      show every failure, and the remedy for every skip\n"
	"\n"
	"The exit status is 1 if the run failed or is incomplete, and 4 if it skipped all.\n";

static const struct option options[] = { {} };

static json_object *load_traces(char **paths, int count, const struct output *output)
{
	json_object *traces = json_object_new_array(), *merged;

	for (int i = 0; i < count; i++) {
		json_object *trace = input_load(paths[i], output);

		if (!pp_text_is(trace, "command", "trace"))
			die("%s is a report of %s, and only traces merge; give one file, or use %s",
			    paths[i], pp_get_text(trace, "command"), "'peerprobe diff'");
		if (!traces || json_object_array_add(traces, trace))
			die("out of memory");
	}
	if (pp_trace_merge(traces, &merged))
		die("%s", peerprobe_error());
	json_object_put(traces);
	return merged;
}

int report_main(int argc, char **argv)
{
	struct output output = {};
	json_object *report;
	int files = 0, status;

	next_option_among_files(argc, argv, options, usage, &output, &files);
	if (!files)
		die("say which saved run, as in 'peerprobe report run.json'");
	output_prepare(&output);

	report = files > 1 ? load_traces(argv + 1, files, &output) : input_load(argv[1], &output);
	output_write(&output, report);
	status = pp_report_status(report);
	json_object_put(report);
	return status;
}
