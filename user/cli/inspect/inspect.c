// SPDX-License-Identifier: MIT
#include "base/dmabuf.h"
#include "base/pci.h"
#include "base/render_node.h"
#include "inspect.h"

/* The @index-th GPU that has memory of its own, or "". */
static struct pp_text find_gpu(size_t index)
{
	struct pp_render_node node;

	for (size_t i = 0; pp_render_node_at(i, &node); i++)
		if (pp_pci_memory_bar_size("", node.address.text) && !index--)
			return node.address;
	return (struct pp_text){};
}

static int import(struct pp_inspection *inspection, int fd,
		  const struct pp_inspect_options *options)
{
	int err = peerprobe_peer_open(options->peer, inspection->gpu.text, &inspection->peer);

	if (!err)
		err = pp_import_init(&inspection->import, inspection->peer, fd,
				     inspection->gpu.text, options->attach,
				     options->may_move ? PEERPROBE_IMPORT_MAY_MOVE : 0);
	if (err && inspection->import.failed_stage == PEERPROBE_STAGE_CONSENT)
		return pp_fail(err,
			       "attaching %s could migrate the buffer; allow that with --may-move",
			       inspection->peer->id.name);
	return err;
}

/* A dma-buf names no device, so try each GPU, with its nearest peer, until one fits the table. */
static int import_from_its_gpu(struct pp_inspection *inspection, int fd,
			       const struct pp_inspect_options *options)
{
	const struct pp_table *table = &inspection->import.table;

	inspection->gpu = find_gpu(0);
	for (size_t next = 1;; next++) {
		int err = import(inspection, fd, options);
		struct pp_text other = find_gpu(next);

		if (!*other.text ||
		    (!err && (!table->run_count || table->runs[0].place != PEERPROBE_PLACE_BAR)))
			return err;
		pp_inspection_fini(inspection);
		inspection->gpu = other;
	}
}

static void read_at_offset(struct pp_inspection *inspection, uint64_t offset, uint64_t length)
{
	struct peerprobe_import *import = &inspection->import;

	length = pp_min(pp_min(length, PP_MAX_DUMP), import->size - offset);
	if (!peerprobe_read(import, offset, inspection->bytes, length)) {
		inspection->byte_count = length;
	} else if (inspection->finding.verdict == PP_PASS) {
		pp_found_fault(&inspection->finding, PP_PEER_READ_FAILED, "%s", peerprobe_error());
		pp_table_mark(&import->table, import->failed_offset, &inspection->finding);
	}
}

int pp_inspect(struct pp_inspection *inspection, int fd, const struct pp_inspect_options *options)
{
	uint64_t size, offset = options->offset.value;
	int err;

	*inspection = (struct pp_inspection){ .inode = pp_dmabuf_inode(fd),
					      .offset = options->offset };
	err = pp_dmabuf_size(fd, &size);
	if (err)
		return err;
	if (options->offset.known && offset >= size)
		return pp_fail(-ERANGE,
			       "offset %#" PRIx64 " is past the end of this %s dma-buf; lower it",
			       offset, pp_size_text(size).text);

	if (options->gpu)
		err = pp_parse_pci_address(options->gpu, &inspection->gpu) ?:
			      import(inspection, fd, options);
	else
		err = import_from_its_gpu(inspection, fd, options);
	if (err)
		return err;

	pp_table_audit(&inspection->import.table, inspection->import.peer->max_segment,
		       &inspection->finding);
	if (options->offset.known)
		read_at_offset(inspection, offset, options->length);
	return 0;
}

void pp_inspection_fini(struct pp_inspection *inspection)
{
	pp_import_fini(&inspection->import);
	peerprobe_peer_close(inspection->peer);
	inspection->peer = NULL;
}
