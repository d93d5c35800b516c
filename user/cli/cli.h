/* SPDX-License-Identifier: MIT */
/* What the subcommands share. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <signal.h>

#include "report/render.h"

/* Where and how a report goes. */
struct output {
	enum pp_format format;
	bool format_given;
	bool verbose;
	const char *path;
	bool text_to_stderr; /* standard output belongs to another program */
};

/* options.c */
void die(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
/* Die with the library's message about the option that next_option() last returned, if @err. */
int must_parse(int err);
/* As getopt_long(), but deals with mistakes, and adds the options that all subcommands have. */
int next_option(int argc, char **argv, const struct option *options, const char *usage,
		struct output *output);
/* As next_option(), for options among files. The files are left in @argv from 1 to *@files. */
int next_option_among_files(int argc, char **argv, const struct option *options, const char *usage,
			    struct output *output, int *files);
void refuse_arguments(int argc, char **argv);

/* output.c */
/* Before any work is done: settle the format, and die if the file could not be written. */
void output_prepare(struct output *output);
void output_write(const struct output *output, json_object *report);

/* input.c */
/* Dies if @path is no report, or if @output would replace it. The caller frees it. */
json_object *input_load(const char *path, const struct output *output);

/* stop.c */
/* From now on, Ctrl-C and its like only ask for a stop, so that a report can still be written. */
void catch_stop_signals(void);
/* The signal that asked for it, or 0. */
extern volatile sig_atomic_t stopped_by;

/* module.c */
void load_module_if_installed(void);

int bench_main(int argc, char **argv);
int check_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int inspect_main(int argc, char **argv);
int report_main(int argc, char **argv);
int trace_main(int argc, char **argv);

#endif
