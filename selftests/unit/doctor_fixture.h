/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the doctor, from files to text, on machines that the lab cannot be. */
#ifndef DOCTOR_FIXTURE_H
#define DOCTOR_FIXTURE_H

#include "cli/commands.h"
#include "cli/doctor/read.h"
#include "cli/doctor/report.h"

#include "fake_machine.h"
#include "kselftest_harness.h"

#define RELEASE "6.19.3"
#define CONFIG "/boot/config-" RELEASE
#define INSTALLED "/lib/modules/" RELEASE "/updates/peerprobe.ko"
#define IMAGE(release) "\177ELF..vermagic=" release " SMP preempt mod_unload "

#define HOST "0000:00:00.0"
#define ROOT_PORT "0000:00:01.0"
#define UPSTREAM "0000:01:00.0"
#define GPU_PORT "0000:02:00.0"
#define NIC_PORT "0000:02:01.0"
#define GPU "0000:03:00.0"
#define NIC "0000:04:00.0"
#define SWITCH "pci0000:00/" ROOT_PORT "/" UPSTREAM
#define ROUTE "route/" GPU "/mlx5_0"
#define FAR_ROUTE "route/" GPU "/mlx5_1"

#define DESKTOP 0x8086a700
#define HASWELL 0x80862f00
#define SAPPHIRE_RAPIDS 0x808609a2
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)
#define ISOLATING (PCI_ACS_SV | PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_UF)

FIXTURE(doctor)
{
	struct pp_machine facts;
	json_object *report;
	char *text;
};

/* A desktop on which all is well: a B580 and a NIC behind one switch. */
FIXTURE_SETUP(doctor)
{
	ASSERT_NE(NULL, mkdtemp(root));
	put(at("/proc/sys/kernel/osrelease"), RELEASE "\n");
	put(at("/proc/cpuinfo"), "vendor_id\t: GenuineIntel\ncpu family\t: 25\nflags\t: fpu\n");
	put(at("/etc/os-release"), "ID=ubuntu\nID_LIKE=debian\n");
	put(at(CONFIG), "CONFIG_PCI=y\nCONFIG_PCI_P2PDMA=y\nCONFIG_DMABUF_MOVE_NOTIFY=y\n");
	put(at(INSTALLED), IMAGE(RELEASE));

	add_function("pci0000:00/" HOST, DESKTOP, 0x0600, NULL);
	add_bridge("pci0000:00/" ROOT_PORT);
	add_bridge(SWITCH);
	add_bridge(SWITCH "/" GPU_PORT);
	add_bridge(SWITCH "/" NIC_PORT);
	add_function(SWITCH "/" GPU_PORT "/" GPU, 0x8086e20b, 0x0300, NULL);
	set_drm(GPU, 128, "xe", 1, 12 * GIB);
	set_bar(GPU, 64 * GIB, 16 * GIB);
	add_function(SWITCH "/" NIC_PORT "/" NIC, 0x15b31021, 0x0207, "mlx5_core");
	add_class_device(NIC, "infiniband", "mlx5_0");
}

static inline void boot_with(const char *parameters)
{
	put(at("/proc/cmdline"), "ro %s quiet\n", parameters);
}

static void forget(FIXTURE_DATA(doctor) * self)
{
	pp_machine_fini(&self->facts);
	json_object_put(self->report);
	free(self->text);
	self->report = NULL;
	self->text = NULL;
}

FIXTURE_TEARDOWN(doctor)
{
	forget(self);
	remove_tree(root);
}

static void add_device(struct pp_machine *facts, const char *name, const char *address)
{
	struct pp_gpu_info device = { .model = "Arc",
				      .runtime_version = { "1.6.1" },
				      .vram_size = GIB };

	SET_TEXT(device.name.text, name);
	SET_TEXT(device.address.text, address);
	if (pp_machine_add_device(facts, &device))
		abort();
}

static void read_files(FIXTURE_DATA(doctor) * self)
{
	forget(self);
	if (pp_machine_read(&self->facts, root))
		abort();
}

/* A NIC or a card moves data only if a test has said so. */
static void ask_movers(struct pp_machine *facts)
{
	for (struct pp_peer_facts *peer = facts->peers; peer < facts->peers + facts->peer_count;
	     peer++)
		if (!peer->moves)
			snprintf(peer->unusable, sizeof(peer->unusable),
				 "the port of %s is down; connect its cable", peer->id.name);
}

/* Every test also checks that what is not well has a remedy, and that no two names are equal. */
static void judge(FIXTURE_DATA(doctor) * self, const char *gpu, const char *peer)
{
	struct pp_diagnosis diagnosis;

	ask_movers(&self->facts);
	if (pp_machine_choose(&self->facts, gpu, peer) || pp_diagnose(&diagnosis, &self->facts))
		abort();
	for (const struct pp_remark *remark = diagnosis.remarks; remark; remark = remark->next) {
		assert(*remark->reason && !*remark->remedy == (remark->status == PP_STATUS_OK));
		for (const struct pp_remark *other = remark->next; other; other = other->next)
			assert(strcmp(remark->name, other->name));
	}
	self->report = pp_doctor_report(&diagnosis);
	self->text = pp_render(&pp_doctor_command.report, self->report, PP_FORMAT_TEXT,
			       (struct pp_style){});
	pp_diagnosis_fini(&diagnosis);
}

static void gather(FIXTURE_DATA(doctor) * self)
{
	read_files(self);
	add_device(&self->facts, "gpu0", GPU);
}

static inline void examine(FIXTURE_DATA(doctor) * self)
{
	gather(self);
	judge(self, NULL, NULL);
}

static json_object *result_of(FIXTURE_DATA(doctor) * self, const char *name)
{
	json_object *results = pp_get(self->report, "results");

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_text_is(pp_item(results, i), "name", name))
			return pp_item(results, i);
	return NULL;
}

static const char *all_of(json_object *result)
{
	return json_object_to_json_string_ext(result, JSON_C_TO_STRING_NOSLASHESCAPE);
}

#define EXPECT_IN(text, words) \
	EXPECT_NE(NULL, strstr(text, words)) TH_LOG("no '%s' in %s", words, text)
#define EXPECT_TEXT(words) EXPECT_IN(self->text, words)
/* In the JSON, since the text may break a line between two words. */
#define EXPECT_NO_TEXT(words)                        \
	EXPECT_EQ(NULL, strstr(self->text, words) ?: \
				strstr(all_of(pp_get(self->report, "results")), words))
#define EXPECT_RESULT(name, status, words)                                          \
	do {                                                                        \
		EXPECT_STREQ(status, pp_get_text(result_of(self, name), "status")); \
		EXPECT_IN(all_of(result_of(self, name)), words);                    \
	} while (0)
#define EXPECT_ANSWER(answer, problems)                                                        \
	do {                                                                                   \
		EXPECT_STREQ(answer, pp_get_text(pp_get(self->report, "summary"), "answer"));  \
		EXPECT_EQ(problems, pp_get_number(pp_get(self->report, "summary"), "failed")); \
	} while (0)

#endif
