// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/dmabuf.h"
#include "base/exporting_device.h"
#include "base/pci.h"
#include "inspect.h"
#include "judge/route.h"
#include "peer/audit.h"
#include "peer/choose.h"
#include "peer/module.h"

/* For an exporter that has no device, a GPU still says which peer is the nearest. */
static struct pp_text find_device(const char *exporter, size_t index)
{
	struct pp_text device;

	if (!pp_find_exporting_device(exporter, 0, &device))
		exporter = "drm";
	pp_find_exporting_device(exporter, index, &device);
	return device;
}

static int explain(const struct pp_inspection *inspection, int err)
{
	if (err && inspection->import.failed_stage == PEERPROBE_STAGE_CONSENT)
		pp_set_error("attaching %s could migrate the buffer; allow that with --may-move",
			     inspection->peer->id.name);
	return err;
}

static int import(struct pp_inspection *inspection, int fd,
		  const struct pp_inspect_options *options)
{
	const char *device = inspection->gpu.text;
	int err = pp_peer_open(options->peer, device, options->engine, &inspection->peer);

	if (err)
		return err;
	/* Naming a device must not make its registers a place that may be read. */
	if (pp_pci_ids("", device).vendor && !pp_pci_has_memory("", device))
		device = "";
	err = pp_import_attach(&inspection->import, inspection->peer, fd, device, options->attach,
			       options->may_move ? PEERPROBE_IMPORT_MAY_MOVE : 0);
	return explain(inspection, err);
}

/* A dma-buf names no device, so try each with its nearest peer, until the memory is its own. */
static int import_from_its_device(struct pp_inspection *inspection, int fd,
				  const struct pp_inspect_options *options)
{
	struct pp_text exporter = pp_dmabuf_exporter(fd), second_best = {};
	struct pp_text second_gpu = find_device(exporter.text, 1);

	/* The accounting of any other GPU would attach, and for that i915 migrates. */
	if (*second_gpu.text && !options->may_move && pp_module_check() &&
	    !strcmp(exporter.text, "i915"))
		return pp_fail(-EINVAL, "asking the wrong GPU could migrate the buffer; %s",
			       "name the one whose memory it is with --device");

	for (size_t next = 1;; next++) {
		struct pp_text other = find_device(exporter.text, next);
		int err;

		inspection->gpu = find_device(exporter.text, next - 1);
		err = import(inspection, fd, options);
		if (!err && pp_import_fits_its_device(&inspection->import))
			return 0;
		/* It may be system memory, or the memory of the card that was named as the peer. */
		if (err ? err == -EOPNOTSUPP && !inspection->peer :
			  !pp_import_has_table(&inspection->import) && !*second_best.text)
			second_best = inspection->gpu;
		if (!*other.text &&
		    (!*second_best.text || !strcmp(second_best.text, inspection->gpu.text)))
			return err;
		pp_inspection_fini(inspection);
		if (!*other.text) {
			inspection->gpu = second_best;
			return import(inspection, fd, options);
		}
	}
}

/* A device is not even asked to register along a table that is known to be wrong. */
static int read_at_offset(struct pp_inspection *inspection, int fd, uint64_t offset,
			  uint64_t length)
{
	struct peerprobe_import *import = &inspection->import;
	int err;

	if (inspection->finding.verdict != PP_PASS && import->peer->mover->attaches_itself)
		return 0;
	err = explain(inspection, pp_import_bind(import, fd, pp_import_whole(import)));
	if (err)
		return err;
	length = pp_min(pp_min(length, PP_MAX_DUMP), import->size - offset);
	if (!peerprobe_read(import, offset, inspection->bytes, length)) {
		inspection->byte_count = length;
	} else if (inspection->finding.verdict == PP_PASS) {
		pp_found_fault(&inspection->finding, PP_PEER_READ_FAILED, "%s", peerprobe_error());
		pp_table_mark(&import->table, import->failed_offset, &inspection->finding);
	}
	return 0;
}

/* An exporter may decline an importer, be short of memory, be busy, or have lost its device. */
static bool is_exporters_fault(const struct pp_inspection *inspection, int err)
{
	enum peerprobe_stage stage = inspection->import.failed_stage;

	return inspection->peer && stage >= PEERPROBE_STAGE_ATTACH &&
	       stage <= PEERPROBE_STAGE_MAP && !pp_exporter_declined(stage, err) &&
	       err != -ENOMEM && err != -ENOSPC && err != -EBUSY && err != -ENODEV;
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
		err = import_from_its_device(inspection, fd, options);
	if (err && is_exporters_fault(inspection, err)) {
		pp_found_failed_import(inspection->import.failed_stage, err, &inspection->finding);
		return 0;
	}
	if (err)
		return err;

	if (pp_import_has_table(&inspection->import))
		pp_import_audit(&inspection->import, &inspection->finding);
	return options->offset.known ? read_at_offset(inspection, fd, offset, options->length) : 0;
}

void pp_inspection_fini(struct pp_inspection *inspection)
{
	pp_import_fini(&inspection->import);
	peerprobe_peer_close(inspection->peer);
	inspection->peer = NULL;
}
