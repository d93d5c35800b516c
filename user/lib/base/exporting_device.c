// SPDX-License-Identifier: MIT
#include <glob.h>
#include <string.h>

#include "dmabuf.h"
#include "exporting_device.h"
#include "pci.h"
#include "render_node.h"
#include "sysfs.h"

static struct pp_text find_gpu(size_t index)
{
	struct pp_render_node node;

	for (size_t i = 0; pp_render_node_at(i, &node); i++)
		if (pp_pci_memory_bar("", node.address.text).size && !index--)
			return node.address;
	return (struct pp_text){};
}

/* An exporter is named after its module, unless it says otherwise. VFIO's drivers share one. */
static bool is_driven_by(const char *address, const char *exporter)
{
	struct pp_text driver = pp_pci_driver(address), module;

	if (strstr(exporter, "vfio"))
		return strstr(driver.text, "vfio");
	pp_read_link_name(module.text, sizeof(module.text), PP_PCI_DEVICES "/%s/driver/module",
			  address);
	return *exporter && (!strcmp(driver.text, exporter) || !strcmp(module.text, exporter));
}

static struct pp_text find_driven(const char *exporter, size_t index)
{
	struct pp_text found = {};
	glob_t devices;

	if (glob(PP_PCI_DEVICES "/*", 0, NULL, &devices))
		return found;
	for (size_t i = 0; !*found.text && i < devices.gl_pathc; i++) {
		const char *address = basename(devices.gl_pathv[i]);

		if (is_driven_by(address, exporter) && pp_pci_has_memory("", address) && !index--)
			pp_is_pci_address(address, &found);
	}
	globfree(&devices);
	return found;
}

bool pp_find_exporting_device(const char *exporter, size_t index, struct pp_text *address)
{
	*address = pp_exporter_is_gpu(exporter) ? find_gpu(index) : find_driven(exporter, index);
	return *address->text;
}
