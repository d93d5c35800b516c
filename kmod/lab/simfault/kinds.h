/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the lab can inject. The launcher reads this too. */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE, since the list is expanded in several ways. */
#ifndef SIMFAULT_KINDS_H
#define SIMFAULT_KINDS_H

/* clang-format off */
#define SIMFAULT_KINDS(kind)					\
	kind(NONE, "none")					\
	kind(TABLE_SHORT, "table-short")			\
	kind(TABLE_OVERLAP, "table-overlap")			\
	kind(WRAP_AT_4G, "wrap-at-4g")				\
	kind(SEGMENT_UNALIGNED, "segment-unaligned")		\
	kind(SEGMENT_TOO_LONG, "segment-too-long")		\
	kind(SEGMENT_UNMAPPED, "segment-unmapped")		\
	kind(OUTSIDE_BAR, "outside-bar")			\
	kind(PAGES_MISPLACED, "pages-misplaced")		\
	kind(DATA_STALE, "data-stale")				\
	kind(DATA_CORRUPT, "data-corrupt")			\
	kind(MEMORY_COMPRESSED, "memory-compressed")		\
	kind(EXPORT_COMPRESSED, "export-stays-compressed")	\
	kind(WRITE_LOST, "write-lost")				\
	kind(WRITE_OVERRUN, "write-overrun")			\
	kind(RARE_SHORT_COPY, "rare-short-copy")		\
	kind(MMAP_DIFFERS, "mmap-differs")			\
	kind(PEER_READ_FAILED, "peer-read-failed")		\
	kind(PEER_WRITE_FAILED, "peer-write-failed")		\
	kind(SYSTEM_MEMORY_FALLBACK, "system-memory-fallback")	\
	kind(PEER_UNREACHABLE, "peer-unreachable")		\
	kind(MOVE_NOT_NOTIFIED, "move-not-notified")		\
	kind(MOVED_WHILE_PINNED, "moved-while-pinned")		\
	kind(MAPPING_LEAK, "mapping-leak")
/* clang-format on */

#endif
