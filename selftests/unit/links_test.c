// SPDX-License-Identifier: GPL-2.0
/* A check's record of its PCIe links, on a machine made of files. */
#include "cli/check/events.h"
#include "cli/check/links.h"
#include "fake_machine.h"

#include "kselftest_harness.h"

#define GPU "0000:03:00.0"
#define PORT "0000:00:01.0"

static void set_port(const char *file, const char *text)
{
	put(in_function(PORT, file), "%s", text);
}

TEST(counter_that_rises_on_a_bridge_fails_and_a_slower_link_is_a_note)
{
	json_object *report = json_tokener_parse(
		"{'machine': {'devices': [{'address': '" GPU
		"'}]}, 'notes': [], 'kernel_log': {'events': []}}");
	json_object *result;

	ASSERT_NE(NULL, mkdtemp(root));
	at("/sys/devices/pci0000:00/" PORT "/" GPU "/");
	ASSERT_EQ(0,
		  symlink("../../../devices/pci0000:00/" PORT, at("/sys/bus/pci/devices/" PORT)));
	ASSERT_EQ(0, symlink(PORT "/" GPU, at("/sys/bus/pci/devices/" GPU)));
	set_port("aer_dev_correctable", "RxErr 3\nTOTAL_ERR_COR 3\n");
	set_port("current_link_speed", "16.0 GT/s PCIe\n");
	set_port("current_link_width", "16\n");
	links_read_before(root, report);
	set_port("current_link_width", "8\n");
	links_read_after(root, report);
	EXPECT_EQ(NULL, links_judge(report));
	EXPECT_STREQ("the link of " PORT " went from 16.0 GT/s x16 to 16.0 GT/s x8",
		     pp_as_text(pp_item(pp_get(report, "notes"), 0)));

	set_port("aer_dev_correctable", "RxErr 3\nBadTLP 2\nTOTAL_ERR_COR 5\n");
	links_read_after(root, report);
	result = links_judge(report);
	EXPECT_STREQ("the correctable errors of " PORT " went from 3 to 5",
		     pp_as_text(pp_item(pp_get(result, "details"), 0)));
	json_object_put(result);
	events_take(report, NULL, "pcieport " PORT ": PCIe Bus Error: ", 0);
	EXPECT_EQ(NULL, links_judge(report));
	json_object_put(report);
	remove_tree(root);
}

TEST_HARNESS_MAIN
