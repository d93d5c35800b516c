// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since a remedy may be longer than a line. */
/* Messages and the manual's page of fault kinds both come from this table. */
#include "kind.h"

const struct pp_kind_info pp_kinds[PP_KIND_COUNT] = {
	[PP_OFFSET_DROPPED] = {
		"offset-dropped", "Claim",
		"The offset leaves out the pointer's distance from the start of its allocation.",
		"The client exported the whole allocation, and registered a part of it as the start.",
		"add pointer - base to the offset",
	},
	[PP_POOL_OFFSET_MISSING] = {
		"pool-offset-missing", "Claim",
		"The offset leaves out the allocation's place in its pool.",
		"The client took pointer - base for the offset, and the fd covers the whole pool.",
		"allocate with ze_external_memory_export_desc_t, or add the pool offset",
	},
	[PP_MAPPING_OFFSET_MISSING] = {
		"mapping-offset-missing", "Claim",
		"The offset leaves out the mapping's place in its physical object.",
		"The client took pointer - base for the offset of memory from zeVirtualMemMap().",
		"add the offset that was given to zeVirtualMemMap()",
	},
	[PP_OFFSET_IS_ADDRESS] = {
		"offset-is-address", "Claim",
		"The offset is the pointer itself.",
		"An address was passed in a field that means an offset for a dma-buf.",
		"pass the offset within the dma-buf, and the address only as the iova",
	},
	[PP_OFFSET_TRUNCATED] = {
		"offset-truncated", "Claim",
		"The offset has lost its upper 32 bits.",
		"It passed through a 32-bit variable.",
		"keep offsets in 64 bits",
	},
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
	[PP_IOVA_MISALIGNED] = {
		"iova-misaligned", "Claim",
		"The iova and the offset lie differently within their pages, which RDMA refuses.",
		"One of the two was rounded to a page, or the pool's chunks are not whole pages.",
		"allocate page-aligned memory, and round both or neither",
	},
	[PP_STALE_HANDLE] = {
		"stale-handle", "Claim",
		"The fd is not, or is no longer, the dma-buf behind the pointer.",
		"An fd or a registration was kept after its allocation was freed.",
		"drop cached fds and registrations when their memory is freed",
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
		"The route damages data, or something else writes to the memory.",
		"look for PCIe errors and IOMMU faults in the kernel log, and try another --peer",
	},
	[PP_MEMORY_COMPRESSED] = {
		"memory-compressed", "Data",
		"The GPU keeps the memory compressed, so a peer does not see the GPU's data.",
		"From Battlemage on, the runtime compresses plain device memory.",
		"allocate with ze_external_memory_export_desc_t, or set "
		"NEOReadDebugKeys=1 RenderCompressedBuffersEnabled=0",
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
		"look for IOMMU faults and PCIe errors in the kernel log, and try another --peer",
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
		"stop any other importer that lacks peer access; if there is none, report it to "
		"the GPU's kernel driver",
	},
	[PP_PEER_UNREACHABLE] = {
		"peer-unreachable", "Placement",
		"The kernel gives the peer no way to the GPU's memory.",
		"The kernel lacks CONFIG_PCI_P2PDMA, or does not trust the host bridge between them.",
		"choose another --peer; 'peerprobe doctor' says what each route lacks",
	},
	[PP_MOVE_NOT_NOTIFIED] = {
		"move-not-notified", "Lifetime",
		"The buffer moved, and a dynamic importer kept its old mapping.",
		"The exporter did not invalidate its importers' mappings.",
		"call dma_buf_invalidate_mappings() in the exporter before every move",
	},
	[PP_MOVED_WHILE_PINNED] = {
		"moved-while-pinned", "Lifetime",
		"The buffer moved although an importer had pinned it.",
		"The exporter's pin does not stop eviction or migration.",
		"check the exporter's pin count on every path that moves a buffer",
	},
	[PP_MAPPING_LEAK] = {
		"mapping-leak", "Lifetime",
		"The peer can still reach the buffer after it was unmapped.",
		"The exporter's unmap_dma_buf leaves the IOMMU entries in place.",
		"check that the exporter undoes every mapping with the matching DMA API call",
	},
	[PP_FD_LEAK] = {
		"fd-leak", "Lifetime",
		"Fds of a dma-buf pile up, or stay open after its memory was freed.",
		"A duplicate was made for a registration or an IPC handle, and never closed.",
		"close the duplicate once the importer has its own reference",
	},
	[PP_FD_WRONG_CLOSE] = {
		"fd-wrong-close", "Lifetime",
		"The program closed an fd that the Level Zero driver owns and goes on using.",
		"Old drivers made a new fd for each export; newer ones cache one.",
		"dup() the exported fd, and close only the duplicate",
	},
	[PP_FD_TRANSFER_DENIED] = {
		"fd-transfer-denied", "Lifetime",
		"One process may not take an fd from another with pidfd_getfd().",
		"Yama's ptrace_scope or a seccomp filter forbids it.",
		"pass the fd over a Unix socket, or allow ptrace between the processes",
	},
	[PP_EXPORT_FAILED] = {
		"export-failed", "Driver",
		"The driver failed when asked for the memory's dma-buf.",
		"The runtime or the GPU's kernel driver is at fault.",
		"see the kernel log, and report it to the GPU runtime",
	},
	[PP_IMPORT_FAILED] = {
		"import-failed", "Driver",
		"The exporter refused an import that it is documented to allow.",
		"The IOMMU is out of address space, a fence hangs, or the exporter is at fault.",
		"see the kernel log, and report it to the exporter's driver",
	},
	[PP_SOURCE_FAILED] = {
		"source-failed", "Driver",
		"The memory's owner could not read or write it through the pointer.",
		"The runtime or the GPU's kernel driver is at fault.",
		"see the kernel log, and report it to the GPU runtime",
	},
	[PP_GPU_UNAVAILABLE] = {
		"gpu-unavailable", "Machine",
		"The kernel has a discrete Intel GPU, and Level Zero did not open it.",
		"The runtime is missing or too old, the BAR is small, or a limit is too low.",
		"do what the reason says; 'peerprobe doctor' may have more",
	},
	[PP_PEER_UNAVAILABLE] = {
		"peer-unavailable", "Machine",
		"A NIC or a second GPU cannot move data on this machine. This is always a skip.",
		"It takes no dma-bufs, its port is down, or a permission or a limit is in the way.",
		"do what the reason says; 'peerprobe doctor' lists every mover",
	},
	[PP_GPU_LOST] = {
		"gpu-lost", "Machine",
		"The GPU stopped working during the run.",
		"It hung, was reset, fell off the bus, or was unbound from its driver.",
		"see the kernel log for why, bring the GPU back, and run again",
	},
	[PP_PEER_LOST] = {
		"peer-lost", "Machine",
		"The peer stopped working during the run.",
		"Its engine hung, its port went down, or it was unbound from its driver.",
		"see the kernel log for why, bind the peer's driver anew, and run again",
	},
	[PP_RESOURCE_EXHAUSTED] = {
		"resource-exhausted", "Machine",
		"The case needs more memory, VRAM or file descriptors than are free.",
		"A limit is low, the size is too large, or another program holds the resource.",
		"free the resource that the reason names, or choose a smaller --size",
	},
	[PP_CRASHED] = {
		"crashed", "Machine",
		"The process that runs the cases died, although every device is still there.",
		"The runtime or peerprobe has a bug, or the kernel killed it for lack of memory.",
		"see the kernel log and standard error, and report it with this run",
	},
};
