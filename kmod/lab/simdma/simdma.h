/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A DMA engine made of QEMU's NVMe controller. Writing a block from one address
 * and reading it back to another is a copy by a real bus master, through the IOMMU.
 */
#ifndef SIMDMA_H
#define SIMDMA_H

#include <linux/dmaengine.h>
#include <linux/nvme.h>
#include <linux/pci.h>
#include <linux/sizes.h>

#define SIMDMA_CHANNELS 2
#define SIMDMA_RING_SIZE 8
#define SIMDMA_SLOTS (SIMDMA_CHANNELS * SIMDMA_RING_SIZE)
#define SIMDMA_MAX_COPY SZ_2M

struct simdma_queue {
	struct nvme_command *commands;
	struct nvme_completion *completions;
	dma_addr_t commands_dma;
	dma_addr_t completions_dma;
	u16 id;
	u16 tail;
	u16 head;
	bool phase;
};

struct simdma_nvme {
	struct pci_dev *pdev;
	void __iomem *registers;
	struct simdma_queue admin;
	struct simdma_queue io;
	struct simdma_padding *padding; /* one for each slot */
	dma_addr_t padding_dma;
};

enum simdma_state {
	SIMDMA_FREE,
	SIMDMA_PREPARED,
	SIMDMA_SUBMITTED,
	SIMDMA_ISSUED,
	SIMDMA_READING,
	SIMDMA_WRITING,
};

/* A descriptor. Each has its own part of the disk. */
struct simdma_slot {
	struct dma_async_tx_descriptor tx;
	enum simdma_state state;
	dma_addr_t source;
	dma_addr_t destination;
	size_t length;
	enum dmaengine_tx_result doom; /* if not 0, nothing is written and this is reported */
};

struct simdma {
	struct dma_device dma;
	struct simdma_nvme nvme;
	struct dentry *debugfs;
	bool acts_as_ae4dma; /* copies fail unless each is issued alone, and once */
	wait_queue_head_t room; /* woken when a slot becomes free */
	struct mutex channels_lock; /* protects channels */
	struct simdma_channel *channels[SIMDMA_CHANNELS];
	spinlock_t lock; /* protects what follows, and the I/O queue */
	struct simdma_slot slots[SIMDMA_SLOTS];
	bool stalled;
	unsigned int refusals; /* descriptors that are still to be refused at submission */
};

/* nvme.c */
int simdma_nvme_start(struct simdma_nvme *nvme, struct pci_dev *pdev);
void simdma_nvme_stop(struct simdma_nvme *nvme);
void simdma_nvme_submit(struct simdma_nvme *nvme, u16 slot, bool to_disk, dma_addr_t address,
			size_t length);
void simdma_nvme_write_page(struct simdma_nvme *nvme, dma_addr_t address);
bool simdma_nvme_reap(struct simdma_nvme *nvme, u16 *slot, bool *failed);

/* fault.c */
enum dmaengine_tx_result simdma_fault_route(struct simdma *simdma, const struct simdma_slot *slot);
size_t simdma_fault_length(struct simdma *simdma, const struct simdma_slot *slot);
int simdma_fault_stray(struct simdma *simdma, dma_addr_t address);
void simdma_fault_segment_limit(struct simdma *simdma);

/* channel.c */
void simdma_init_operations(struct simdma *simdma);
int simdma_set_channels(struct simdma *simdma, unsigned int count);
void simdma_set_stalled(struct simdma *simdma, bool stalled);
irqreturn_t simdma_interrupt(int irq, void *data);

#endif
