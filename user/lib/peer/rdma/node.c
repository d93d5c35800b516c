// SPDX-License-Identifier: MIT
/* libibverbs leaves a NIC out if its node is missing, and waits 5 s for one that is closed. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/sysfs.h"
#include "base/wording.h"
#include "node.h"

/* Such as "uverbs0", or "". */
static struct pp_text find_node(const char *name)
{
	char owner[64];
	struct pp_text node = {};
	glob_t all = {};

	glob("/sys/class/infiniband_verbs/uverbs*", 0, NULL, &all);
	for (size_t i = 0; i < all.gl_pathc; i++)
		if (pp_read_line(owner, sizeof(owner), "%s/ibdev", all.gl_pathv[i]) &&
		    !strcmp(owner, name))
			snprintf(node.text, sizeof(node.text), "%s", basename(all.gl_pathv[i]));
	globfree(&all);
	return node;
}

int pp_rdma_need_node(const char *name)
{
	struct pp_text node = find_node(name);
	char path[PATH_MAX];
	int fd, err;

	if (!*node.text)
		return pp_fail(-EOPNOTSUPP, "%s has no device node; run 'sudo modprobe ib_uverbs'",
			       name);
	snprintf(path, sizeof(path), "/dev/infiniband/%s", node.text);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return close(fd);

	err = -errno;
	if (err == -EACCES)
		return pp_fail(-EOPNOTSUPP, "no permission to open %s, the node of %s; %s", path,
			       name,
			       "install rdma-core, whose udev rules open it to all, or use sudo");
	if (err == -ENOENT || err == -EPERM)
		return pp_fail(-EOPNOTSUPP, "%s, the node of %s, is %s; %s", path, name,
			       err == -ENOENT ? "missing" : "barred",
			       "give the container '--device /dev/infiniband'");
	return pp_fail(err, "cannot open %s: %s", path, pp_strerror(err));
}
