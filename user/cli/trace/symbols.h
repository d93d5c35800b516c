/* SPDX-License-Identifier: MIT */
/* The log's backtraces, with the names that libdw finds in the files that they pass through. */
#ifndef PP_CLI_TRACE_SYMBOLS_H
#define PP_CLI_TRACE_SYMBOLS_H

#include "report/json.h"
#include "trace/sites.h"

struct symbols {
	const struct pp_trace_sites *sites;
	json_object *described; /* by the stack's number */
	struct symbol_file {
		bool tried;
		struct Dwfl *session;
		struct Dwfl_Module *module; /* NULL if it cannot be read, or has changed */
	} files[PP_TRACE_OBJECTS];
};

void symbols_init(struct symbols *symbols, const struct pp_trace_sites *sites);
void symbols_fini(struct symbols *symbols);

/* An object with "call", "library_path", "build_id" and "backtrace", or NULL. It is borrowed. */
json_object *symbols_describe(struct symbols *symbols, uint32_t stack);

#endif
