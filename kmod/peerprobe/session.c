// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>
#include <linux/file.h>
#include <linux/pci-p2pdma.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>

#include "compat/compat.h"
#include "hotplug.h"
#include "session.h"
#include "transfer.h"

struct pp_session {
	/* Each is set once, by cmpxchg(), and lasts as long as the session. */
	struct pp_peer *peer;
	struct pp_staging *staging;
	struct xarray imports;
};

struct pp_session *pp_session_create(void)
{
	struct pp_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (session)
		xa_init_flags(&session->imports, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	return session;
}

void pp_session_destroy(struct pp_session *session)
{
	struct pp_import *import;
	unsigned long id;

	xa_for_each(&session->imports, id, import) {
		pp_import_put(import);
		cond_resched();
	}
	xa_destroy(&session->imports);
	if (session->staging)
		pp_staging_put(session->staging);
	if (session->peer)
		pp_peer_put(session->peer);
	kfree(session);
}

static bool is_terminated(const char *name)
{
	return memchr(name, '\0', PEERPROBE_NAME_SIZE);
}

static struct pp_import *get_import(struct pp_session *session, u32 id)
{
	struct pp_import *import;

	xa_lock(&session->imports);
	import = xa_load(&session->imports, id);
	if (import)
		pp_import_get(import);
	xa_unlock(&session->imports);
	return import;
}

int pp_session_get_info(struct pp_session *session, union pp_request *arg)
{
	arg->info.out_abi_version = PEERPROBE_ABI_VERSION;
	arg->info.out_kernel = (IS_ENABLED(CONFIG_PCI_P2PDMA) ? PEERPROBE_KERNEL_P2PDMA : 0) |
			       (DMA_BUF_NOTIFIES_MOVES ? PEERPROBE_KERNEL_MOVE_NOTIFY : 0);
	return 0;
}

static struct pp_peer *get_peer(const struct peerprobe_ioc_peer *request)
{
	int err;

	if (request->type == PEERPROBE_PEER_PCI)
		return pp_peer_get_function(request->name);
	if (request->type != PEERPROBE_PEER_CHANNEL)
		return ERR_PTR(-EOPNOTSUPP);
	err = pp_hotplug_watch_channels();
	return err ? ERR_PTR(err) : pp_peer_get_channel(request->name);
}

int pp_session_set_peer(struct pp_session *session, union pp_request *arg)
{
	struct peerprobe_ioc_peer *request = &arg->peer;
	struct pp_peer *peer;
	int err;

	if (!is_terminated(request->name))
		return -EINVAL;
	peer = get_peer(request);
	if (IS_ERR(peer))
		return PTR_ERR(peer);

	err = pp_peer_lock_live(peer);
	if (!err) {
		strscpy(request->out_device, dev_name(peer->dev), sizeof(request->out_device));
		request->out_iommu = pp_peer_iommu(peer);
		request->out_max_segment = dma_get_max_seg_size(peer->dev);
		request->out_alignment = peer->alignment;
		mutex_unlock(&peer->lock);
		if (cmpxchg(&session->peer, NULL, peer))
			err = -EISCONN;
	}
	if (err)
		pp_peer_put(peer);
	return err;
}

int pp_session_get_distance(struct pp_session *session, union pp_request *arg)
{
	struct peerprobe_ioc_distance *request = &arg->distance;
	struct pp_peer *peer = READ_ONCE(session->peer);
	struct pci_dev *gpu;
	int err;

	if (request->reserved)
		return -EOPNOTSUPP;
	if (!is_terminated(request->gpu))
		return -EINVAL;
	if (!peer)
		return -ENOTCONN;
	gpu = pp_find_pci_dev(request->gpu);
	if (!gpu)
		return -ENODEV;

	err = pp_peer_lock_live(peer);
	if (!err) {
		request->out_distance = max(pci_p2pdma_distance(gpu, peer->dev, false), -1);
		mutex_unlock(&peer->lock);
	}
	pci_dev_put(gpu);
	return err;
}

int pp_session_create_staging(struct pp_session *session, union pp_request *arg)
{
	struct pp_peer *peer = READ_ONCE(session->peer);
	u64 length = arg->staging.length;
	struct pp_staging *staging;
	int fd;

	if (!length || !PAGE_ALIGNED(length))
		return -EINVAL;
	if (length > PEERPROBE_MAX_STAGING)
		return -E2BIG;
	if (!peer)
		return -ENOTCONN;
	if (READ_ONCE(session->staging))
		return -EEXIST;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	staging = pp_staging_create(peer, length);
	if (!IS_ERR(staging) && cmpxchg(&session->staging, NULL, staging)) {
		pp_staging_put(staging);
		staging = ERR_PTR(-EEXIST);
	}
	if (IS_ERR(staging)) {
		put_unused_fd(fd);
		return PTR_ERR(staging);
	}
	fd_install(fd, get_file(staging->file));
	return fd;
}

int pp_session_import(struct pp_session *session, union pp_request *arg)
{
	struct peerprobe_ioc_import *request = &arg->import;
	struct pp_peer *peer = READ_ONCE(session->peer);
	struct pp_import *import;
	int err;
	u32 id;

	if (request->attach > PEERPROBE_ATTACH_STATIC)
		return -EOPNOTSUPP;
	if (!is_terminated(request->gpu) || request->timeout_ms > PEERPROBE_MAX_TIMEOUT_MS)
		return -EINVAL;
	if ((request->flags & PEERPROBE_IMPORT_IRREVOCABLE) &&
	    request->attach != PEERPROBE_ATTACH_PINNED)
		return -EINVAL;
	if (!peer)
		return -ENOTCONN;

	/* Reserve the id first, so that a refusal comes before the exporter is disturbed. */
	err = xa_alloc(&session->imports, &id, NULL, XA_LIMIT(1, PEERPROBE_MAX_IMPORTS),
		       GFP_KERNEL_ACCOUNT);
	if (err)
		return err == -EBUSY ? -ENOSPC : err;

	import = pp_import_create(peer, request);
	if (IS_ERR(import)) {
		xa_erase(&session->imports, id);
		return PTR_ERR(import);
	}
	xa_store(&session->imports, id, import, GFP_KERNEL_ACCOUNT);
	request->out_id = id;
	return 0;
}

int pp_session_release(struct pp_session *session, union pp_request *arg)
{
	struct pp_import *import;
	int err = 0;

	if (arg->release.reserved)
		return -EOPNOTSUPP;

	/* An id that another thread has only reserved loads as NULL, and must stay. */
	xa_lock(&session->imports);
	import = xa_load(&session->imports, arg->release.id);
	if (import)
		__xa_erase(&session->imports, arg->release.id);
	xa_unlock(&session->imports);

	if (!import)
		return -ENOENT;
	if (arg->release.flags & PEERPROBE_RELEASE_AUDIT)
		err = pp_import_audit_unmap(import, &arg->release);
	pp_import_put(import);
	return err;
}

int pp_session_map(struct pp_session *session, union pp_request *arg)
{
	struct peerprobe_ioc_map *request = &arg->map;
	struct pp_import *import = get_import(session, request->id);
	int err;

	if (!import)
		return -ENOENT;
	err = pp_import_lock_mapped(import, 0, &request->out_stage);
	if (!err) {
		request->out_generation = import->generation;
		request->out_segments = import->table.segment_count;
		request->out_runs = import->table.run_count;
		pp_import_unlock(import);
	}
	pp_import_put(import);
	return err;
}

/* Copy a page of entries into @page, and return how many. */
static int snapshot(struct pp_import *import, const struct peerprobe_ioc_list *request, bool runs,
		    void *page, size_t entry_size)
{
	struct pp_table *table = &import->table;
	u32 stage, total, count = 0;
	int err;

	if (!request->generation)
		return -ESTALE;
	err = pp_import_lock_mapped(import, request->generation, &stage);
	if (err)
		return err;

	total = runs ? table->run_count : table->segment_count;
	if (request->first < total) {
		const void *entries = runs ? (void *)table->runs : table->segments;

		count = min3(total - request->first, request->capacity, (u32)PEERPROBE_MAX_LISTED);
		memcpy(page, entries + request->first * entry_size, count * entry_size);
	}
	pp_import_unlock(import);
	return count;
}

static int list(struct pp_session *session, struct peerprobe_ioc_list *request, bool runs)
{
	size_t entry_size = runs ? sizeof(struct peerprobe_run) : sizeof(struct peerprobe_segment);
	struct pp_import *import = get_import(session, request->id);
	void *page;
	int count;

	if (!import)
		return -ENOENT;

	/* By way of a copy, because a page fault may take the reservation. */
	page = kvmalloc_array(min_t(u32, request->capacity, PEERPROBE_MAX_LISTED), entry_size,
			      GFP_KERNEL_ACCOUNT);
	count = page ? snapshot(import, request, runs, page, entry_size) : -ENOMEM;
	if (count > 0 && copy_to_user(u64_to_user_ptr(request->entries), page, count * entry_size))
		count = -EFAULT;
	kvfree(page);
	pp_import_put(import);

	if (count < 0)
		return count;
	request->out_count = count;
	return 0;
}

int pp_session_list_segments(struct pp_session *session, union pp_request *arg)
{
	return list(session, &arg->list, false);
}

int pp_session_list_runs(struct pp_session *session, union pp_request *arg)
{
	return list(session, &arg->list, true);
}

static int transfer(struct pp_session *session, struct peerprobe_ioc_transfer *request, bool write)
{
	struct pp_staging *staging = READ_ONCE(session->staging);
	struct pp_import *import;
	int err;

	if (request->reserved)
		return -EOPNOTSUPP;
	if (!request->count)
		return -EINVAL;
	if (request->count > PEERPROBE_MAX_RANGES)
		return -E2BIG;

	import = get_import(session, request->id);
	if (!import)
		return -ENOENT;
	err = staging ? pp_transfer(import, staging, request, write) : -ENOBUFS;
	pp_import_put(import);
	return err;
}

int pp_session_read(struct pp_session *session, union pp_request *arg)
{
	return transfer(session, &arg->transfer, false);
}

int pp_session_write(struct pp_session *session, union pp_request *arg)
{
	return transfer(session, &arg->transfer, true);
}
