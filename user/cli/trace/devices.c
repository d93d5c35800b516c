// SPDX-License-Identifier: MIT
/* The traced program could write anything in the log, so each text is copied with a limit. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/pci.h"
#include "base/sysfs.h"
#include "cli/machine.h"
#include "devices.h"

#define NICS "/sys/class/infiniband/"
#define COPY(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(from) - 1, from)

static void add_gpu(json_object *machine, const struct pp_trace_gpu *gpu)
{
	struct pp_gpu_info info = { .vram_size = gpu->vram_size,
				    .integrated = !gpu->vram_size,
				    .chosen_because = gpu->used ? "the program used it" :
								  "the program listed it" };

	COPY(info.address.text, gpu->address.text);
	COPY(info.model, gpu->model);
	COPY(info.runtime_version.text, gpu->runtime_version.text);
	COPY(info.loader_version.text, gpu->loader_version.text);
	/* The program's numbers for its GPUs depend on its environment. */
	info.name = info.address;
	info.kernel_driver = pp_pci_driver(info.address.text);
	info.bar_size = pp_pci_memory_bar("", info.address.text).size;
	pp_report_put_gpu(pp_push_object(pp_get(machine, "devices")), &info);
	if (!pp_get(machine, "runtime")) {
		pp_put_text(machine, "runtime", info.runtime_version.text);
		pp_put_text(machine, "loader", info.loader_version.text);
	}
}

static void add_nic(json_object *machine, const struct pp_trace_nic *nic)
{
	json_object *item = pp_push_object(pp_get(machine, "peers"));
	char name[sizeof(nic->name)], path[PATH_MAX], firmware[64], *device;
	struct pp_text address = {};

	COPY(name, nic->name);
	snprintf(path, sizeof(path), NICS "%s", name);
	device = realpath(path, NULL);
	if (device)
		address = pp_pci_parent(device);
	free(device);
	pp_read_line(firmware, sizeof(firmware), NICS "%s/fw_ver", name);

	pp_put_text(item, "name", name);
	pp_put_text(item, "address", address.text);
	pp_put_text(item, "driver", *address.text ? pp_pci_driver(address.text).text : NULL);
	pp_put_text(item, "engine", pp_engine_names[PP_ENGINE_RDMA]);
	pp_put_text(item, "firmware", firmware);
	pp_put_text(item, "chosen_because", "the program used it");
	pp_put_shared(item, "takes_dmabufs", NULL);
	if (nic->takes_dmabufs || nic->lacks_dmabufs)
		pp_put_flag(item, "takes_dmabufs", nic->takes_dmabufs);
	if (!*address.text)
		return;
	pp_put_text(item, "iommu", pp_iommu_names[pp_pci_iommu("", address.text)]);
	if (!pp_get(machine, "iommu"))
		pp_put_shared(machine, "iommu", pp_get(item, "iommu"));
}

void devices_put_machine(json_object *machine, const struct pp_trace_log *log)
{
	bool any_used = false;

	for (size_t i = 0; i < PP_TRACE_DEVICES; i++)
		any_used |= log->gpus[i].used;
	for (size_t i = 0; i < PP_TRACE_DEVICES; i++) {
		if (log->gpu_keys[i] && (log->gpus[i].used || !any_used))
			add_gpu(machine, &log->gpus[i]);
		if (log->nic_keys[i])
			add_nic(machine, &log->nics[i]);
	}
}

void devices_put_names(json_object *item, const struct pp_trace_log *log,
		       const struct pp_trace_record *record)
{
	char gpu[sizeof(log->gpus->address.text)] = "", nic[sizeof(log->nics->name)] = "";

	if (record->gpu)
		COPY(gpu, log->gpus[(record->gpu - 1) % PP_TRACE_DEVICES].address.text);
	if (record->nic)
		COPY(nic, log->nics[(record->nic - 1) % PP_TRACE_DEVICES].name);
	pp_put_text(item, "gpu", gpu);
	pp_put_text(item, "nic", nic);
}
