// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/wording.h"
#include "module.h"

#define DEVICE "/dev/peerprobe"

int pp_module_call(int session, unsigned long number, void *request)
{
	int result = TEMP_FAILURE_RETRY(ioctl(session, number, request));

	return result < 0 ? -errno : result;
}

static int explain_open_failure(int cause)
{
	if (cause == ENOENT || cause == ENODEV || cause == ENXIO)
		return pp_fail(-ENOPKG, "the peerprobe module is not loaded; run %s",
			       "'make && sudo make install && sudo modprobe peerprobe'");
	if (cause == EACCES || cause == EPERM)
		return pp_fail(-EPERM, "no permission to open " DEVICE "; %s",
			       "it needs root with CAP_SYS_ADMIN, so use sudo");
	return pp_fail(-cause, "cannot open " DEVICE ": %s", pp_strerror(-cause));
}

int pp_module_open(unsigned int *kernel)
{
	struct peerprobe_ioc_info info = { .size = sizeof(info) };
	int session = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (session < 0)
		return explain_open_failure(errno);

	pp_module_call(session, PEERPROBE_GET_INFO, &info);
	if (info.out_abi_version != PEERPROBE_ABI_VERSION) {
		close(session);
		return pp_fail(-EPROTO,
			       "the loaded module has ABI version %u, and this needs %d; %s",
			       info.out_abi_version, PEERPROBE_ABI_VERSION,
			       "install both from one release, then 'sudo rmmod peerprobe'");
	}
	*kernel = info.out_kernel;
	return session;
}

int pp_module_check(void)
{
	unsigned int kernel;
	int session = pp_module_open(&kernel);

	if (session < 0)
		return session;
	close(session);
	return 0;
}
