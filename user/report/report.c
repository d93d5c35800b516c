// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "report.h"
#include "base/sysfs.h"

static const char *const verdict_names[] = {
	[PP_PASS] = "pass",
	[PP_FAIL] = "fail",
	[PP_SKIP] = "skip",
};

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
	json_object *report = json_object_new_object();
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

/* A new item of @list with that name; or NULL, which takes no keys, if there is one. */
static json_object *push_named(json_object *list, const char *name)
{
	json_object *item;

	for (size_t i = 0; i < pp_length(list); i++)
		if (pp_text_is(pp_item(list, i), "name", name))
			return NULL;
	item = pp_push_object(list);
	pp_put_text(item, "name", name);
	return item;
}

static void add_gpu(json_object *machine, const struct pp_gpu_info *gpu)
{
	json_object *item = push_named(pp_get(machine, "devices"), gpu->name.text);

	pp_put_text(machine, "runtime", gpu->runtime_version.text);
	pp_put_text(machine, "loader", gpu->loader_version.text);
	pp_put_text(item, "model", gpu->model);
	pp_put_text(item, "address", gpu->address.text);
	pp_put_text(item, "driver", gpu->kernel_driver.text);
	pp_put_flag(item, "integrated", gpu->integrated);
	pp_put_number(item, "vram_size", pp_known(gpu->vram_size));
	pp_put_number(item, "bar_size", pp_known(gpu->bar_size));
	pp_put_text(item, "chosen_because", gpu->chosen_because);
}

void pp_report_add_peer(json_object *report, const struct peerprobe_peer *peer, int distance)
{
	json_object *machine = pp_get(report, "machine");
	json_object *item = push_named(pp_get(machine, "peers"), peer->id.name);

	if (!pp_get(machine, "iommu"))
		pp_put_text(machine, "iommu", pp_iommu_names[peer->iommu]);
	pp_put_text(item, "address", peer->id.address.text);
	pp_put_text(item, "driver", peer->driver.text);
	pp_put_text(item, "engine", peer->dma ? "dma" : "cpu");
	pp_put_text(item, "iommu", pp_iommu_names[peer->iommu]);
	pp_put_number(item, "max_segment", pp_known(peer->max_segment));
	pp_put_number(item, "distance",
		      (struct pp_optional){ distance != PP_UNREACHABLE, distance });
	pp_put_text(item, "chosen_because", peer->chosen_because);
}

void pp_report_add_route(json_object *report, const struct pp_route *route)
{
	if (*route->gpu->name.text || *route->gpu->address.text)
		add_gpu(pp_get(report, "machine"), route->gpu);
	pp_report_add_peer(report, route->peer, route->distance);
}

void pp_report_put_finding(json_object *item, const struct pp_finding *finding)
{
	json_object *details, *place;

	pp_put_text(item, "verdict", verdict_names[finding->verdict]);
	pp_put_text(item, "kind", pp_kinds[finding->kind].name);
	pp_put_text(item, "reason", *finding->reason ? finding->reason : "every byte is right");
	if (finding->verdict == PP_PASS)
		return;

	pp_put_text(item, "remedy", finding->remedy ?: pp_kinds[finding->kind].remedy);
	details = pp_put_array(item, "details");
	for (unsigned int i = 0; i < finding->detail_count; i++)
		pp_push_text(details, "%s", finding->details[i]);
	if (!finding->offset.known && !finding->bad_bytes.known)
		return;

	place = pp_put_object(item, "place");
	pp_put_number(place, "offset", finding->offset);
	pp_put_number(place, "segment", finding->segment);
	pp_put_number(place, "displacement", finding->displacement);
	pp_put_number(place, "bad_bytes", finding->bad_bytes);
}

void pp_totals_add(struct pp_totals *totals, json_object *result)
{
	if (pp_text_is(result, "verdict", "pass"))
		totals->passed++;
	else if (pp_text_is(result, "verdict", "skip"))
		totals->skipped++;
	else
		totals->failed++;
}

struct pp_totals pp_totals_of(json_object *results)
{
	struct pp_totals totals = {};

	for (size_t i = 0; i < pp_length(results); i++)
		pp_totals_add(&totals, pp_item(results, i));
	return totals;
}

enum pp_exit_status pp_totals_status(struct pp_totals totals)
{
	if (totals.failed)
		return PP_EXIT_FAIL;
	return totals.passed ? PP_EXIT_PASS : PP_EXIT_SKIP;
}
