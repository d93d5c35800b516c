/* SPDX-License-Identifier: MIT */
/* The kinds of fault. Scripts depend on their names: add, and never rename. */
#ifndef PP_KIND_H
#define PP_KIND_H

enum pp_kind {
	PP_KIND_NONE,
	PP_OFFSET_WRONG,
	PP_RANGE_NOT_COVERED,
	PP_TABLE_SHORT,
	PP_TABLE_OVERLAP,
	PP_SEGMENT_UNALIGNED,
	PP_SEGMENT_TOO_LONG,
	PP_SEGMENT_UNMAPPED,
	PP_OUTSIDE_BAR,
	PP_PAGES_MISPLACED,
	PP_DATA_STALE,
	PP_DATA_CORRUPT,
	PP_WRITE_LOST,
	PP_WRITE_OVERRUN,
	PP_PEER_READ_FAILED,
	PP_PEER_WRITE_FAILED,
	PP_SYSTEM_MEMORY_FALLBACK,
	PP_PEER_UNREACHABLE,
	PP_EXPORT_FAILED,
	PP_IMPORT_FAILED,
	PP_SOURCE_FAILED,
	PP_KIND_COUNT,
};

struct pp_kind_info {
	const char *name;
	const char *family;
	const char *meaning;
	const char *cause;
	const char *remedy;
};

extern const struct pp_kind_info pp_kinds[PP_KIND_COUNT];

#endif
