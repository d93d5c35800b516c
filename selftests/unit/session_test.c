// SPDX-License-Identifier: GPL-2.0
/* What the library asks of the module for NICs that the lab does not have. */
#include <stdarg.h>
#include <sys/ioctl.h>

#include "peer/session.h"

#include "kselftest_harness.h"

#define MAY_MOVE PEERPROBE_IMPORT_MAY_MOVE
#define IRREVOCABLE PEERPROBE_IMPORT_IRREVOCABLE

static unsigned int known_flags = MAY_MOVE | IRREVOCABLE;

/* The module, and behind it an exporter that demands revocation. */
int ioctl(int fd, unsigned long number, ...)
{
	struct peerprobe_ioc_import *request;
	va_list arguments;

	va_start(arguments, number);
	request = va_arg(arguments, struct peerprobe_ioc_import *);
	va_end(arguments);

	errno = EOPNOTSUPP;
	if (request->flags & ~known_flags)
		return -1;
	if (request->flags & IRREVOCABLE) {
		request->out_stage = PEERPROBE_STAGE_ATTACH;
		return -1;
	}
	request->out_id = 1;
	return 0;
}

static int attach(const char *driver, enum peerprobe_attach mode, unsigned int flags)
{
	struct pp_binding binding = { .attach = mode, .flags = flags, .gpu = "" };
	struct peerprobe_peer peer = {};
	struct peerprobe_import import = { .peer = &peer };

	snprintf(peer.driver.text, sizeof(peer.driver.text), "%s", driver);
	return pp_session_attach(&import, &binding);
}

TEST(nic_that_cannot_give_a_pin_back_is_refused_as_its_driver_would_be)
{
	EXPECT_EQ(-EOPNOTSUPP, attach("efa", PEERPROBE_ATTACH_PINNED, MAY_MOVE));
	EXPECT_EQ(-EOPNOTSUPP, attach("bnxt_en", PEERPROBE_ATTACH_PINNED, MAY_MOVE));
	EXPECT_EQ(0, attach("efa", PEERPROBE_ATTACH_DYNAMIC, MAY_MOVE));
	EXPECT_EQ(0, attach("idxd", PEERPROBE_ATTACH_PINNED, MAY_MOVE));
	EXPECT_EQ(-EOPNOTSUPP, attach("idxd", PEERPROBE_ATTACH_PINNED, IRREVOCABLE));
}

TEST(older_module_refuses_only_a_caller_who_gave_the_flag)
{
	known_flags = MAY_MOVE;
	EXPECT_EQ(0, attach("efa", PEERPROBE_ATTACH_PINNED, MAY_MOVE));
	EXPECT_EQ(-EOPNOTSUPP, attach("efa", PEERPROBE_ATTACH_PINNED, IRREVOCABLE));
}

TEST_HARNESS_MAIN
