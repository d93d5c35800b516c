// SPDX-License-Identifier: MIT
/* IPC handles that lead to the right byte, and leave no fd behind, on every release. */
#include <string.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "fds.h"
#include "handle.h"
#include "offset.h"

static int find_start(ze_context_handle_t context, struct peerprobe_location *allocation,
		      const char *handle, uint64_t *start)
{
	const char *why = NULL;

	if (pp_dmabuf_size(pp_ze_handle_fd(handle), &allocation->dmabuf_size))
		why = "the driver's IPC handle holds no dma-buf";
	else if (allocation->length > allocation->dmabuf_size)
		why = "an IPC handle covers only one tile of several; allocate on one tile";
	else if (allocation->length < allocation->dmabuf_size)
		why = pp_ze_find_start(context, allocation, handle, start);
	return why ? pp_fail(-EOPNOTSUPP, "%s", why) : 0;
}

int peerprobe_ipc_get(ze_context_handle_t context, const void *pointer,
		      struct peerprobe_ipc_handle *handle)
{
	struct peerprobe_location allocation = {};
	ze_ipc_mem_handle_t inner = {};
	uint64_t inside, start = 0;
	size_t length = 0;
	int err = pp_ze_need_context(context);

	if (err)
		return err;
	if (!pointer ||
	    pp_ze_try(zeMemGetAddressRange, context, pointer, &allocation.base, &length))
		length = 0;
	inside = (uintptr_t)pointer - (uintptr_t)allocation.base;
	if (inside >= length)
		return pp_fail(-EINVAL, "%p is in no Level Zero allocation", pointer);
	allocation.length = length;

	/* Ask for the base: outside a pool, a handle forgets how far in the pointer was. */
	err = pp_ze_call(zeMemGetIpcHandle, context, allocation.base, &inner);
	if (err)
		return err;
	err = find_start(context, &allocation, inner.data, &start);
	if (err) {
		pp_ze_put_handle(context, inner.data);
		return err;
	}

	*handle = (struct peerprobe_ipc_handle){
		.offset = start + inside,
		.inode = pp_dmabuf_inode(pp_ze_handle_fd(inner.data)),
		.pid = getpid(),
		.fd = pp_ze_handle_fd(inner.data),
	};
	memcpy(handle->data, inner.data, sizeof(handle->data));
	return 0;
}

int peerprobe_ipc_put(ze_context_handle_t context, const struct peerprobe_ipc_handle *handle)
{
	int err = pp_ze_need_context(context);

	if (err)
		return err;
	if (handle->pid != getpid())
		return pp_fail(-EINVAL, "only the process that got a handle can put it");
	/* The driver goes by the fd's number, which may be another allocation's by now. */
	if (pp_dmabuf_inode(handle->fd) == handle->inode)
		pp_ze_put_handle(context, handle->data);
	return 0;
}

/* The driver caches what it fetched by the fd's number, which the exporter may have reused. */
static int refuse_if_stale(ze_context_handle_t context, const struct peerprobe_ipc_handle *handle,
			   void *opened, const char *remedy)
{
	struct peerprobe_location location;
	int err = peerprobe_query(context, opened, &location);

	if (location.fd >= 0) {
		if (pp_dmabuf_inode(location.fd) != handle->inode)
			err = -ESTALE;
		close(location.fd);
	}
	if (err)
		peerprobe_ipc_close(context, opened);
	if (err == -ESTALE)
		return pp_fail(err, "the driver opened another dma-buf than the handle's; %s",
			       remedy);
	return err;
}

static int open_with_fd(ze_context_handle_t context, ze_device_handle_t device,
			const struct peerprobe_ipc_handle *handle, int fd, void **opened)
{
	ze_ipc_mem_handle_t local = pp_ze_handle(handle->data);
	struct pp_loan loan;
	int err = pp_loan_start(&loan, fd);

	if (err)
		return err;
	pp_ze_handle_localise(local.data, handle->pid, loan.fd);
	if (loan.inode == handle->inode)
		err = pp_ze_call(zeMemOpenIpcHandle, context, device, local, 0, opened);
	else
		err = pp_fail(-ESTALE, "fd %d is not this handle's dma-buf; %s", fd,
			      "send the handle and its fd again");
	pp_loan_end(&loan);
	return err ?: refuse_if_stale(context, handle, *opened, "report it to the GPU runtime");
}

static int open_by_driver(ze_context_handle_t context, ze_device_handle_t device,
			  const struct peerprobe_ipc_handle *handle, void **opened)
{
	ze_result_t result;
	int fd = -1, err;

	/* The driver would mistake the exporter's fd number for one of this process. */
	if (!pp_ze_handle_is_opaque(handle->data, handle->pid))
		return pp_fail(-EOPNOTSUPP, "the driver cannot fetch a legacy handle's fd; %s",
			       "pass one from peerprobe_ipc_take_fd() or SCM_RIGHTS");
	result = pp_ze_try(zeMemOpenIpcHandle, context, device, pp_ze_handle(handle->data), 0,
			   opened);
	if (!result)
		return refuse_if_stale(
			context, handle, *opened,
			"it caches fds by number, so pass one from peerprobe_ipc_take_fd()");

	/* The driver gives one error for every cause. Fetch the fd as it did, to learn why. */
	err = peerprobe_ipc_take_fd(handle, &fd);
	if (!err)
		close(fd);
	return err ?: pp_ze_check(result, "zeMemOpenIpcHandle");
}

int peerprobe_ipc_open(ze_context_handle_t context, ze_device_handle_t device,
		       const struct peerprobe_ipc_handle *handle, int fd, void **pointer)
{
	void *opened = NULL;
	int err = pp_ze_need_context(context);

	if (err)
		return err;
	if (!device)
		return pp_fail(-EINVAL, "opening an IPC handle needs a device, not NULL");
	err = fd < 0 ? open_by_driver(context, device, handle, &opened) :
		       open_with_fd(context, device, handle, fd, &opened);
	if (!err)
		*pointer = (char *)opened + (handle->offset - pp_ze_handle_offset(handle->data));
	return err;
}

int peerprobe_ipc_close(ze_context_handle_t context, void *pointer)
{
	void *base = NULL;
	int err = pp_ze_need_context(context);

	if (err || !pointer)
		return err;
	/* Given any other address, the driver keeps the fd that a query made it export. */
	if (pp_ze_try(zeMemGetAddressRange, context, pointer, &base, NULL))
		return pp_fail(-EINVAL, "%p is in no open IPC handle", pointer);
	return pp_ze_call(zeMemCloseIpcHandle, context, base);
}
