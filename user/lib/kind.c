// SPDX-License-Identifier: MIT
/* Messages and the manual's page of fault kinds both come from this table. */
#include "kind.h"

const struct pp_kind_info pp_kinds[PP_KIND_COUNT] = {
	[PP_OFFSET_WRONG] = {
		"offset-wrong", "Claim",
		"The pointer's bytes are in the dma-buf, at another offset.",
		"The offset was worked out wrongly, or from metadata that the driver has changed.",
		"use the true offset, or allocate with ze_external_memory_export_desc_t",
	},
	[PP_RANGE_NOT_COVERED] = {
		"range-not-covered", "Claim",
		"The dma-buf ends before the range does.",
		"The allocation spans several tiles, and the fd covers only the first.",
		"register each part through its own fd, or allocate on one tile",
	},
	[PP_TABLE_SHORT] = {
		"table-short", "Table",
		"The segments add up to less than the dma-buf.",
		"The exporter copied its table by the wrong count, or a length overflowed.",
		"check nents against orig_nents, and 32-bit lengths, in the exporter's map_dma_buf",
	},
	[PP_TABLE_OVERLAP] = {
		"table-overlap", "Table",
		"Two parts of the dma-buf lead to the same memory.",
		"An address was computed in 32 bits, or an entry was repeated.",
		"check the address arithmetic in the exporter's map_dma_buf",
	},
	[PP_SEGMENT_UNALIGNED] = {
		"segment-unaligned", "Table",
		"A segment does not start or end on a page boundary.",
		"The exporter split a long range at a limit that is no multiple of the page size.",
		"round the exporter's segment limit down to a page",
	},
	[PP_SEGMENT_TOO_LONG] = {
		"segment-too-long", "Table",
		"A segment exceeds the limit that the peer's driver set.",
		"The exporter merged pages without regard for the importing device.",
		"make the exporter honour dma_get_max_seg_size()",
	},
	[PP_SEGMENT_UNMAPPED] = {
		"segment-unmapped", "Table",
		"The peer's IOMMU domain has nothing at a segment's address.",
		"The exporter handed out physical addresses, or mapped for another device.",
		"make the exporter map for the attachment's device; iommu=pt hides the fault",
	},
	[PP_OUTSIDE_BAR] = {
		"outside-bar", "Table",
		"A segment leads neither to RAM nor to the GPU's memory BAR.",
		"The buffer lies beyond a small BAR, or the address is wrong.",
		"enable Resizable BAR in the firmware; if it is on, report this to the exporter",
	},
	[PP_PAGES_MISPLACED] = {
		"pages-misplaced", "Data",
		"Part of the range holds bytes that belong elsewhere.",
		"The table's entries are out of order, or point into another buffer.",
		"compare the exporter's table with the GPU's page tables at that offset",
	},
	[PP_DATA_STALE] = {
		"data-stale", "Data",
		"The peer read what the memory held before the GPU's last write.",
		"A fence signalled early, a cache was not flushed, or the buffer moved unannounced.",
		"check the GPU driver's fences and flushes",
	},
	[PP_DATA_CORRUPT] = {
		"data-corrupt", "Data",
		"Bytes differ, and no displacement or earlier content explains them.",
		"The memory is compressed, or the route damages data.",
		"allocate with ze_external_memory_export_desc_t; if it persists, try iommu=pt",
	},
	[PP_WRITE_LOST] = {
		"write-lost", "Data",
		"The peer's write reported success, and the GPU still sees the old bytes.",
		"A bridge or the IOMMU dropped the write, or the GPU read from a cache.",
		"look for IOMMU faults in the kernel log, and for ACS on the bridges between the two",
	},
	[PP_WRITE_OVERRUN] = {
		"write-overrun", "Data",
		"A transfer changed bytes outside its range.",
		"The engine rounds lengths or addresses to an alignment that it does not declare.",
		"report it to the DMA engine's driver, and keep transfers aligned meanwhile",
	},
	[PP_PEER_READ_FAILED] = {
		"peer-read-failed", "Data",
		"The engine reported an error, or never finished, when asked to read.",
		"The route does not carry peer reads, which some root complexes refuse.",
		"put both devices behind one PCIe switch; the kernel log may have more",
	},
	[PP_PEER_WRITE_FAILED] = {
		"peer-write-failed", "Data",
		"The engine reported an error, or never finished, when asked to write.",
		"The route or the IOMMU mapping does not allow writes.",
		"look for IOMMU faults and PCIe errors in the kernel log",
	},
	[PP_SYSTEM_MEMORY_FALLBACK] = {
		"system-memory-fallback", "Placement",
		"Device memory reached the peer from system memory, so no peer access took place.",
		"The exporter migrated the buffer for this attachment, or for another one.",
		"attach dynamically, and make sure that no other importer lacks peer access",
	},
	[PP_PEER_UNREACHABLE] = {
		"peer-unreachable", "Placement",
		"The kernel gives the peer no way to the GPU's memory.",
		"The kernel lacks CONFIG_PCI_P2PDMA, or does not trust the host bridge between them.",
		"put both devices behind one PCIe switch, or choose another --peer",
	},
	[PP_EXPORT_FAILED] = {
		"export-failed", "Driver",
		"The driver failed when asked for the memory's dma-buf.",
		"The process is out of fds, or the driver is at fault.",
		"raise 'ulimit -n'; otherwise report it to the GPU runtime",
	},
	[PP_IMPORT_FAILED] = {
		"import-failed", "Driver",
		"The exporter refused an import that it is documented to allow.",
		"The IOMMU is out of address space, a fence hangs, or the exporter is at fault.",
		"see the kernel log; for very large buffers try iommu=pt",
	},
	[PP_SOURCE_FAILED] = {
		"source-failed", "Driver",
		"The memory's owner could not read or write it through the pointer.",
		"The GPU hung or was lost.",
		"see the kernel log for a GPU reset",
	},
};
