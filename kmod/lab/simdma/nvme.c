// SPDX-License-Identifier: GPL-2.0
/* Just enough NVMe: one I/O queue, and reads and writes of any number of bytes. */
#include <linux/dma-mapping.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/iopoll.h>

#include "simdma.h"

#define QUEUE_DEPTH (2 * SIMDMA_SLOTS)
#define DISK_BLOCK 512
#define NAMESPACE 1
#define TIMEOUT_US (30 * USEC_PER_SEC)

/* A command moves whole blocks. This list sends the rest of the last one to scratch bytes. */
struct simdma_padding {
	struct nvme_sgl_desc list[2];
	u8 scratch[DISK_BLOCK];
};

/* QEMU's doorbells are four bytes apart. */
static void ring(struct simdma_nvme *nvme, struct simdma_queue *queue, bool completion, u16 value)
{
	writel(value, nvme->registers + NVME_REG_DBS + (2 * queue->id + completion) * sizeof(u32));
}

static void push(struct simdma_nvme *nvme, struct simdma_queue *queue,
		 const struct nvme_command *command)
{
	queue->commands[queue->tail] = *command;
	queue->tail = (queue->tail + 1) % QUEUE_DEPTH;
	ring(nvme, queue, false, queue->tail);
}

static bool pop(struct simdma_nvme *nvme, struct simdma_queue *queue, u16 *id, bool *failed)
{
	struct nvme_completion *completion = &queue->completions[queue->head];
	u16 status = le16_to_cpu(READ_ONCE(completion->status));

	if ((status & 1) == queue->phase)
		return false;
	dma_rmb();
	*id = completion->command_id;
	*failed = status >> 1;

	queue->head = (queue->head + 1) % QUEUE_DEPTH;
	if (!queue->head)
		queue->phase = !queue->phase;
	ring(nvme, queue, true, queue->head);
	return true;
}

static int run_admin(struct simdma_nvme *nvme, const struct nvme_command *command)
{
	bool done, failed = false;
	int err;
	u16 id;

	push(nvme, &nvme->admin, command);
	err = read_poll_timeout(pop, done, done, 100, TIMEOUT_US, false, nvme, &nvme->admin, &id,
				&failed);
	return failed ? -EIO : err;
}

static int alloc_queue(struct device *dev, struct simdma_queue *queue, u16 id)
{
	queue->id = id;
	queue->commands = dmam_alloc_coherent(dev, QUEUE_DEPTH * sizeof(*queue->commands),
					      &queue->commands_dma, GFP_KERNEL);
	queue->completions = dmam_alloc_coherent(dev, QUEUE_DEPTH * sizeof(*queue->completions),
						 &queue->completions_dma, GFP_KERNEL);
	return queue->commands && queue->completions ? 0 : -ENOMEM;
}

static int create_io_queue(struct simdma_nvme *nvme)
{
	struct nvme_command completions = {}, commands = {};

	completions.create_cq.opcode = nvme_admin_create_cq;
	completions.create_cq.prp1 = cpu_to_le64(nvme->io.completions_dma);
	completions.create_cq.cqid = cpu_to_le16(nvme->io.id);
	completions.create_cq.qsize = cpu_to_le16(QUEUE_DEPTH - 1);
	completions.create_cq.cq_flags = cpu_to_le16(NVME_QUEUE_PHYS_CONTIG | NVME_CQ_IRQ_ENABLED);

	commands.create_sq.opcode = nvme_admin_create_sq;
	commands.create_sq.prp1 = cpu_to_le64(nvme->io.commands_dma);
	commands.create_sq.sqid = cpu_to_le16(nvme->io.id);
	commands.create_sq.cqid = cpu_to_le16(nvme->io.id);
	commands.create_sq.qsize = cpu_to_le16(QUEUE_DEPTH - 1);
	commands.create_sq.sq_flags = cpu_to_le16(NVME_QUEUE_PHYS_CONTIG);

	return run_admin(nvme, &completions) ?: run_admin(nvme, &commands);
}

static int configure(struct simdma_nvme *nvme, u32 configuration)
{
	bool enable = configuration & NVME_CC_ENABLE;
	u32 status;

	writel(configuration, nvme->registers + NVME_REG_CC);
	return readl_poll_timeout(nvme->registers + NVME_REG_CSTS, status,
				  !!(status & NVME_CSTS_RDY) == enable, 100, TIMEOUT_US);
}

/* Its memory and mappings are managed, and go when the driver is unbound. */
int simdma_nvme_start(struct simdma_nvme *nvme, struct pci_dev *pdev)
{
	struct device *dev = &pdev->dev;
	int err;

	nvme->pdev = pdev;
	nvme->registers = pcim_iomap(pdev, 0, 0);
	nvme->padding = dmam_alloc_coherent(dev, SIMDMA_SLOTS * sizeof(*nvme->padding),
					    &nvme->padding_dma, GFP_KERNEL);
	if (!nvme->registers || !nvme->padding || alloc_queue(dev, &nvme->admin, 0) ||
	    alloc_queue(dev, &nvme->io, 1))
		return -ENOMEM;

	/* The firmware leaves the controller running. */
	err = configure(nvme, 0);
	if (err)
		return err;
	pci_set_master(pdev);
	writel((QUEUE_DEPTH - 1) << 16 | (QUEUE_DEPTH - 1), nvme->registers + NVME_REG_AQA);
	lo_hi_writeq(nvme->admin.commands_dma, nvme->registers + NVME_REG_ASQ);
	lo_hi_writeq(nvme->admin.completions_dma, nvme->registers + NVME_REG_ACQ);

	err = configure(nvme, NVME_CC_ENABLE | NVME_CC_IOSQES | NVME_CC_IOCQES);
	if (!err)
		err = create_io_queue(nvme);
	if (err)
		simdma_nvme_stop(nvme);
	return err;
}

void simdma_nvme_stop(struct simdma_nvme *nvme)
{
	configure(nvme, 0);
	pci_clear_master(nvme->pdev);
}

static struct nvme_sgl_desc describe(dma_addr_t address, size_t length, u8 format)
{
	return (struct nvme_sgl_desc){
		.addr = cpu_to_le64(address),
		.length = cpu_to_le32(length),
		.type = format << 4,
	};
}

/* Start to move bytes between @address and the slot's part of the disk. */
void simdma_nvme_submit(struct simdma_nvme *nvme, u16 slot, bool to_disk, dma_addr_t address,
			size_t length)
{
	struct nvme_sgl_desc data = describe(address, length, NVME_SGL_FMT_DATA_DESC);
	size_t padded = round_up(length, DISK_BLOCK);
	struct nvme_command command = {};

	if (padded != length) {
		struct simdma_padding *padding = &nvme->padding[slot];
		dma_addr_t list = nvme->padding_dma + slot * sizeof(*padding);

		padding->list[0] = data;
		padding->list[1] = describe(list + offsetof(struct simdma_padding, scratch),
					    padded - length, NVME_SGL_FMT_DATA_DESC);
		data = describe(list, sizeof(padding->list), NVME_SGL_FMT_LAST_SEG_DESC);
	}

	command.rw.opcode = to_disk ? nvme_cmd_write : nvme_cmd_read;
	command.rw.flags = NVME_CMD_SGL_METABUF;
	command.rw.command_id = slot;
	command.rw.nsid = cpu_to_le32(NAMESPACE);
	command.rw.dptr.sgl = data;
	command.rw.slba = cpu_to_le64((u64)slot * (SIMDMA_MAX_COPY / DISK_BLOCK));
	command.rw.length = cpu_to_le16(padded / DISK_BLOCK - 1);
	push(nvme, &nvme->io, &command);
}

/* Have the controller write a page at @address, beside any copies. Calls must not overlap. */
void simdma_nvme_write_page(struct simdma_nvme *nvme, dma_addr_t address)
{
	struct nvme_command command = {};

	command.identify.opcode = nvme_admin_identify;
	command.identify.cns = NVME_ID_CNS_CTRL;
	command.identify.dptr.prp1 = cpu_to_le64(address);
	run_admin(nvme, &command);
}

/* Take one completion, if there is one. */
bool simdma_nvme_reap(struct simdma_nvme *nvme, u16 *slot, bool *failed)
{
	return pop(nvme, &nvme->io, slot, failed);
}
