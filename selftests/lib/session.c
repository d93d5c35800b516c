// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "session.h"
#include "system.h"

int session_call(struct session *session, unsigned long number, void *request)
{
	int result = ioctl(session->fd, number, request);

	return result < 0 ? -errno : result;
}

int session_open_bare(struct session *session)
{
	*session = (struct session){ .fd = open("/dev/peerprobe", O_RDWR | O_CLOEXEC) };
	return session->fd < 0 ? -errno : 0;
}

const char *module_missing(void)
{
	struct session session;
	int err = session_open_bare(&session);

	if (err == -ENOENT && try_modprobe("peerprobe"))
		err = session_open_bare(&session);
	session_close(&session);
	if (err == -ENOENT)
		return "needs the peerprobe module: run 'make && sudo make install', then as root";
	return err ? "needs root, to open /dev/peerprobe" : NULL;
}

const char *peer_access_missing(void)
{
	const __u32 both = PEERPROBE_KERNEL_P2PDMA | PEERPROBE_KERNEL_MOVE_NOTIFY;
	struct peerprobe_ioc_info info = { .size = sizeof(info) };
	const char *missing = module_missing();
	struct session session;

	if (missing)
		return missing;
	session_open_bare(&session);
	session_call(&session, PEERPROBE_GET_INFO, &info);
	session_close(&session);
	if ((info.out_kernel & both) == both)
		return NULL;
	return "needs CONFIG_PCI_P2PDMA and, before Linux 7.1, CONFIG_DMABUF_MOVE_NOTIFY";
}

int session_set_peer(struct session *session, enum peerprobe_peer_type type, const char *name)
{
	session->peer = (struct peerprobe_ioc_peer){ .size = sizeof(session->peer), .type = type };
	snprintf(session->peer.name, sizeof(session->peer.name), "%s", name);
	session->transfer_flags = type == PEERPROBE_PEER_PCI ? PEERPROBE_TRANSFER_CPU : 0;
	return session_call(session, PEERPROBE_SET_PEER, &session->peer);
}

int session_create_staging(struct session *session)
{
	struct peerprobe_ioc_staging request = { .size = sizeof(request), .length = STAGING_SIZE };
	int fd = session_call(session, PEERPROBE_CREATE_STAGING, &request);
	void *staging;

	if (fd < 0)
		return fd;
	staging = mmap(NULL, STAGING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (staging == MAP_FAILED)
		return -ENOMEM;
	session->staging = staging;
	return 0;
}

int session_open(struct session *session, enum peerprobe_peer_type type, const char *name)
{
	int err = session_open_bare(session) ?: session_set_peer(session, type, name);

	return err ?: session_create_staging(session);
}

static bool set_any_peer(struct session *session, enum peerprobe_peer_type type,
			 const char *pattern)
{
	bool found = false;
	glob_t names;

	if (glob(pattern, 0, NULL, &names))
		return false;
	for (size_t i = 0; i < names.gl_pathc && !found; i++)
		found = !session_set_peer(session, type, basename(names.gl_pathv[i]));
	globfree(&names);
	return found;
}

const char *session_open_any(struct session *session, bool dma)
{
	const char *missing = module_missing();

	if (session_open_bare(session))
		return missing ?: "cannot open /dev/peerprobe";
	if (dma && !set_any_peer(session, PEERPROBE_PEER_CHANNEL, "/sys/class/dma/*"))
		return "needs a DMA_MEMCPY channel";
	if (!dma && !set_any_peer(session, PEERPROBE_PEER_PCI, "/sys/bus/pci/devices/*"))
		return "needs a PCI function that can be a peer";
	return session_create_staging(session) ? "no memory for a staging area" : NULL;
}

void session_close(struct session *session)
{
	if (session->staging)
		munmap(session->staging, STAGING_SIZE);
	if (session->fd > 0)
		close(session->fd);
	session->staging = NULL;
	session->fd = -1;
}

int session_import(struct session *session, int fd, enum peerprobe_attach attach, const char *gpu)
{
	session->import = (struct peerprobe_ioc_import){
		.size = sizeof(session->import),
		.flags = PEERPROBE_IMPORT_MAY_MOVE,
		.fd = fd,
		.attach = attach,
		.timeout_ms = session->import.timeout_ms,
	};
	snprintf(session->import.gpu, sizeof(session->import.gpu), "%s", gpu);
	return session_call(session, PEERPROBE_IMPORT, &session->import);
}

static int release(struct session *session, __u32 flags)
{
	session->release = (struct peerprobe_ioc_release){ sizeof(session->release), flags,
							   .id = session->import.out_id };
	return session_call(session, PEERPROBE_RELEASE, &session->release);
}

int session_release(struct session *session)
{
	return release(session, 0);
}

int session_release_and_audit(struct session *session)
{
	return release(session, PEERPROBE_RELEASE_AUDIT);
}

int session_map(struct session *session)
{
	session->map = (struct peerprobe_ioc_map){ sizeof(session->map),
						   .id = session->import.out_id };
	return session_call(session, PEERPROBE_MAP, &session->map);
}

int session_list(struct session *session, unsigned long number, __u32 first, void *entries,
		 __u32 capacity)
{
	struct peerprobe_ioc_list request = {
		.size = sizeof(request),
		.id = session->import.out_id,
		.first = first,
		.generation = session->map.out_generation,
		.entries = (uintptr_t)entries,
		.capacity = capacity,
	};

	return session_call(session, number, &request) ?: (int)request.out_count;
}

static int transfer(struct session *session, unsigned long number, struct peerprobe_range range,
		    __u64 generation)
{
	int err;

	session->transfer = (struct peerprobe_ioc_transfer){
		.size = sizeof(session->transfer),
		.flags = session->transfer_flags,
		.id = session->import.out_id,
		.count = 1,
		.ranges = (uintptr_t)&range,
		.generation = generation,
	};
	err = session_call(session, number, &session->transfer);
	session->transfer.ranges = 0;
	return err;
}

int session_read(struct session *session, __u64 offset, __u64 staging_offset, __u64 length)
{
	return transfer(session, PEERPROBE_READ,
			(struct peerprobe_range){ offset, staging_offset, length }, 0);
}

int session_write(struct session *session, __u64 offset, __u64 staging_offset, __u64 length)
{
	return transfer(session, PEERPROBE_WRITE,
			(struct peerprobe_range){ offset, staging_offset, length },
			session->transfer.out_generation);
}
