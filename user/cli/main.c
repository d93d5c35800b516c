// SPDX-License-Identifier: MIT
#include <string.h>

#include "cli.h"

static const struct subcommand {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} subcommands[] = {
	{ "doctor", doctor_main,
	  "say whether this machine can do peer-to-peer, or what to change" },
	{ "check", check_main, "allocate, export, import and verify a matrix of cases" },
	{ "inspect", inspect_main, "show one dma-buf's page map, and where an offset lands" },
	{ "trace", trace_main, "judge an unmodified program's RDMA registrations" },
	{ "bench", bench_main, "measure the pattern, transfers and imports" },
	{ "report", report_main, "show saved runs as text, KTAP, JUnit or HTML" },
	{ "diff", diff_main, "show what changed between two saved runs" },
};

static void print_usage(FILE *stream)
{
	fputs("Usage: peerprobe COMMAND [OPTION...]\n"
	      "Prove that a peer device reaches the bytes behind a GPU pointer.\n\n",
	      stream);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(stream, "  %-8s %s\n", subcommands[i].name, subcommands[i].summary);
	fputs("\n'peerprobe COMMAND --help' lists a command's options.\n"
	      "Exit status: 0 nothing failed, 1 a failure or finding, 2 usage or set-up error,\n"
	      "4 everything skipped.\n",
	      stream);
}

int main(int argc, char **argv)
{
	char valid[128] = "";

	if (argc < 2) {
		print_usage(stderr);
		return PP_EXIT_SETUP;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_usage(stdout);
		return PP_EXIT_PASS;
	}
	if (!strcmp(argv[1], "--version")) {
		printf("peerprobe %s, ABI %d\n", PP_VERSION, PEERPROBE_ABI_VERSION);
		return PP_EXIT_PASS;
	}

	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[1], subcommands[i].name))
			return subcommands[i].main(argc - 1, argv + 1);
		pp_append(valid, sizeof(valid), "%s%s", i ? ", " : "", subcommands[i].name);
	}
	die("unknown command '%s'; choose from: %s", argv[1], valid);
}
