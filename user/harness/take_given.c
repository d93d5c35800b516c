// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "base/dmabuf.h"
#include "base/exporting_device.h"
#include "base/pci.h"
#include "peer/audit.h"
#include "peer/choose.h"
#include "peer/session.h"
#include "take_given.h"

static void describe_device(struct pp_gpu_info *device, struct pp_text address)
{
	struct pp_pci_ids ids = pp_pci_ids("", address.text);
	struct pp_xe_vram vram = {};

	*device = (struct pp_gpu_info){ address, address, .foreign = true };
	if (!*address.text)
		return;
	device->kernel_driver = pp_pci_driver(address.text);
	device->bar_size = pp_pci_memory_bar("", address.text).size;
	device->vram_size = pp_xe_vram(address.text, &vram) ? 0 : vram.size;
	snprintf(device->model, sizeof(device->model), "PCI device %04x:%04x", ids.vendor,
		 ids.device);
}

/* Where every import fails, a device without a route is the best guess, since it explains that. */
static struct pp_text find_device(const struct pp_check_options *options)
{
	struct pp_text exporter = pp_dmabuf_exporter(options->fd), guess, device;

	if (!pp_find_exporting_device(exporter.text, 0, &guess) ||
	    !pp_find_exporting_device(exporter.text, 1, &device))
		return guess;
	for (size_t i = 0; pp_find_exporting_device(exporter.text, i, &device); i++) {
		struct peerprobe_import import;
		struct peerprobe_peer *peer;
		bool imported, fits;

		if (pp_peer_open(options->peer, device.text, options->engine, &peer))
			continue;
		imported = !pp_import_attach(&import, peer, options->fd, device.text,
					     PEERPROBE_ATTACH_DYNAMIC, 0);
		fits = imported && pp_import_fits_its_device(&import);
		if (!imported && pp_peer_distance(peer, device.text) == PP_UNREACHABLE)
			guess = device;
		pp_import_fini(&import);
		peerprobe_peer_close(peer);
		if (fits)
			return device;
	}
	return guess;
}

static int take_fd(struct pp_given *given, const struct pp_check_options *options,
		   struct pp_text address)
{
	struct pp_text exporter = pp_dmabuf_exporter(options->fd);
	struct pp_export exported = {};
	int err = pp_export_adopt(&exported, options->fd);

	given->fd = options->fd;
	given->ownerless = err == -EOPNOTSUPP;
	if (given->ownerless && options->plan.offsets.count)
		return pp_fail(-EINVAL, "%s, so it is read whole; leave out --offset",
			       peerprobe_error());
	if (err && !given->ownerless)
		return err;
	if (given->ownerless) {
		snprintf(given->notice, sizeof(given->notice),
			 "fd %d from %s is only read, and two peers are compared, because %s",
			 given->fd, exporter.text, peerprobe_error());
	} else {
		snprintf(given->notice, sizeof(given->notice),
			 "this run overwrites fd %d, a dma-buf of %s from %s", given->fd,
			 pp_size_text(exported.length).text, exporter.text);
		pp_export_destroy(&exported);
	}
	describe_device(&given->device, *address.text ? address : find_device(options));
	return 0;
}

static int need_device(void)
{
	char bound[256] = "";
	struct pp_text device;

	for (size_t i = 0; pp_find_exporting_device("vfio", i, &device); i++)
		pp_append(bound, sizeof(bound), "%s%s", i ? ", " : "", device.text);
	return pp_fail(-EINVAL, "--memory vfio overwrites a device's memory, so %s; %s%s",
		       "name it with --device ADDRESS",
		       *bound ? "vfio-pci has " : "bind it to vfio-pci first", bound);
}

static int take_bar(struct pp_given *given, struct pp_text address)
{
	struct pp_text driver = pp_pci_driver(address.text);

	if (!*address.text)
		return need_device();
	if (!strstr(driver.text, "vfio"))
		return pp_fail(-EINVAL, "%s is bound to %s; if its memory may be overwritten, %s",
			       address.text, *driver.text ? driver.text : "no driver",
			       "bind it to vfio-pci yourself, and run again");
	describe_device(&given->device, address);
	snprintf(given->notice, sizeof(given->notice),
		 "this run writes to BAR %u of %s, and VFIO resets that device",
		 pp_pci_memory_bar("", address.text).index, address.text);
	return 0;
}

int pp_check_take_given(struct pp_check *check, const struct pp_check_options *options)
{
	const struct pp_values *sources = &check->plan.sources;
	struct pp_text address = {};

	for (size_t i = 0; i < sources->count; i++)
		if (!pp_sources[sources->items[i]].ops->is_given)
			return pp_fail(-EINVAL,
				       "vfio takes --device for itself; test %s in another run",
				       pp_sources[sources->items[i]].memory);
	if (options->device && pp_parse_pci_address(options->device, &address))
		return pp_fail(-EINVAL, "--device: %s", peerprobe_error());
	if (*address.text && !pp_pci_ids("", address.text).vendor)
		return pp_fail(-EINVAL,
			       "--device: there is no PCI device %s; 'lspci -D' lists them",
			       address.text);
	if (*address.text && !pp_pci_has_memory("", address.text))
		return pp_fail(
			-EINVAL, "--device: the BARs of %s may all be registers; %s", address.text,
			"choose a device that is no NIC, with a prefetchable BAR of 1 MiB or more that has no MSI-X table");
	if (pp_sources[sources->items[0]].ops == &pp_inherited_ops)
		return take_fd(&check->given, options, address);
	return take_bar(&check->given, address);
}
