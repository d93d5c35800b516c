// SPDX-License-Identifier: MIT
/* Is there a DMA channel to move the data, and if not, could there be? */
#include <string.h>

#include "diagnosis.h"

#define VENDOR_AMD 0x1022
/* The most that the module puts in one descriptor. */
#define DESCRIPTOR_SIZE (2 * MIB)
#define CHANNELS_SHOWN 8

static const struct engine {
	uint16_t vendor;
	uint16_t first;
	uint16_t last;
	const char *name;
	const char *driver;
	const char *option;
} engines[] = {
	{ PP_VENDOR_INTEL, 0x0b25, 0x0b25, "DSA", "idxd", "CONFIG_INTEL_IDXD" },
	{ PP_VENDOR_INTEL, 0x11fb, 0x11fb, "DSA", "idxd", "CONFIG_INTEL_IDXD" },
	{ PP_VENDOR_INTEL, 0x1212, 0x1212, "DSA", "idxd", "CONFIG_INTEL_IDXD" },
	{ PP_VENDOR_INTEL, 0x0b00, 0x0b00, "I/OAT", "ioatdma", "CONFIG_INTEL_IOATDMA" },
	{ PP_VENDOR_INTEL, 0x2021, 0x2021, "I/OAT", "ioatdma", "CONFIG_INTEL_IOATDMA" },
	{ PP_VENDOR_INTEL, 0x2f20, 0x2f27, "I/OAT", "ioatdma", "CONFIG_INTEL_IOATDMA" },
	{ PP_VENDOR_INTEL, 0x6f20, 0x6f27, "I/OAT", "ioatdma", "CONFIG_INTEL_IOATDMA" },
	{ VENDOR_AMD, 0x1498, 0x1498, "PTDMA", "ptdma", "CONFIG_AMD_PTDMA" },
	{ VENDOR_AMD, 0x149b, 0x149b, "AE4DMA", "ae4dma", "CONFIG_AMD_AE4DMA" },
};

static const struct engine *find_engine(const struct pp_function *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		if (function->vendor == engines[i].vendor && function->device >= engines[i].first &&
		    function->device <= engines[i].last)
			return &engines[i];
	return NULL;
}

static bool advise_driver(struct pp_remark *remark, const struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->function_count; i++) {
		const struct pp_function *function = &facts->functions[i];
		const struct engine *engine = find_engine(function);

		if (!engine || !strcmp(function->driver.text, engine->driver))
			continue;
		pp_explain(remark, "the %s engine at %s has %s%s", engine->name,
			   function->address.text,
			   *function->driver.text ? "the driver " : "no driver",
			   function->driver.text);
		pp_advise(remark, "%s 'sudo modprobe %s', which needs %s",
			  *function->driver.text ? "unbind it, and run" : "run", engine->driver,
			  engine->option);
		return true;
	}
	return false;
}

/* A queue can be sized only while its device is disabled, and a new type clears its name. */
static void give_dsa_steps(struct pp_remark *remark, const struct pp_dsa_facts *dsa)
{
	static const char *const settings[][2] = {
		{ "0", "group_id" },  { "dedicated", "mode" }, { "16", "size" },
		{ "10", "priority" }, { "kernel", "type" },    { "peerprobe", "name" },
	};
	unsigned int number = dsa->number;

	pp_advise(remark, "give dsa%u a kernel work queue, with these commands as root%s", number,
		  dsa->enabled ? "; they stop its present queues" : "");
	pp_prescribe(remark, "cd /sys/bus/dsa/devices");
	if (dsa->enabled)
		pp_prescribe(remark, "echo dsa%u >/sys/bus/dsa/drivers/idxd/unbind", number);
	pp_prescribe(remark, "echo 0 >engine%u.0/group_id", number);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		pp_prescribe(remark, "echo %s >wq%u.0/%s", settings[i][0], number, settings[i][1]);
	if (dsa->needs_driver_name)
		pp_prescribe(remark, "echo dmaengine >wq%u.0/driver_name", number);
	pp_prescribe(remark, "echo dsa%u >/sys/bus/dsa/drivers/idxd/bind", number);
	pp_prescribe(remark, "echo wq%u.0 >/sys/bus/dsa/drivers/dmaengine/bind", number);
}

/* Prefer a DSA device that nobody uses. */
static bool advise_dsa(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_dsa_facts *best = NULL;

	for (size_t i = 0; i < facts->dsa_count; i++)
		if (!*facts->dsas[i].kernel_queue.text &&
		    (!best || (best->enabled && !facts->dsas[i].enabled)))
			best = &facts->dsas[i];
	if (best)
		give_dsa_steps(remark, best);
	return best;
}

static void judge_channels(struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark *remark = pp_remark(diagnosis, "dma/channels");
	size_t count = 0, idle = 0;
	char names[256] = "";

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_peer_facts *peer = &facts->peers[i];

		if (peer->id.type != PP_PEER_CHANNEL)
			continue;
		count++;
		if (!peer->busy && idle++ < CHANNELS_SHOWN)
			pp_append(names, sizeof(names), "%s%s", *names ? ", " : "", peer->id.name);
	}
	if (idle) {
		pp_say(remark, PP_STATUS_OK, "%zu of %zu channels free: %s%s", idle, count, names,
		       idle > CHANNELS_SHOWN ? ", ..." : "");
		return;
	}

	pp_say(remark, PP_STATUS_WARNING, "%s, so the CPU will move the data",
	       count ? "every channel is in use" : "there is no DMA channel");
	pp_explain(remark, "check can still test mappings and placement, but not peer-to-peer");
	if (advise_dsa(remark, facts) || advise_driver(remark, facts))
		return;
	pp_advise(remark, "%s",
		  count ? "stop what holds them: another peerprobe, async_tx, NTB or dmatest" :
			  "enable DSA, I/OAT or PTDMA in the firmware, if the CPU has one");
}

void pp_judge_dma(struct pp_diagnosis *diagnosis)
{
	judge_channels(diagnosis);
	for (size_t i = 0; i < diagnosis->facts->dsa_count; i++) {
		const struct pp_dsa_facts *dsa = &diagnosis->facts->dsas[i];
		const char *queue = dsa->kernel_queue.text;
		struct pp_remark *remark;

		if (!dsa->max_transfer || dsa->max_transfer >= DESCRIPTOR_SIZE)
			continue;
		remark = pp_remark(diagnosis, "dma/%s", queue);
		pp_say(remark, PP_STATUS_WARNING,
		       "DSA queue %s fails copies above %s, but the module's copies are up to %s",
		       queue, pp_size_text(dsa->max_transfer).text,
		       pp_size_text(DESCRIPTOR_SIZE).text);
		pp_advise(remark, "set the queue up again, with a max_transfer_size of %" PRIu64,
			  DESCRIPTOR_SIZE);
	}
}
