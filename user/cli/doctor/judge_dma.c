// SPDX-License-Identifier: MIT
/* Is there a DMA channel to move the data, and if not, could there be? */
#include <string.h>

#include "base/wording.h"
#include "diagnosis.h"

#define VENDOR_AMD 0x1022
/* The most that the module puts in one descriptor. */
#define DESCRIPTOR_SIZE (2 * MIB)
#define CHANNELS_SHOWN 8

struct engine {
	const char *name;
	const char *driver;
	const char *option;
};

static const struct engine dsa_engine = { "DSA", "idxd", "CONFIG_INTEL_IDXD" };
static const struct engine ioat = { "I/OAT", "ioatdma", "CONFIG_INTEL_IOATDMA" };
static const struct engine ptdma = { "PTDMA", "ptdma", "CONFIG_AMD_PTDMA" };
static const struct engine ae4dma = { "AE4DMA", "ae4dma", "CONFIG_AMD_AE4DMA" };

/* The devices that those drivers take in Linux 7.2, as far as they can copy. */
static const struct {
	uint16_t vendor;
	uint16_t first;
	uint16_t last;
	const struct engine *engine;
} engines[] = {
	{ PP_VENDOR_INTEL, 0x0b25, 0x0b25, &dsa_engine }, /* Sapphire Rapids */
	{ PP_VENDOR_INTEL, 0x11fb, 0x11fb, &dsa_engine }, /* Granite Rapids-D */
	{ PP_VENDOR_INTEL, 0x1212, 0x1212, &dsa_engine }, /* Diamond Rapids */
	{ PP_VENDOR_INTEL, 0x3429, 0x342c, &ioat }, /* Tylersburg */
	{ PP_VENDOR_INTEL, 0x3430, 0x3433, &ioat }, /* Tylersburg */
	{ PP_VENDOR_INTEL, 0x3710, 0x3719, &ioat }, /* Jasper Forest */
	{ PP_VENDOR_INTEL, 0x3c20, 0x3c27, &ioat }, /* Sandy Bridge */
	{ PP_VENDOR_INTEL, 0x3c2e, 0x3c2f, &ioat }, /* Sandy Bridge */
	{ PP_VENDOR_INTEL, 0x0e20, 0x0e27, &ioat }, /* Ivy Bridge */
	{ PP_VENDOR_INTEL, 0x0e2e, 0x0e2f, &ioat }, /* Ivy Bridge */
	{ PP_VENDOR_INTEL, 0x2f20, 0x2f27, &ioat }, /* Haswell */
	{ PP_VENDOR_INTEL, 0x2f2e, 0x2f2f, &ioat }, /* Haswell */
	{ PP_VENDOR_INTEL, 0x6f20, 0x6f27, &ioat }, /* Broadwell */
	{ PP_VENDOR_INTEL, 0x6f2e, 0x6f2f, &ioat }, /* Broadwell */
	{ PP_VENDOR_INTEL, 0x6f50, 0x6f53, &ioat }, /* Broadwell-DE */
	{ PP_VENDOR_INTEL, 0x0c50, 0x0c53, &ioat }, /* Atom S1200 */
	{ PP_VENDOR_INTEL, 0x2021, 0x2021, &ioat }, /* Skylake */
	{ PP_VENDOR_INTEL, 0x0b00, 0x0b00, &ioat }, /* Ice Lake */
	{ VENDOR_AMD, 0x1498, 0x1498, &ptdma }, /* EPYC */
	{ VENDOR_AMD, 0x149b, 0x149b, &ae4dma }, /* EPYC */
};

static const struct engine *find_engine(const struct pp_function *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		if (function->vendor == engines[i].vendor && function->device >= engines[i].first &&
		    function->device <= engines[i].last)
			return engines[i].engine;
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
		if (!pp_is_driver_loaded(facts, engine->driver))
			pp_advise(remark, "%s 'sudo modprobe %s', which needs %s",
				  *function->driver.text ? "unbind it, and run" : "run",
				  engine->driver, engine->option);
		else if (*function->driver.text)
			pp_advise(remark, "unbind it, and bind it to %s", engine->driver);
		else
			pp_advise(remark, "see in 'sudo dmesg' why %s did not take it",
				  engine->driver);
		return true;
	}
	return false;
}

static void prescribe_queue(struct pp_remark *remark, const struct pp_dsa_facts *dsa,
			    unsigned int queue)
{
	static const char *const settings[][2] = {
		{ "0", "group_id" },  { "dedicated", "mode" }, { "16", "size" },
		{ "10", "priority" }, { "kernel", "type" },    { "peerprobe", "name" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		pp_prescribe(remark, "echo %s >wq%u.%u/%s", settings[i][0], dsa->number, queue,
			     settings[i][1]);
	if (dsa->needs_driver_name)
		pp_prescribe(remark, "echo dmaengine >wq%u.%u/driver_name", dsa->number, queue);
}

/* A queue can be sized only while its device is disabled, and a new type clears its name. */
static void give_dsa_steps(struct pp_remark *remark, const struct pp_dsa_facts *dsa,
			   unsigned int queues)
{
	bool may_be_held = *dsa->kernel_queue.text;
	unsigned int number = dsa->number;

	pp_advise(remark, "%sgive dsa%u %s, with these commands as root%s",
		  may_be_held ? "reboot, since i915 never lets go of a queue; then " : "", number,
		  queues > 1 ? "two kernel work queues" : "a kernel work queue",
		  dsa->enabled && !may_be_held ? "; they stop its present queues" : "");
	pp_prescribe(remark, "cd /sys/bus/dsa/devices");
	if (dsa->enabled && !may_be_held)
		pp_prescribe(remark, "echo dsa%u >/sys/bus/dsa/drivers/idxd/unbind", number);
	pp_prescribe(remark, "echo 0 >engine%u.0/group_id", number);
	for (unsigned int i = 0; i < queues; i++)
		prescribe_queue(remark, dsa, i);
	pp_prescribe(remark, "echo dsa%u >/sys/bus/dsa/drivers/idxd/bind", number);
	for (unsigned int i = 0; i < queues; i++)
		pp_prescribe(remark, "echo wq%u.%u >/sys/bus/dsa/drivers/dmaengine/bind", number,
			     i);
}

/* To clear pages with, it takes a channel on each NUMA node when it first needs one. */
static bool i915_takes_channels(const struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->gpu_count; i++)
		if (facts->gpus[i].i915 == PP_I915_INTEL)
			return true;
	return false;
}

static int use_of(const struct pp_dsa_facts *dsa)
{
	return *dsa->kernel_queue.text ? 2 : dsa->enabled;
}

/* Prefer a DSA device that nobody uses. */
static bool advise_dsa(struct pp_remark *remark, const struct pp_machine *facts)
{
	unsigned int queues = i915_takes_channels(facts) ? 2 : 1;
	const struct pp_dsa_facts *best = NULL;

	for (size_t i = 0; i < facts->dsa_count; i++)
		if (facts->dsas[i].kernel_queues < queues &&
		    (!best || use_of(&facts->dsas[i]) < use_of(best)))
			best = &facts->dsas[i];
	if (best)
		give_dsa_steps(remark, best, queues);
	return best;
}

static bool is_channel(const struct pp_peer_facts *peer)
{
	return peer->id.type == PP_PEER_CHANNEL;
}

static bool is_alone_on_its_node(const struct pp_machine *facts,
				 const struct pp_peer_facts *channel)
{
	for (const struct pp_peer_facts *peer = facts->peers;
	     peer < facts->peers + facts->peer_count; peer++)
		if (is_channel(peer) && peer != channel &&
		    peer->function->numa_node == channel->function->numa_node)
			return false;
	return true;
}

struct channels {
	size_t count;
	size_t quarantined;
	size_t idle;
	size_t due_to_i915; /* idle for now, and not counted as such */
	char names[256]; /* of the first idle ones */
};

static struct channels count_channels(const struct pp_machine *facts)
{
	struct channels channels = {};

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_peer_facts *peer = &facts->peers[i];

		if (!is_channel(peer))
			continue;
		channels.count++;
		channels.quarantined += peer->id.quarantined;
		if (peer->busy || peer->id.unlikely)
			continue;
		if (i915_takes_channels(facts) && is_alone_on_its_node(facts, peer))
			channels.due_to_i915++;
		else if (channels.idle++ < CHANNELS_SHOWN)
			pp_append(channels.names, sizeof(channels.names), "%s%s",
				  *channels.names ? ", " : "", peer->id.name);
	}
	return channels;
}

static const char *shortage(const struct channels *channels)
{
	if (channels->quarantined)
		return "every channel is in use or on an engine that has hung";
	if (channels->due_to_i915)
		return "i915 will take every channel that is free";
	return channels->count ? "every channel is in use" : "there is no DMA channel";
}

static void advise_engine(struct pp_remark *remark, const struct pp_machine *facts)
{
	pp_advise(remark, "enable DSA, I/OAT or PTDMA in the firmware, if the CPU has one");
	for (size_t i = 0; i < facts->function_count; i++)
		if (find_engine(&facts->functions[i]))
			pp_advise(remark, "see in 'sudo dmesg' why %s made no channel",
				  facts->functions[i].driver.text);
}

/* The peers are in check's order. If one was named, the others were not asked. */
static void say_who_moves(struct pp_remark *remark, const struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->peer_count; i++) {
		if (!facts->peers[i].moves)
			continue;
		pp_append(remark->reason, sizeof(remark->reason), ", so %s will move the data",
			  facts->peers[i].id.type == PP_PEER_NIC ? "an RDMA NIC" : "a second card");
		return;
	}
	if (facts->named_peer && facts->named_peer->id.type != PP_PEER_FUNCTION)
		return;
	pp_append(remark->reason, sizeof(remark->reason), ", so the CPU will move the data");
	pp_explain(remark, "check can still test mappings and placement, but not peer-to-peer");
}

static void judge_channels(struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark *remark = pp_remark(diagnosis, "dma/channels");
	struct channels channels = count_channels(facts);

	diagnosis->has_free_channel = channels.idle;
	if (channels.idle) {
		pp_say(remark, PP_STATUS_OK, "%zu of %s free: %s%s", channels.idle,
		       pp_counted(channels.count, "channel", "channels").text, channels.names,
		       channels.idle > CHANNELS_SHOWN ? ", ..." : "");
		return;
	}

	pp_say(remark, PP_STATUS_WARNING, "%s", shortage(&channels));
	say_who_moves(remark, facts);
	if (channels.quarantined) {
		pp_advise(remark, "end the quarantine, as shown below");
		return;
	}
	if (i915_takes_channels(facts))
		pp_explain(remark, "Intel's i915 keeps one channel on each NUMA node for itself");
	if (advise_dsa(remark, facts) || advise_driver(remark, facts))
		return;
	if (channels.due_to_i915)
		pp_advise(remark, "enable a second DMA engine in the firmware");
	else if (channels.count)
		pp_advise(remark, "stop what holds them: another peerprobe, async_tx, NTB%s",
			  i915_takes_channels(facts) ? ", dmatest or i915" : " or dmatest");
	else
		advise_engine(remark, facts);
}

/* Only its driver can stop an engine for certain, and it does that when it is unbound. */
static void judge_quarantine(struct pp_diagnosis *diagnosis, const struct pp_peer_facts *channel)
{
	struct pp_remark *remark = pp_remark(diagnosis, "dma/%s", channel->id.name);
	const char *address = channel->id.address.text, *driver = channel->function->driver.text;

	pp_need_unquarantined(&channel->id);
	pp_say_error(remark, PP_STATUS_PROBLEM, peerprobe_error());
	pp_explain(remark, "meanwhile its buffer cannot move, and the module cannot be unloaded");
	if (find_engine(channel->function) == &dsa_engine)
		pp_explain(
			remark,
			"DSA forgets its work queues; doctor then gives the steps for a new one");
	pp_prescribe(remark, "echo %s | sudo tee /sys/bus/pci/drivers/%s/unbind", address, driver);
	pp_prescribe(remark, "echo %s | sudo tee /sys/bus/pci/drivers/%s/bind", address, driver);
	remark->kind = PP_PEER_LOST;
}

void pp_judge_dma(struct pp_diagnosis *diagnosis)
{
	judge_channels(diagnosis);
	for (size_t i = 0; i < diagnosis->facts->peer_count; i++)
		if (diagnosis->facts->peers[i].id.quarantined)
			judge_quarantine(diagnosis, &diagnosis->facts->peers[i]);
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
