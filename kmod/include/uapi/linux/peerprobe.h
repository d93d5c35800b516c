/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_LINUX_PEERPROBE_H
#define _UAPI_LINUX_PEERPROBE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: General rules
 *
 * Each open of /dev/peerprobe is a session with one peer, one staging area and
 * up to PEERPROBE_MAX_IMPORTS imports. Opening needs CAP_SYS_ADMIN. The last
 * close releases all of it, except what a hung transfer holds in quarantine.
 *
 * Every request starts with its own size, so that a later release can add fields
 * at its end. The module accepts any size from the request's first released one
 * on. It takes fields that the caller lacks as zero, and writes nothing past the
 * caller's size. A request may be longer than the module's if the extra bytes are
 * zero. The structs that are passed in arrays have no size field, and never grow.
 *
 * Fields named out_* are written by the module, also on failure, and their value
 * on entry is ignored.
 *
 * These errnos mean the same for every request:
 *
 * - ENOTTY: unknown request.
 * - EINVAL: the request is too short, or a field is out of range.
 * - E2BIG: a longer request's extra bytes are not zero, or a limit is exceeded.
 * - EOPNOTSUPP: an unknown flag or mode, or a reserved field that is not zero.
 * - EFAULT: a bad pointer.
 * - ENOENT: no import has this id.
 * - ENOTCONN: the session has no peer yet.
 * - ENODEV: the device does not exist, or the peer has gone. Open a new session.
 * - ENOMEM, EINTR: as usual. The request can be repeated.
 *
 * Some requests have an out_stage field. If it is not PEERPROBE_STAGE_NONE, the
 * errno has the meaning that &enum peerprobe_stage gives for that stage instead.
 */

/* Changes only if a program written against an earlier header would break. */
#define PEERPROBE_ABI_VERSION 1

#define PEERPROBE_NAME_SIZE 32

#define PEERPROBE_MAX_IMPORTS 4096
#define PEERPROBE_MAX_STAGING (256 << 20)
#define PEERPROBE_MAX_RANGES 1024
#define PEERPROBE_MAX_LISTED 4096
#define PEERPROBE_DEFAULT_TIMEOUT_MS 10000
#define PEERPROBE_MAX_TIMEOUT_MS 60000

#define PEERPROBE_GET_INFO _IO(0xBC, 0x70)
#define PEERPROBE_SET_PEER _IO(0xBC, 0x71)
#define PEERPROBE_GET_DISTANCE _IO(0xBC, 0x72)
#define PEERPROBE_CREATE_STAGING _IO(0xBC, 0x73)
#define PEERPROBE_IMPORT _IO(0xBC, 0x74)
#define PEERPROBE_RELEASE _IO(0xBC, 0x75)
#define PEERPROBE_MAP _IO(0xBC, 0x76)
#define PEERPROBE_LIST_SEGMENTS _IO(0xBC, 0x77)
#define PEERPROBE_LIST_RUNS _IO(0xBC, 0x78)
#define PEERPROBE_READ _IO(0xBC, 0x79)
#define PEERPROBE_WRITE _IO(0xBC, 0x7a)

/**
 * enum peerprobe_stage - where a request failed
 * @PEERPROBE_STAGE_NONE: It did not fail, or failed on its arguments.
 * @PEERPROBE_STAGE_CONSENT: EACCES: going on could move the buffer, and
 *	PEERPROBE_IMPORT_MAY_MOVE was not given.
 * @PEERPROBE_STAGE_ATTACH: The exporter refused the attachment, with its errno.
 * @PEERPROBE_STAGE_PIN: The exporter refused to pin, with its errno.
 * @PEERPROBE_STAGE_MAP: The exporter refused to map, with its errno.
 * @PEERPROBE_STAGE_FENCE_WAIT: ETIMEDOUT: the buffer's fences did not signal.
 * @PEERPROBE_STAGE_TABLE: Nothing was copied, because part of a range is not in
 *	the segment table (ENODATA), or cannot be reached safely (EADDRNOTAVAIL). The
 *	latter means that it lies outside both RAM and the GPU's VRAM, or beyond the
 *	peer's DMA mask.
 * @PEERPROBE_STAGE_ALIGNMENT: EINVAL: nothing was copied, because a range is not
 *	aligned to &peerprobe_ioc_peer.out_alignment.
 * @PEERPROBE_STAGE_COPY: EIO: the DMA engine reported an error or accepted no work.
 *	ETIMEDOUT: it stopped making progress. The transfer then goes into
 *	quarantine: its mapping, the staging area, the channel and the module are
 *	all kept until it ends.
 */
enum peerprobe_stage {
	PEERPROBE_STAGE_NONE,
	PEERPROBE_STAGE_CONSENT,
	PEERPROBE_STAGE_ATTACH,
	PEERPROBE_STAGE_PIN,
	PEERPROBE_STAGE_MAP,
	PEERPROBE_STAGE_FENCE_WAIT,
	PEERPROBE_STAGE_TABLE,
	PEERPROBE_STAGE_ALIGNMENT,
	PEERPROBE_STAGE_COPY,
};

/**
 * define PEERPROBE_KERNEL_P2PDMA - the kernel has CONFIG_PCI_P2PDMA
 *
 * Without it, no distance is known and no route allowed.
 */
#define PEERPROBE_KERNEL_P2PDMA (1 << 0)

/**
 * define PEERPROBE_KERNEL_MOVE_NOTIFY - a dynamic attachment is told of moves
 *
 * Without this, mapping a dynamic attachment pins the buffer.
 */
#define PEERPROBE_KERNEL_MOVE_NOTIFY (1 << 1)

/**
 * struct peerprobe_ioc_info - PEERPROBE_GET_INFO
 * @size: sizeof(struct peerprobe_ioc_info)
 * @flags: Must be 0.
 * @out_abi_version: The module's PEERPROBE_ABI_VERSION.
 * @out_kernel: PEERPROBE_KERNEL_* bits.
 *
 * This request is the same in every ABI version.
 */
struct peerprobe_ioc_info {
	__u32 size;
	__u32 flags;
	__u32 out_abi_version;
	__u32 out_kernel;
};

/**
 * enum peerprobe_peer_type - what a peer's name names
 * @PEERPROBE_PEER_CHANNEL: A DMA_MEMCPY dmaengine channel, such as "dma0chan0".
 * @PEERPROBE_PEER_PCI: A PCI function, such as "0000:3b:00.0". It stays under its
 *	own driver and moves no data. Buffers are mapped for it, and the CPU copies.
 */
enum peerprobe_peer_type {
	PEERPROBE_PEER_CHANNEL,
	PEERPROBE_PEER_PCI,
};

/**
 * enum peerprobe_iommu - what happens to the peer's DMA addresses
 * @PEERPROBE_IOMMU_OFF: No IOMMU sees them.
 * @PEERPROBE_IOMMU_PASSTHROUGH: An IOMMU passes them on unchanged.
 * @PEERPROBE_IOMMU_TRANSLATING: An IOMMU translates them.
 */
enum peerprobe_iommu {
	PEERPROBE_IOMMU_OFF,
	PEERPROBE_IOMMU_PASSTHROUGH,
	PEERPROBE_IOMMU_TRANSLATING,
};

/**
 * struct peerprobe_ioc_peer - PEERPROBE_SET_PEER
 * @size: sizeof(struct peerprobe_ioc_peer)
 * @flags: Must be 0.
 * @type: &enum peerprobe_peer_type
 * @out_iommu: &enum peerprobe_iommu
 * @name: The peer, NUL-terminated.
 * @out_device: The name of the device that attachments are made for. For a PCI
 *	device, that is its address.
 * @out_max_segment: The device's segment size limit. PCI's default is 64 KiB.
 * @out_alignment: The channel needs offsets and lengths to be multiples of this.
 *
 * Choose the session's peer, once. Sessions that name one channel share it.
 * When the peer's driver is unbound, or the channel is removed, all imports are
 * revoked and further requests fail with ENODEV.
 *
 * - EISCONN: the session already has a peer.
 * - ENODEV: there is no such device, or the channel is taken or cannot copy memory.
 * - ENXIO: the function has no driver, so its DMA set-up is unknown.
 * - EACCES: its driver manages DMA itself, as VFIO does.
 * - ERANGE: its DMA may use bounce buffers, so an unmap could overwrite live data.
 */
struct peerprobe_ioc_peer {
	__u32 size;
	__u32 flags;
	__u32 type;
	__u32 out_iommu;
	char name[PEERPROBE_NAME_SIZE];
	char out_device[PEERPROBE_NAME_SIZE];
	__u32 out_max_segment;
	__u32 out_alignment;
};

/**
 * struct peerprobe_ioc_distance - PEERPROBE_GET_DISTANCE
 * @size: sizeof(struct peerprobe_ioc_distance)
 * @flags: Must be 0.
 * @gpu: A PCI address, NUL-terminated.
 * @out_distance: pci_p2pdma_distance() from @gpu to the peer; -1 if the kernel
 *	allows no route.
 * @reserved: Must be 0.
 */
struct peerprobe_ioc_distance {
	__u32 size;
	__u32 flags;
	char gpu[PEERPROBE_NAME_SIZE];
	__s32 out_distance;
	__u32 reserved;
};

/**
 * struct peerprobe_ioc_staging - PEERPROBE_CREATE_STAGING
 * @size: sizeof(struct peerprobe_ioc_staging)
 * @flags: Must be 0.
 * @length: A multiple of the page size, up to PEERPROBE_MAX_STAGING.
 *
 * Create the session's staging area: cleared pages that transfers copy to and
 * from. The request returns a new close-on-exec fd, which the caller maps with
 * MAP_SHARED and closes. That fd and its mappings keep the pages alive, but not
 * the rest of the session.
 *
 * - EEXIST: the session already has one.
 */
struct peerprobe_ioc_staging {
	__u32 size;
	__u32 flags;
	__aligned_u64 length;
};

/**
 * enum peerprobe_attach - how to attach
 * @PEERPROBE_ATTACH_DYNAMIC: Peer access allowed; the exporter may move the buffer.
 * @PEERPROBE_ATTACH_PINNED: Peer access allowed, and pinned, as most RDMA NICs do.
 * @PEERPROBE_ATTACH_STATIC: dma_buf_attach(), which never offers peer access.
 */
enum peerprobe_attach {
	PEERPROBE_ATTACH_DYNAMIC,
	PEERPROBE_ATTACH_PINNED,
	PEERPROBE_ATTACH_STATIC,
};

/**
 * define PEERPROBE_IMPORT_MAY_MOVE - the import may make the exporter migrate the buffer
 *
 * Without this flag, an import that could move the buffer is refused. That covers
 * all of upstream i915's buffers. With Intel's out-of-tree i915, the request must
 * name the GPU, and the kernel must allow a route to it. With any other exporter
 * that can move its buffers, the attachment must be dynamic, the exporter must
 * grant it peer access, and the kernel must have PEERPROBE_KERNEL_MOVE_NOTIFY.
 */
#define PEERPROBE_IMPORT_MAY_MOVE (1 << 0)

/**
 * define PEERPROBE_IMPORT_IRREVOCABLE - pin as an importer that cannot give a mapping back
 *
 * A pinned import normally lets the exporter revoke its mapping. With this flag it
 * does not, like the NICs efa and bnxt_re, and so an exporter that demands
 * revocation refuses it. vfio-pci is one. Before Linux 7.1 the flag has no effect,
 * because an exporter cannot tell the two kinds of importer apart.
 *
 * - EINVAL: the attachment is not PEERPROBE_ATTACH_PINNED.
 */
#define PEERPROBE_IMPORT_IRREVOCABLE (1 << 1)

/**
 * struct peerprobe_ioc_import - PEERPROBE_IMPORT
 * @size: sizeof(struct peerprobe_ioc_import)
 * @flags: PEERPROBE_IMPORT_* bits.
 * @fd: The dma-buf. The import takes its own reference; the fd stays the caller's.
 * @attach: &enum peerprobe_attach
 * @gpu: The PCI address of the GPU in whose VRAM the buffer may lie, or "".
 *	Transfers are confined to RAM and that GPU's largest prefetchable BAR.
 * @timeout_ms: The longest wait for a fence, or for the DMA engine's next
 *	completion, in any request on this import. 0 means
 *	PEERPROBE_DEFAULT_TIMEOUT_MS.
 * @out_stage: &enum peerprobe_stage
 * @out_id: Names the import until PEERPROBE_RELEASE. Never 0.
 * @out_peer2peer: 1 if the exporter left peer access allowed. It says nothing
 *	of where the buffer lies.
 * @out_size: The dma-buf's size. It is set even if a later stage fails.
 * @out_exporter: The exporter's name. It too is set even if a later stage fails.
 * @out_attach_ns: On success, how long attaching took.
 * @out_pin_ns: On success, how long pinning took; 0 unless the import is pinned.
 * @out_map_ns: On success, how long mapping took. That includes the wait for fences,
 *	but not the module's work of resolving segments into extents.
 *
 * Attach to a dma-buf on the peer's behalf, and map it.
 *
 * - EBADF: @fd is not open.
 * - EMEDIUMTYPE: @fd is not a dma-buf.
 * - ENOSPC: the session has PEERPROBE_MAX_IMPORTS already.
 */
struct peerprobe_ioc_import {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 attach;
	char gpu[PEERPROBE_NAME_SIZE];
	__u32 timeout_ms;
	__u32 out_stage;
	__u32 out_id;
	__u32 out_peer2peer;
	__aligned_u64 out_size;
	char out_exporter[PEERPROBE_NAME_SIZE];
	__aligned_u64 out_attach_ns;
	__aligned_u64 out_pin_ns;
	__aligned_u64 out_map_ns;
};

/**
 * define PEERPROBE_RELEASE_AUDIT - count pages that the exporter left mapped in the IOMMU
 */
#define PEERPROBE_RELEASE_AUDIT (1 << 0)

/**
 * struct peerprobe_ioc_release - PEERPROBE_RELEASE
 * @size: sizeof(struct peerprobe_ioc_release)
 * @flags: PEERPROBE_RELEASE_* bits.
 * @id: The import.
 * @reserved: Must be 0.
 * @out_audited_pages: How many pages of the last mapping were looked up again.
 * @out_leaked_pages: How many of them still lead to the same physical address.
 * @out_leak_offset: Where in the dma-buf the first of those is.
 *
 * Unmap, unpin and detach, once other threads' requests on the import are over.
 *
 * An audit looks up the mapping's DMA addresses again after the unmap. It needs a
 * translating IOMMU, and an import that is mapped and not in quarantine. The peer
 * must be a channel, because any other peer's own driver makes mappings too. If
 * one of these does not hold, @out_audited_pages is 0.
 *
 * During an audit, the caller must map nothing else for the same device, since a
 * new mapping could reuse the freed addresses. The import is released even if the
 * audit ends with EINTR.
 */
struct peerprobe_ioc_release {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__aligned_u64 out_audited_pages;
	__aligned_u64 out_leaked_pages;
	__aligned_u64 out_leak_offset;
};

/**
 * struct peerprobe_ioc_map - PEERPROBE_MAP
 * @size: sizeof(struct peerprobe_ioc_map)
 * @flags: Must be 0.
 * @id: The import.
 * @out_stage: &enum peerprobe_stage
 * @out_generation: Names this mapping: 1 for the first, and one more for each
 *	that follows an invalidation.
 * @out_segments: How many entries its segment table has.
 * @out_runs: How many extents (&struct peerprobe_run) those segments resolve to.
 *
 * Describe the import's mapping. If the exporter has invalidated it, map again first.
 *
 * - EBUSY: the invalidated mapping is still in quarantine.
 */
struct peerprobe_ioc_map {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 out_stage;
	__aligned_u64 out_generation;
	__u32 out_segments;
	__u32 out_runs;
};

/**
 * struct peerprobe_segment - one entry of the segment table, as the exporter gave it
 * @offset: Where it starts in the dma-buf: the sum of the lengths before it.
 * @length: sg_dma_len()
 * @dma_address: sg_dma_address()
 */
struct peerprobe_segment {
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 dma_address;
};

/**
 * enum peerprobe_place - what is at the end of a DMA address
 * @PEERPROBE_PLACE_UNMAPPED: Nothing: the peer's IOMMU domain has no entry.
 * @PEERPROBE_PLACE_RAM: System memory.
 * @PEERPROBE_PLACE_VRAM: The largest prefetchable BAR of the import's GPU.
 * @PEERPROBE_PLACE_BAR: Any other BAR, of any device.
 * @PEERPROBE_PLACE_OTHER: A physical address that is reserved, or belongs to nobody.
 */
enum peerprobe_place {
	PEERPROBE_PLACE_UNMAPPED,
	PEERPROBE_PLACE_RAM,
	PEERPROBE_PLACE_VRAM,
	PEERPROBE_PLACE_BAR,
	PEERPROBE_PLACE_OTHER,
};

/**
 * struct peerprobe_run - an extent: a physically contiguous part of one segment
 * @offset: Where it starts in the dma-buf.
 * @length: In bytes.
 * @dma_address: The address that the peer puts on the bus.
 * @physical: The physical address that this leads to; 0 if it is unmapped.
 * @segment: The index of its segment.
 * @pci_domain: If it lies in VRAM or another BAR, the PCI domain of that device.
 * @pci_id: That device's bus << 8 | device << 3 | function.
 * @bar: The number of that BAR.
 * @place: &enum peerprobe_place. A whole extent lies in one place.
 * @numa_node: For RAM, its node; otherwise -1.
 */
struct peerprobe_run {
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 dma_address;
	__aligned_u64 physical;
	__u32 segment;
	__u32 pci_domain;
	__u16 pci_id;
	__u8 bar;
	__u8 place;
	__s32 numa_node;
};

/**
 * struct peerprobe_ioc_list - PEERPROBE_LIST_SEGMENTS and PEERPROBE_LIST_RUNS
 * @size: sizeof(struct peerprobe_ioc_list)
 * @flags: Must be 0.
 * @id: The import.
 * @first: The index to start from.
 * @generation: The mapping, from PEERPROBE_MAP.
 * @entries: Points to an array of &struct peerprobe_segment or &struct peerprobe_run.
 * @capacity: How many it holds.
 * @out_count: How many were written: at most PEERPROBE_MAX_LISTED, and 0 past the end.
 *
 * - ESTALE: that mapping is gone. Start again with PEERPROBE_MAP.
 */
struct peerprobe_ioc_list {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 first;
	__aligned_u64 generation;
	__aligned_u64 entries;
	__u32 capacity;
	__u32 out_count;
};

/**
 * struct peerprobe_range - bytes to copy
 * @offset: In the dma-buf.
 * @staging_offset: In the staging area.
 * @length: Not 0.
 */
struct peerprobe_range {
	__aligned_u64 offset;
	__aligned_u64 staging_offset;
	__aligned_u64 length;
};

/**
 * define PEERPROBE_TRANSFER_CPU - copy with the CPU instead of the peer's channel
 *
 * The CPU copies to and from the physical addresses of the mapping's extents.
 */
#define PEERPROBE_TRANSFER_CPU (1 << 0)

/**
 * struct peerprobe_ioc_transfer - PEERPROBE_READ and PEERPROBE_WRITE
 * @size: sizeof(struct peerprobe_ioc_transfer)
 * @flags: PEERPROBE_TRANSFER_* bits.
 * @id: The import.
 * @count: How many ranges: 1 to PEERPROBE_MAX_RANGES. Their order is not kept.
 * @ranges: Points to an array of &struct peerprobe_range.
 * @generation: The mapping to use. For a read, 0 means the current one, and the
 *	module maps again if it must. Before a write, read the range to make sure
 *	of what you will overwrite, and give that read's @out_generation here.
 * @out_generation: The mapping that was used.
 * @out_failed_offset: Where in the dma-buf it failed, at stage TABLE, ALIGNMENT or COPY.
 * @out_stage: &enum peerprobe_stage
 * @reserved: Must be 0.
 *
 * Read from the dma-buf into the staging area, or write the other way. The
 * request waits for the buffer's fences and returns when all bytes have moved.
 *
 * A signal can interrupt the wait for fences, but the copying only if the ranges
 * add up to more than the staging area. A repeated request starts from its first
 * byte. So that it ends under a periodic signal too, the transfer that follows eight
 * interrupted ones on an import is not interrupted. A fatal signal stops any transfer.
 *
 * - ERANGE: a range passes the end of the dma-buf or of the staging area.
 * - ENOBUFS: the session has no staging area.
 * - ENXIO: the peer has no channel; give PEERPROBE_TRANSFER_CPU.
 * - EROFS: this is a write, and the dma-buf was not exported for writing.
 * - ESTALE: that mapping is gone; or this is a write, and nothing has been read
 *   through the mapping.
 * - EBUSY: an earlier transfer on this channel is in quarantine.
 */
struct peerprobe_ioc_transfer {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 count;
	__aligned_u64 ranges;
	__aligned_u64 generation;
	__aligned_u64 out_generation;
	__aligned_u64 out_failed_offset;
	__u32 out_stage;
	__u32 reserved;
};

#endif
