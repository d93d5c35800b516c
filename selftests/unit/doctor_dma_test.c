// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about DMA engines. */
#include "doctor_fixture.h"

#define ENGINE "0000:00:08.0"
#define CHANNELS "dma/channels"

TEST_F(doctor, dsa_without_a_kernel_queue_gets_the_steps)
{
	const char *dsa = add_function("pci0000:00/0000:00:08.0", 0x80860b25, 0x0880, NULL);

	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "'sudo modprobe idxd'");

	set_driver(dsa, "idxd");
	put(at("/sys/bus/dsa/devices/dsa0/state"), "enabled\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "stop its present queues");
	/* Scripts rely on this key, and no saved report in selftests/release has it. */
	EXPECT_RESULT("dma/channels", "warning", "\"commands\":[\"");
	EXPECT_TEXT("echo dsa0 >/sys/bus/dsa/drivers/idxd/unbind\n");
	EXPECT_NO_TEXT("driver_name");

	put(at("/sys/bus/dsa/devices/dsa2/state"), "disabled\n");
	put(at("/sys/bus/dsa/devices/wq2.0/driver_name"), "\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning",
		      "kernel >wq2.0/type\",\"echo peerprobe >wq2.0/name");
	EXPECT_RESULT("dma/channels", "warning", "dmaengine >wq2.0/driver_name\",\"echo dsa2 >");
	EXPECT_RESULT("dma/channels", "warning", "wq2.0 >/sys/bus/dsa/drivers/dmaengine/bind\"]");
	EXPECT_NO_TEXT("unbind");

	add_class_device(dsa, "dma", "dma0chan0");
	put(at("/sys/bus/dsa/drivers/dmaengine/wq2.0"), "\n");
	put(at("/sys/bus/dsa/devices/wq2.0/max_transfer_size"), "65536\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "ok", "dma0chan0");
	EXPECT_RESULT("dma/wq2.0", "warning", "above 64 KiB");
}

TEST_F(doctor, serial_and_busy_channels_are_of_no_use)
{
	add_class_device(add_function("pci0000:00/0000:00:15.0", 0x80867acc, 0x0c80, "intel-lpss"),
			 "dma", "dma0chan0");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "there is no DMA channel");

	add_class_device(add_function("pci0000:00/0000:00:04.0", 0x80862021, 0x0880, "ioatdma"),
			 "dma", "dma1chan0");
	put(at("/sys/class/dma/dma1chan0/in_use"), "1\n");
	examine(self);
	EXPECT_RESULT("dma/channels", "warning", "every channel is in use");
}

TEST_F(doctor, every_ioat_engine_is_known)
{
	static const uint16_t ids[] = { 0x0b00, 0x0c50, 0x0c53, 0x0e20, 0x0e27, 0x0e2e,
					0x0e2f, 0x2f2e, 0x2f2f, 0x3429, 0x3433, 0x3719,
					0x3c20, 0x3c2f, 0x6f2e, 0x6f50, 0x6f53 };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		add_function("pci0000:00/" ENGINE, 0x80860000 | ids[i], 0x0880, NULL);
		examine(self);
		EXPECT_RESULT(CHANNELS, "warning", "modprobe ioatdma");
	}
	set_ids(ENGINE, 0x80860e28);
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "in the firmware");
}

TEST_F(doctor, driver_that_is_loaded_is_not_to_be_loaded)
{
	add_function("pci0000:00/" ENGINE, 0x80862021, 0x0880, NULL);
	put(at("/sys/bus/pci/drivers/ioatdma/bind"), "\n");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "why ioatdma did not take it");
	set_driver(ENGINE, "vfio-pci");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "unbind it, and bind it to ioatdma");
	set_driver(ENGINE, "ioatdma");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "why ioatdma made no channel");
}

static void add_queue(int queue)
{
	char name[16];

	snprintf(name, sizeof(name), "dma0chan%d", queue);
	add_class_device(ENGINE, "dma", name);
	put(at("/sys/bus/dsa/drivers/dmaengine/wq0.%d", queue), "\n");
	put(at("/sys/bus/dsa/devices/dsa0/state"), "enabled\n");
}

TEST_F(doctor, intels_i915_needs_a_queue_of_its_own)
{
	set_drm(GPU, 128, "i915", 2, 8 * GIB);
	put(in_function(GPU, "drm/card1/prelim_uapi_version"), "2.0\n");
	add_function("pci0000:00/" ENGINE, 0x80860b25, 0x0880, "idxd");
	put(at("/sys/bus/dsa/devices/dsa0/state"), "disabled\n");
	put(at("/sys/bus/dsa/devices/wq0.0/driver_name"), "\n");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "\"give dsa0 two kernel work queues");
	EXPECT_RESULT(CHANNELS, "warning", "wq0.1/driver_name\",\"echo dsa0 >");
	EXPECT_RESULT(CHANNELS, "warning", "wq0.1 >/sys/bus/dsa/drivers/dmaengine/bind\"]");

	add_queue(0);
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "i915 will take every channel");
	put(at("/sys/class/dma/dma0chan0/in_use"), "1\n");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "i915 keeps one channel");
	EXPECT_RESULT(CHANNELS, "warning", "then give dsa0 two kernel work queues");
	EXPECT_NO_TEXT("unbind");

	add_queue(1);
	examine(self);
	EXPECT_RESULT(CHANNELS, "ok", "1 of 2 channels free: dma0chan1");
	EXPECT_TEXT("dma0chan1 to gpu0");

	put(at("/sys/class/dma/dma0chan1/in_use"), "1\n");
	examine(self);
	EXPECT_RESULT(CHANNELS, "warning", "dmatest or i915");
}

TEST_F(doctor, engine_that_hung_is_not_recommended)
{
	remove_tree(at("/sys/class/infiniband"));
	set_ids(HOST, SAPPHIRE_RAPIDS);
	add_function("pci0000:00/" ENGINE, 0x80860b25, 0x0880, "idxd");
	add_queue(0);
	add_queue(1);
	put(at("/sys/class/misc/peerprobe/quarantined"), "dma0chan0\n");
	examine(self);
	EXPECT_RESULT("dma/dma0chan0", "problem", "is quarantined");
	EXPECT_TEXT("echo " ENGINE " | sudo tee /sys/bus/pci/drivers/idxd/unbind\n");
	EXPECT_RESULT(CHANNELS, "warning", "an engine that has hung");
	EXPECT_TEXT("can work here, from " NIC);

	add_class_device(add_function("pci0000:00/0000:00:09.0", 0x80860b25, 0x0880, "idxd"), "dma",
			 "dma1chan0");
	examine(self);
	EXPECT_RESULT(CHANNELS, "ok", "1 of 3 channels free: dma1chan0");
	EXPECT_TEXT("can work here, from dma1chan0");

	gather(self);
	judge(self, NULL, "dma0chan0");
	EXPECT_RESULT("route/" GPU "/dma0chan0", "problem", "is quarantined");
	EXPECT_ANSWER("no", 2);
}

TEST_HARNESS_MAIN
