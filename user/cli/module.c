// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "module.h"
#include "peer/module.h"

/* Prints an empty line if the module is installed. The status is lost if SIGCHLD is ignored. */
#define FIND "PATH=$PATH:/sbin; modprobe --dry-run peerprobe >/dev/null 2>&1 && echo"
#define SIGN_IT "sign it with an enrolled key, as 'peerprobe doctor' explains"
#define REBUILD "build and install it again for this kernel; 'sudo dmesg' has the details"

static int explain_refusal(const char *complaint)
{
	static const struct {
		const char *cause;
		const char *remedy;
	} remedies[] = {
		{ "Key was rejected", SIGN_IT },
		{ "key not available", SIGN_IT },
		{ "not permitted",
		  "in a container, load it on the host; else 'peerprobe doctor' says why" },
		{ "Exec format error", REBUILD },
		{ "Unknown symbol", REBUILD },
		{ "Invalid argument", REBUILD },
	};
	const char *remedy = "look for the cause in 'sudo dmesg'";

	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		if (strstr(complaint, remedies[i].cause))
			remedy = remedies[i].remedy;
	return pp_fail(-ENOPKG, "the peerprobe module is installed, but does not load (%s); %s",
		       complaint, remedy);
}

static int try_to_load_module(void)
{
	char line[256], complaint[sizeof(line)] = "";
	bool is_installed = false;
	FILE *modprobe;

	if (pp_module_check() != -ENOPKG)
		return 0;
	modprobe = popen(geteuid() ? FIND : FIND " && LC_ALL=C modprobe peerprobe 2>&1", "re");
	if (!modprobe)
		return 0;
	for (; fgets(line, sizeof(line), modprobe); is_installed = true)
		snprintf(complaint, sizeof(complaint), "%.*s", (int)strcspn(line, "\n"), line);
	pclose(modprobe);

	if (!is_installed || pp_module_check() != -ENOPKG)
		return 0;
	if (*complaint)
		return explain_refusal(complaint);
	if (geteuid() && access("/sys/module/peerprobe", F_OK))
		return pp_fail(
			-ENOPKG,
			"the peerprobe module is installed, but only root can load it; use sudo");
	return pp_fail(-ENOPKG,
		       "the peerprobe module is loaded, but there is no /dev/peerprobe; %s",
		       "mount devtmpfs, or give the container '--device /dev/peerprobe'");
}

const char *load_module_if_installed(void)
{
	static char cause[512];

	if (!try_to_load_module())
		return NULL;
	snprintf(cause, sizeof(cause), "%s", peerprobe_error());
	return cause;
}
