/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* As release 0.1.0 had it, without the comments. Never edit it. */
#ifndef _UAPI_LINUX_PEERPROBE_H
#define _UAPI_LINUX_PEERPROBE_H

#include <linux/ioctl.h>
#include <linux/types.h>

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

#define PEERPROBE_KERNEL_P2PDMA (1 << 0)

#define PEERPROBE_KERNEL_MOVE_NOTIFY (1 << 1)

struct peerprobe_ioc_info {
	__u32 size;
	__u32 flags;
	__u32 out_abi_version;
	__u32 out_kernel;
};

enum peerprobe_peer_type {
	PEERPROBE_PEER_CHANNEL,
	PEERPROBE_PEER_PCI,
};

enum peerprobe_iommu {
	PEERPROBE_IOMMU_OFF,
	PEERPROBE_IOMMU_PASSTHROUGH,
	PEERPROBE_IOMMU_TRANSLATING,
};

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

struct peerprobe_ioc_distance {
	__u32 size;
	__u32 flags;
	char gpu[PEERPROBE_NAME_SIZE];
	__s32 out_distance;
	__u32 reserved;
};

struct peerprobe_ioc_staging {
	__u32 size;
	__u32 flags;
	__aligned_u64 length;
};

enum peerprobe_attach {
	PEERPROBE_ATTACH_DYNAMIC,
	PEERPROBE_ATTACH_PINNED,
	PEERPROBE_ATTACH_STATIC,
};

#define PEERPROBE_IMPORT_MAY_MOVE (1 << 0)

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

#define PEERPROBE_RELEASE_AUDIT (1 << 0)

struct peerprobe_ioc_release {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__aligned_u64 out_audited_pages;
	__aligned_u64 out_leaked_pages;
	__aligned_u64 out_leak_offset;
};

struct peerprobe_ioc_map {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 out_stage;
	__aligned_u64 out_generation;
	__u32 out_segments;
	__u32 out_runs;
};

struct peerprobe_segment {
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 dma_address;
};

enum peerprobe_place {
	PEERPROBE_PLACE_UNMAPPED,
	PEERPROBE_PLACE_RAM,
	PEERPROBE_PLACE_VRAM,
	PEERPROBE_PLACE_BAR,
	PEERPROBE_PLACE_OTHER,
};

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

struct peerprobe_range {
	__aligned_u64 offset;
	__aligned_u64 staging_offset;
	__aligned_u64 length;
};

#define PEERPROBE_TRANSFER_CPU (1 << 0)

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
