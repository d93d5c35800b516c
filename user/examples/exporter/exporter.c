// SPDX-License-Identifier: GPL-2.0
/*
 * A small dma-buf exporter with one bug on purpose, which Documentation/exporter.rst finds.
 * It leaves out begin_cpu_access and end_cpu_access, and so needs coherent DMA.
 */
#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "exporter.h"

#define BUFFER_SIZE SZ_1M
#define CHUNK_SIZE SZ_64K

struct buffer {
	/* Devices get one segment for each contiguous chunk, which its first page stands for. */
	struct list_head chunks;
	/* The CPU maps single pages. */
	struct page *pages[BUFFER_SIZE / PAGE_SIZE];
	unsigned int page_count;
};

static int buffer_grow(struct buffer *buffer)
{
	struct page *chunk = alloc_pages(GFP_KERNEL | __GFP_ZERO, get_order(CHUNK_SIZE));

	if (!chunk)
		return -ENOMEM;
	split_page(chunk, get_order(CHUNK_SIZE));
	list_add(&chunk->lru, &buffer->chunks);
	for (unsigned int i = 0; i < CHUNK_SIZE / PAGE_SIZE; i++)
		buffer->pages[buffer->page_count++] = chunk + i;
	return 0;
}

static void buffer_free(struct buffer *buffer)
{
	while (buffer->page_count)
		__free_page(buffer->pages[--buffer->page_count]);
	kfree(buffer);
}

static struct sg_table *exporter_map(struct dma_buf_attachment *attachment,
				     enum dma_data_direction direction)
{
	struct sg_table *table = kzalloc(sizeof(*table), GFP_KERNEL);
	struct buffer *buffer = attachment->dmabuf->priv;
	struct scatterlist *segment;
	struct page *chunk;
	int err;

	if (!table)
		return ERR_PTR(-ENOMEM);
	err = sg_alloc_table(table, BUFFER_SIZE / CHUNK_SIZE, GFP_KERNEL);
	if (err)
		goto free;

	segment = table->sgl;
	list_for_each_entry(chunk, &buffer->chunks, lru) {
		sg_set_page(segment, chunk, CHUNK_SIZE, 0);
		segment = sg_next(segment);
	}
	err = dma_map_sgtable(attachment->dev, table, direction, 0);
	if (err)
		goto free_segments;
	return table;

free_segments:
	sg_free_table(table);
free:
	kfree(table);
	return ERR_PTR(err);
}

static void exporter_unmap(struct dma_buf_attachment *attachment, struct sg_table *table,
			   enum dma_data_direction direction)
{
	dma_unmap_sgtable(attachment->dev, table, direction, 0);
	sg_free_table(table);
	kfree(table);
}

static int exporter_mmap(struct dma_buf *dmabuf, struct vm_area_struct *vma)
{
	struct buffer *buffer = dmabuf->priv;

	return vm_map_pages(vma, buffer->pages, buffer->page_count);
}

static void exporter_release(struct dma_buf *dmabuf)
{
	buffer_free(dmabuf->priv);
}

static const struct dma_buf_ops exporter_ops = {
	.map_dma_buf = exporter_map,
	.unmap_dma_buf = exporter_unmap,
	.mmap = exporter_mmap,
	.release = exporter_release,
};

static struct dma_buf *exporter_create(void)
{
	struct buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct dma_buf *dmabuf;
	int err = 0;

	if (!buffer)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&buffer->chunks);
	while (!err && buffer->page_count < ARRAY_SIZE(buffer->pages))
		err = buffer_grow(buffer);

	info.ops = &exporter_ops;
	info.size = BUFFER_SIZE;
	info.flags = O_RDWR;
	info.priv = buffer;
	dmabuf = err ? ERR_PTR(err) : dma_buf_export(&info);
	if (IS_ERR(dmabuf))
		buffer_free(buffer);
	return dmabuf;
}

static long exporter_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct dma_buf *dmabuf;
	int fd;

	if (command != EXPORTER_CREATE)
		return -ENOTTY;
	dmabuf = exporter_create();
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	fd = dma_buf_fd(dmabuf, O_CLOEXEC);
	if (fd < 0)
		dma_buf_put(dmabuf);
	return fd;
}

static const struct file_operations exporter_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = exporter_ioctl,
};

static struct miscdevice exporter_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "exporter",
	.fops = &exporter_fops,
};
module_misc_device(exporter_device);

MODULE_DESCRIPTION("An example dma-buf exporter, with a bug to find");
MODULE_LICENSE("GPL");
/* MODULE_IMPORT_NS() takes a string only since Linux 6.13, and this suits every kernel. */
MODULE_INFO(import_ns, "DMA_BUF");
