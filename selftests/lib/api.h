/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the public API have in common. */
#ifndef SELFTESTS_API_H
#define SELFTESTS_API_H

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>

#include <peerprobe.h>

#include "kselftest_harness.h"

#include "buffer.h"
#include "program.h"
#include "session.h"

#define ASSERT_OK(call) ASSERT_EQ(0, call) TH_LOG("%s", peerprobe_error())
#define EXPECT_ERROR(err, call, words)                                                             \
	do {                                                                                       \
		EXPECT_EQ(err, call);                                                              \
		EXPECT_NE(NULL, strstr(peerprobe_error(), words)) TH_LOG("%s", peerprobe_error()); \
	} while (0)

/* The library has opened the loader, which this program does not link. */
#define ZE(name) ((typeof(name) *)dlsym(dlopen("libze_loader.so.1", RTLD_NOW), #name))

static inline int count_fds(void)
{
	DIR *directory = opendir("/proc/self/fd");
	int count = 0;

	while (directory && readdir(directory))
		count++;
	if (directory)
		closedir(directory);
	return count;
}

static inline int import_location(struct peerprobe_peer *peer,
				  const struct peerprobe_location *location,
				  struct peerprobe_import **import)
{
	return peerprobe_import(peer, location->fd, location->gpu, PEERPROBE_ATTACH_DYNAMIC,
				PEERPROBE_IMPORT_MAY_MOVE, import);
}

/* Have the default peer read all that the location covers, and close its fd. */
static inline int peer_read(const struct peerprobe_location *location, void *data)
{
	struct peerprobe_import *import = NULL;
	struct peerprobe_peer *peer = NULL;
	int err = peerprobe_peer_open(NULL, location->gpu, &peer);

	if (!err)
		err = import_location(peer, location, &import);
	if (!err)
		err = peerprobe_read(import, location->offset, data, location->covered);
	peerprobe_release(import);
	peerprobe_peer_close(peer);
	close(location->fd);
	return err;
}

#endif
