/* SPDX-License-Identifier: MIT */
/* The cases of a plan by name, and which of them were chosen. Nothing here asks a device. */
#ifndef PP_AGENDA_H
#define PP_AGENDA_H

#include "judge/route.h"
#include "plan.h"
#include "roll.h"
#include "sink.h"

/* One plan, on one route. */
struct pp_matrix {
	const struct pp_plan *plan;
	const struct pp_route *route;
	struct pp_workspace *workspace;
	char suffix[104]; /* of the results' names, for any route but the main one */
	struct pp_sink sink;
	const struct pp_roll *roll; /* or NULL */
};

/* What is to be done with one allocation, in one way. */
struct pp_agenda {
	struct pp_entry {
		struct pp_range range;
		bool lists_read; /* else it is read only for the sake of another case */
		bool writes;
	} entries[PP_MAX_RANGES];
	size_t count;
	bool moves;
	bool lists_unmap; /* else that is a case only if it fails */
};

/* What all cases of @source have in common. */
struct pp_result pp_describe_source(const struct pp_matrix *matrix, const struct pp_source *source);

/* @common, for the cases of one way. */
struct pp_result pp_describe_way(const struct pp_matrix *matrix, const struct pp_result *common,
				 const struct pp_way *way);

/* A case named after @common's source, its size if that is set, and then @rest. */
struct pp_result pp_describe(const struct pp_matrix *matrix, const struct pp_result *common,
			     const char *rest);

/* The case for @range in @common's way. @direction may be NULL. */
struct pp_result pp_describe_range(const struct pp_matrix *matrix, const struct pp_result *common,
				   const struct pp_range *range, const char *direction);

/* For @common's size and way. False if there is nothing to do. */
bool pp_agenda_make(const struct pp_matrix *matrix, const struct pp_source *source,
		    const struct pp_result *common, struct pp_agenda *agenda);

/* Is there a case "cycles" for @common's size? */
bool pp_agenda_has_cycles(const struct pp_matrix *matrix, const struct pp_source *source,
			  const struct pp_result *common);

/* Is there a case "mmap"? */
bool pp_agenda_has_mmap(const struct pp_matrix *matrix, const struct pp_result *common);

/* Was "fds" asked for by name? A pass of it moves no bytes, and must not turn a run green. */
bool pp_agenda_lists_fds(const struct pp_matrix *matrix, const struct pp_source *source,
			 const struct pp_result *common);

/* The first case of @common's way, or if it has none, of its size. False if none was chosen. */
bool pp_agenda_first(const struct pp_matrix *matrix, const struct pp_source *source,
		     const struct pp_result *common, struct pp_result *first);

/* As pp_matrix_run(), but the results have only their names and what those say. */
bool pp_matrix_list(const struct pp_matrix *matrix, const struct pp_source *source);

#endif
