// SPDX-License-Identifier: GPL-2.0
/* Why Level Zero did not open a GPU: the library's message, and that the doctor agrees. */
#include "doctor_fixture.h"
#include "judge/unopened.h"

#define INTEGRATED "0000:00:02.0"
#define SECOND "0000:03:01.0"
#define DEVICE "gpu/" GPU "/device"

static const struct pp_gpu_stack sound = {
	.linux_version = PP_LINUX(6, 19),
	.distribution = PP_DEBIAN,
	.runtime_version = { "1.15.39122" },
};

/* What the library says when Level Zero lists only the GPU at @listed. "" if it is content. */
static const char *complaint(const struct pp_gpu_stack *stack, const char *listed)
{
	struct pp_gpu_facts *gpus;
	int err, count = pp_gpu_facts_list(root, &gpus);

	assert(count > 0);
	for (int i = 0; i < count; i++)
		gpus[i].listed = !strcmp(gpus[i].info.address.text, listed);
	err = pp_need_all_opened(gpus, count, stack);
	free(gpus);
	assert(!err || (err == -ENODEV && strstr(peerprobe_error(), "GPU at 0000:")));
	return err ? peerprobe_error() : "";
}

static void add_integrated(void)
{
	set_drm(add_function("pci0000:00/" INTEGRATED, 0x8086a780, 0x0300, NULL), 129, "i915", 0,
		0);
}

static void examine_beside_integrated(FIXTURE_DATA(doctor) * self, const struct pp_gpu_stack *stack)
{
	struct pp_gpu_info device = { .name = { "gpu0" },
				      .address = { INTEGRATED },
				      .integrated = true };

	add_integrated();
	read_files(self);
	self->facts.stack = *stack;
	if (pp_machine_add_device(&self->facts, &device))
		abort();
	judge(self, NULL, NULL);
}

#define EXPECT_CAUSE(stack, result, words)                      \
	do {                                                    \
		examine_beside_integrated(self, stack);         \
		EXPECT_RESULT(result, "problem", words);        \
		EXPECT_IN(complaint(stack, INTEGRATED), words); \
	} while (0)

TEST_F(doctor, only_a_discrete_gpu_is_missed)
{
	add_integrated();
	EXPECT_STREQ("", complaint(&sound, GPU));
	EXPECT_CAUSE(&sound, DEVICE, "1.15.39122 does not list this device 8086:e20b");
}

TEST_F(doctor, small_bar_hides_the_gpu_from_newer_runtimes_under_xe)
{
	struct pp_gpu_stack stack = sound;

	set_bar(GPU, 64 * GIB, 256 * MIB);
	EXPECT_CAUSE(&stack, DEVICE, "a BAR (256 MiB) that is smaller");
	EXPECT_IN(complaint(&stack, ""), "; enable Resizable BAR");
	EXPECT_NO_TEXT("libze");

	SET_TEXT(stack.runtime_version.text, "1.6.33578");
	EXPECT_CAUSE(&stack, DEVICE, "does not list this");
	set_drm(GPU, 128, "i915", 1, 12 * GIB);
	EXPECT_CAUSE(&sound, DEVICE, "does not list this");
}

TEST_F(doctor, old_runtime_is_named)
{
	struct pp_gpu_stack stack = sound;

	SET_TEXT(stack.runtime_version.text, "1.3.27642");
	EXPECT_CAUSE(&stack, DEVICE, "1.3.27642 is too old for Battlemage");
	set_ids(GPU, 0x808656a0);
	EXPECT_CAUSE(&stack, DEVICE, "upgrade libze-intel-gpu1 to release 24.13");
	SET_TEXT(stack.runtime_version.text, "1.3.29138");
	EXPECT_CAUSE(&stack, DEVICE, "does not list this");
}

TEST_F(doctor, battlemage_on_an_old_kernel_needs_a_kernel_and_a_runtime)
{
	struct pp_gpu_stack stack = sound;

	remove_tree(in_function(GPU, "drm"));
	set_driver(GPU, NULL);
	EXPECT_CAUSE(&stack, "gpu/" GPU "/driver", "xe.force_probe=e20b");
	stack.linux_version = PP_LINUX(6, 8);
	EXPECT_CAUSE(&stack, "gpu/" GPU "/driver", "Battlemage needs the xe of Linux 6.12");
	EXPECT_NO_TEXT("24.31");
	SET_TEXT(stack.runtime_version.text, "1.3.27642");
	EXPECT_CAUSE(&stack, "gpu/" GPU "/driver", "and install Intel's runtime 24.31 or later");
	EXPECT_NO_TEXT("force_probe");

	set_driver(GPU, "xe");
	EXPECT_CAUSE(&stack, "gpu/" GPU "/driver", "bound to xe, but has no render node");
}

TEST_F(doctor, library_that_does_not_load_is_missing_or_has_no_room)
{
	struct pp_gpu_stack stack = { .distribution = PP_RHEL, .runtime_failure = "failed to map" };

	EXPECT_CAUSE(&stack, DEVICE, "install intel-level-zero-gpu");
	stack.short_of_address_space = true;
	EXPECT_CAUSE(&stack, DEVICE, "raise 'ulimit -v'");
	stack.short_of_fds = true;
	EXPECT_CAUSE(&stack, DEVICE, "raise 'ulimit -n'");
	stack.lacks_file = true;
	EXPECT_CAUSE(&stack, DEVICE, "install intel-level-zero-gpu");
	SET_TEXT(stack.loader_failure, "there is no loader; install it");
	EXPECT_CAUSE(&stack, DEVICE, "there is no loader");
	stack.lacks_file = false;
	stack.built_without_level_zero = true;
	EXPECT_CAUSE(&stack, DEVICE, "there is no loader");
}

TEST_F(doctor, gpu_that_was_hidden_on_purpose_does_not_count)
{
	struct pp_gpu_stack masked = sound;

	SET_TEXT(masked.mask, "ZE_AFFINITY_MASK=1");
	EXPECT_STREQ("", complaint(&masked, ""));
	set_drm(add_function(SWITCH "/" GPU_PORT "/" SECOND, 0x8086e20b, 0x0300, NULL), 130, "xe",
		1, GIB);
	set_bar(SECOND, 256 * GIB, GIB);
	EXPECT_IN(complaint(&sound, SECOND), "GPU at " GPU);

	/* A container that was given the other card. */
	unlink(at("/dev/dri/renderD128"));
	EXPECT_STREQ("", complaint(&sound, SECOND));
	EXPECT_IN(complaint(&sound, ""), "--device /dev/dri");

	remove_tree(in_function(GPU, "drm"));
	set_driver(GPU, "vfio-pci");
	EXPECT_STREQ("", complaint(&sound, SECOND));
	EXPECT_IN(complaint(&sound, ""), "GPU at " SECOND);
}

/* The card drops out of the numbering, and the mask that meant it selects the integrated GPU. */
TEST_F(doctor, mask_is_no_excuse_for_a_card_that_could_not_open)
{
	struct pp_gpu_stack masked = sound;

	SET_TEXT(masked.mask, "ZE_AFFINITY_MASK=0");
	set_bar(GPU, 64 * GIB, 256 * MIB);
	EXPECT_CAUSE(&masked, DEVICE, "Resizable BAR");
}

TEST_HARNESS_MAIN
