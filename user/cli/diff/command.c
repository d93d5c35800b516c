// SPDX-License-Identifier: MIT
#include "cli/cli.h"
#include "report/cases.h"
#include "report.h"

static const char usage[] =
	"Usage: peerprobe diff [OPTION...] BEFORE.json AFTER.json\n"
	"Show what changed between two saved runs: verdicts, placement, offsets and the machine.\n"
	"\n"
	"  --common           ignore cases that only one run has, unless they fail in AFTER\n"
	"  --format FORMAT    text, json, ktap, junit or html; or as -o's extension says\n"
	"  -o, --output FILE  write the report there\n"
	"  -v, --verbose      show every case that changed\n"
	"\n"
	"The exit status is 1 on a regression: a new failure, or a pass that is now skipped, not\n"
	"run, or no longer peer-to-peer. It is 4 if the runs have no case in common.\n";

static const struct option options[] = { { "common", no_argument, NULL, 'c' }, {} };

int diff_main(int argc, char **argv)
{
	struct output output = {};
	struct pp_saved_run before, after;
	int files = 0, status;
	bool common = false;
	json_object *diff;

	while (next_option_among_files(argc, argv, options, usage, &output, &files) != -1)
		common = true;
	if (files != 2)
		die("give two saved runs, not %d, as in 'peerprobe diff good.json new.json'",
		    files);
	output_prepare(&output);

	before = (struct pp_saved_run){ argv[1], input_load(argv[1], &output) };
	after = (struct pp_saved_run){ argv[2], input_load(argv[2], &output) };
	if (!pp_same_value(before.report, after.report, "command"))
		die("%s is a report of %s, and %s of %s; compare two of a kind", before.file,
		    pp_get_text(before.report, "command"), after.file,
		    pp_get_text(after.report, "command"));

	diff = pp_compare(before, after, common);
	output_write(&output, diff);
	status = pp_report_status(diff);
	json_object_put(diff);
	json_object_put(before.report);
	json_object_put(after.report);
	return status;
}
