// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/sysfs.h"
#include "machine.h"

const char *const pp_iommu_names[] = {
	[PEERPROBE_IOMMU_OFF] = "off",
	[PEERPROBE_IOMMU_PASSTHROUGH] = "passthrough",
	[PEERPROBE_IOMMU_TRANSLATING] = "translating",
};

static void describe_machine(json_object *machine)
{
	struct utsname system;
	char product[128];

	uname(&system);
	pp_read_line(product, sizeof(product), "/sys/class/dmi/id/product_name");
	pp_put_text(machine, "host", system.nodename);
	pp_put_text(machine, "product", product);
	pp_put_flag(machine, "simulated", !strcmp(product, "peerprobe-lab"));
	pp_put_text(machine, "kernel", system.release);
	pp_put_text(machine, "runtime", NULL);
	pp_put_text(machine, "loader", NULL);
	pp_put_text(machine, "iommu", NULL);
	pp_put_array(machine, "devices");
	pp_put_array(machine, "peers");
}

json_object *pp_report_create(const char *command)
{
	json_object *report = pp_new_object();
	time_t now = time(NULL);
	struct tm utc;
	char date[32];

	strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&now, &utc));
	pp_put_number(report, "format", pp_known(PP_REPORT_FORMAT));
	pp_put_text(report, "command", command);
	pp_put_text(report, "version", PP_VERSION);
	pp_put_text(report, "date", date);
	pp_put_flag(report, "complete", true);
	describe_machine(pp_put_object(report, "machine"));
	pp_put_array(report, "notes");
	return report;
}

void pp_report_put_gpu(json_object *item, const struct pp_gpu_info *gpu)
{
	pp_put_text(item, "name", gpu->name.text);
	pp_put_text(item, "model", gpu->model);
	pp_put_text(item, "address", gpu->address.text);
	pp_put_text(item, "driver", gpu->kernel_driver.text);
	pp_put_flag(item, "integrated", gpu->integrated);
	if (gpu->foreign)
		pp_put_flag(item, "foreign", true);
	pp_put_number(item, "vram_size", pp_known(gpu->vram_size));
	pp_put_number(item, "bar_size", pp_known(gpu->bar_size));
	pp_put_text(item, "chosen_because", gpu->chosen_because);
}

void pp_report_put_peer(json_object *item, const struct peerprobe_peer *peer,
			struct pp_optional distance)
{
	pp_put_text(item, "name", peer->id.name);
	pp_put_text(item, "address", peer->id.address.text);
	pp_put_text(item, "driver", peer->driver.text);
	pp_put_text(item, "engine", pp_engine_names[peer->mover->engine]);
	pp_put_text(item, "iommu", pp_iommu_names[peer->iommu]);
	pp_put_text(item, "witness", peer->witness ? peer->witness->name : NULL);
	pp_put_number(item, "max_segment",
		      (struct pp_optional){ pp_peer_has_table(peer), peer->max_segment });
	pp_put_number(item, "distance", distance);
	pp_put_text(item, "chosen_because", peer->chosen_because);
}

void pp_report_add_peer(json_object *report, const struct peerprobe_peer *peer, int distance)
{
	json_object *machine = pp_get(report, "machine"), *peers = pp_get(machine, "peers");

	if (!pp_get(machine, "iommu"))
		pp_put_text(machine, "iommu", pp_iommu_names[peer->iommu]);
	if (!pp_has_item_named(peers, peer->id.name))
		pp_report_put_peer(pp_push_object(peers), peer,
				   (struct pp_optional){ distance != PP_UNREACHABLE, distance });
}

void pp_report_add_route(json_object *report, const struct pp_route *route)
{
	json_object *machine = pp_get(report, "machine"), *gpus = pp_get(machine, "devices");
	json_object *peers = pp_get(machine, "peers");
	const struct pp_gpu_info *gpu = route->gpu;

	if (*gpu->name.text || *gpu->address.text) {
		pp_put_text(machine, "runtime", gpu->runtime_version.text);
		pp_put_text(machine, "loader", gpu->loader_version.text);
		if (!pp_has_item_named(gpus, gpu->name.text))
			pp_report_put_gpu(pp_push_object(gpus), gpu);
	}
	if (pp_has_item_named(peers, route->peer->id.name))
		return;
	pp_report_add_peer(report, route->peer, route->distance);
	if (*gpu->address.text)
		pp_put_flag(pp_item(peers, pp_length(peers) - 1), "shares_switch",
			    route->share_switch);
}
