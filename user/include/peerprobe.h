/* SPDX-License-Identifier: MIT */
#ifndef PEERPROBE_H
#define PEERPROBE_H

#include <stddef.h>
#include <stdint.h>

#include <linux/peerprobe.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * DOC: Conventions
 *
 * A function that can fail returns 0 or a negative errno. After a failure,
 * peerprobe_error() gives one line with the cause and the remedy. The library
 * never prints or exits. Closing or releasing NULL does nothing.
 *
 * Different objects may be used from different threads at once. Only one thread
 * at a time may use a GPU, and only one at a time a peer and its imports.
 *
 * The Level Zero loader is opened at run time, so neither it nor its headers
 * are needed to build against this library.
 */

/* What ze_context_handle_t and ze_device_handle_t point to. */
struct _ze_context_handle_t;
struct _ze_device_handle_t;

struct peerprobe_gpu;
struct peerprobe_peer;
struct peerprobe_import;

/**
 * peerprobe_error() - why this thread's last failing call failed
 *
 * Return: a string that the library owns, valid until the thread's next call.
 */
const char *peerprobe_error(void);

/**
 * enum peerprobe_memory - a type of Level Zero memory
 * @PEERPROBE_MEMORY_UNKNOWN: Level Zero did not allocate it.
 * @PEERPROBE_MEMORY_HOST: From zeMemAllocHost().
 * @PEERPROBE_MEMORY_DEVICE: From zeMemAllocDevice().
 * @PEERPROBE_MEMORY_SHARED: From zeMemAllocShared().
 */
enum peerprobe_memory {
	PEERPROBE_MEMORY_UNKNOWN,
	PEERPROBE_MEMORY_HOST,
	PEERPROBE_MEMORY_DEVICE,
	PEERPROBE_MEMORY_SHARED,
};

/**
 * peerprobe_gpu_list() - initialise Level Zero, and name one of its GPUs or tiles
 * @index: From 0. The order is by PCI address, with a card before its tiles.
 * @name: Receives a name for peerprobe_gpu_open(), such as "gpu0" or "gpu0.1".
 *
 * Return: 0; -ENOENT if @index is past the last; or -ENODEV, as for
 * peerprobe_gpu_open().
 */
int peerprobe_gpu_list(size_t index, char name[PEERPROBE_NAME_SIZE]);

/**
 * peerprobe_gpu_open() - initialise Level Zero, and make a context on one GPU
 * @name: Such as "gpu0", the tile "gpu0.1", or a PCI address. NULL takes the first
 *	discrete GPU or, if there is none, the first GPU.
 * @gpu: Receives the GPU, for peerprobe_gpu_close().
 *
 * Return: 0; -ENODEV if the loader, a driver or any GPU is missing; -ENOENT if
 * no GPU has that name; -EIO if the driver fails.
 */
int peerprobe_gpu_open(const char *name, struct peerprobe_gpu **gpu);

/**
 * peerprobe_gpu_close() - destroy the GPU's context
 * @gpu: Its allocations must have been freed.
 */
void peerprobe_gpu_close(struct peerprobe_gpu *gpu);

/**
 * peerprobe_gpu_context() - the GPU's ze_context_handle_t
 * @gpu: The GPU. It still owns the context.
 *
 * Return: the context.
 */
struct _ze_context_handle_t *peerprobe_gpu_context(const struct peerprobe_gpu *gpu);

/**
 * peerprobe_gpu_device() - the GPU's ze_device_handle_t
 * @gpu: The GPU.
 *
 * Return: the device.
 */
struct _ze_device_handle_t *peerprobe_gpu_device(const struct peerprobe_gpu *gpu);

/**
 * peerprobe_gpu_address() - the GPU's PCI address
 * @gpu: The GPU. It owns the returned string.
 *
 * Return: such as "0000:03:00.0", or "" if the driver does not say.
 */
const char *peerprobe_gpu_address(const struct peerprobe_gpu *gpu);

/**
 * define PEERPROBE_ALLOC_EXPORT - allocate with ze_external_memory_export_desc_t
 *
 * The allocation then gets a dma-buf of its own, and is not put in a pool.
 */
#define PEERPROBE_ALLOC_EXPORT (1U << 0)

/**
 * peerprobe_alloc() - allocate Level Zero memory
 * @gpu: The GPU.
 * @type: Host, device or shared.
 * @flags: PEERPROBE_ALLOC_* bits.
 * @size: In bytes. It may exceed the device's limit for one allocation.
 * @pointer: Receives the memory, for peerprobe_free().
 *
 * Return: 0, -EINVAL, -ENOMEM, -EOPNOTSUPP or -EIO.
 */
int peerprobe_alloc(struct peerprobe_gpu *gpu, enum peerprobe_memory type, unsigned int flags,
		    size_t size, void **pointer);

/**
 * peerprobe_alloc_from_fd() - import a whole dma-buf as Level Zero memory
 * @gpu: The GPU.
 * @type: Host or device. The bytes stay where their exporter keeps them.
 * @fd: The dma-buf. It stays the caller's, whether or not the driver closes what it is given.
 * @pointer: Receives the memory, for peerprobe_free().
 *
 * Return: 0; -EBADF or -EMEDIUMTYPE if @fd is not a dma-buf; -EOPNOTSUPP if the
 * driver refuses it; -EINVAL, -EMFILE, -ENOMEM or -EIO.
 */
int peerprobe_alloc_from_fd(struct peerprobe_gpu *gpu, enum peerprobe_memory type, int fd,
			    void **pointer);

/**
 * peerprobe_free() - free what peerprobe_alloc() or peerprobe_alloc_from_fd() gave
 * @gpu: The same GPU.
 * @pointer: The memory. Fds and imports of it stay valid, but the driver may reuse the bytes.
 */
void peerprobe_free(struct peerprobe_gpu *gpu, void *pointer);

/**
 * peerprobe_copy() - copy with the GPU's copy engine, if it has one, and wait
 * @gpu: The GPU.
 * @destination: Level Zero memory of any type, or ordinary memory.
 * @source: Level Zero memory of any type, or ordinary memory.
 * @length: In bytes.
 *
 * Intel's runtime 26.27 copies the wrong bytes from ordinary memory that is both
 * read-only and not 4-byte aligned.
 *
 * Return: 0; the driver's error as an errno; or -ETIMEDOUT. After a time-out the
 * GPU might still access both buffers, and @gpu accepts no more work.
 */
int peerprobe_copy(struct peerprobe_gpu *gpu, void *destination, const void *source, size_t length);

/**
 * peerprobe_fill() - fill with the GPU's copy engine, if it has one, and wait
 * @gpu: The GPU.
 * @destination: Level Zero memory of any type.
 * @value: What every byte is set to.
 * @length: In bytes.
 *
 * Return: as peerprobe_copy().
 */
int peerprobe_fill(struct peerprobe_gpu *gpu, void *destination, uint8_t value, size_t length);

/**
 * struct peerprobe_location - where a pointer's bytes are
 * @type: Its type of memory. If that is unknown, only @fd and @why_no_fd are set.
 * @fd: A close-on-exec dma-buf fd that the caller owns, or -1.
 * @why_no_fd: If @fd is -1, a static string that says why; otherwise NULL.
 * @device: The ze_device_handle_t; NULL for host memory.
 * @base: The start of the allocation.
 * @length: The length of the allocation.
 * @dmabuf_size: The dma-buf's size. It may hold other allocations too.
 * @offset: Where in the dma-buf the pointer's byte is. In a pool this is not
 *	``pointer - base``. It comes from the driver's metadata, not from content.
 * @covered: How many bytes of the allocation, from the pointer on, are in this dma-buf.
 * @gpu: The device's PCI address, or "".
 * @reserved: Zero.
 */
struct peerprobe_location {
	enum peerprobe_memory type;
	int fd;
	const char *why_no_fd;
	struct _ze_device_handle_t *device;
	void *base;
	uint64_t length;
	uint64_t dmabuf_size;
	uint64_t offset;
	uint64_t covered;
	char gpu[PEERPROBE_NAME_SIZE];
	uint64_t reserved[8];
};

/**
 * peerprobe_query() - turn any pointer into a dma-buf fd and the true offset
 * @context: Any ze_context_handle_t; it need not be this library's.
 * @pointer: Anywhere in an allocation, or in none.
 * @location: Receives the answer. Memory that cannot be exported is not an error:
 *	its ``fd`` is -1, and ``why_no_fd`` says why.
 *
 * Needs neither the module nor root. It never closes the driver's own fd, nor
 * makes the driver close it. It may be repeated any number of times.
 *
 * For a pooled allocation it takes an IPC handle. Where the runtime and the kernel
 * can decompress memory, that decompresses the whole pool, which an export alone
 * may not do.
 *
 * An allocation that spans tiles has one dma-buf on each, and the answer is the
 * one that holds the pointer. If zeVirtualMemMap() mapped only part of a physical
 * object, the query must know at which offset. Unless the driver or
 * peerprobe_note_mapping() has told it, it gives no fd.
 *
 * Return: 0; -ENODEV without a loader; -EINVAL without a context; -EMFILE; or -EIO.
 */
int peerprobe_query(struct _ze_context_handle_t *context, const void *pointer,
		    struct peerprobe_location *location);

/**
 * peerprobe_query_parts() - as peerprobe_query(), for every dma-buf behind a range
 * @context: Any ze_context_handle_t.
 * @pointer: The range's start.
 * @length: Its length. It may cross tiles, and mappings that lie back to back.
 * @parts: Receives the parts in order. Their ``covered`` add up to @length, and
 *	the caller owns every fd.
 * @count: On entry, how many parts fit in @parts. Receives how many there are, or
 *	0 on failure.
 *
 * Return: 0; -ENODATA if a byte has no dma-buf; -E2BIG if the parts do not fit;
 * or an error of peerprobe_query().
 */
int peerprobe_query_parts(struct _ze_context_handle_t *context, const void *pointer,
			  uint64_t length, struct peerprobe_location *parts, size_t *count);

/**
 * peerprobe_note_mapping() - tell the library the offset of a zeVirtualMemMap()
 * @context: Any ze_context_handle_t.
 * @pointer: The address that was mapped.
 * @offset: The offset in the physical object that it was mapped at.
 *
 * Intel's runtime 26.27 has no way to ask for this offset. The library remembers it
 * until the mapping ends. While a watch from peerprobe_watch_start() is running,
 * every mapping is noted without this call.
 *
 * Return: 0; -EINVAL if no mapping starts there; -ENODEV without a loader; or -ENOMEM.
 */
int peerprobe_note_mapping(struct _ze_context_handle_t *context, const void *pointer,
			   uint64_t offset);

/**
 * struct peerprobe_ipc_handle - a pointer, as plain bytes to send to another process
 * @data: The driver's ze_ipc_mem_handle_t for the pointer's allocation.
 * @offset: Where in the dma-buf the pointer's byte is.
 * @inode: The dma-buf's inode, by which the receiver recognises a stale or wrong fd.
 * @pid: The exporting process.
 * @fd: The dma-buf in that process. The driver owns it: send it with SCM_RIGHTS
 *	if you like, and never close it.
 * @reserved: Zero.
 */
struct peerprobe_ipc_handle {
	char data[64];
	uint64_t offset;
	uint64_t inode;
	int32_t pid;
	int32_t fd;
	uint64_t reserved[5];
};

/**
 * peerprobe_ipc_get() - make a handle for a pointer
 * @context: Any ze_context_handle_t.
 * @pointer: Anywhere in host or device memory.
 * @handle: Receives the handle, for peerprobe_ipc_put().
 *
 * Return: 0; -EINVAL if the pointer is in no allocation; -EOPNOTSUPP if the
 * allocation spans tiles, or its offset is unknown; -ENODEV, -ENOMEM or -EIO.
 */
int peerprobe_ipc_get(struct _ze_context_handle_t *context, const void *pointer,
		      struct peerprobe_ipc_handle *handle);

/**
 * peerprobe_ipc_put() - give a handle back, once every receiver has its fd
 * @context: As for peerprobe_ipc_get().
 * @handle: The handle. Its fd may be closed; pointers opened from it stay valid.
 *
 * Before Level Zero 1.6 this does nothing.
 *
 * Return: 0; -EINVAL in any process but the exporter; or -ENODEV.
 */
int peerprobe_ipc_put(struct _ze_context_handle_t *context,
		      const struct peerprobe_ipc_handle *handle);

/**
 * peerprobe_ipc_take_fd() - fetch a handle's dma-buf with pidfd_getfd()
 * @handle: From a process in the same pid namespace.
 * @fd: Receives a close-on-exec fd that the caller owns.
 *
 * Return: 0; -ESRCH if the exporter has gone; -ESTALE if it closed the fd; -EMFILE;
 * or -EPERM, for which the message says whether Yama or seccomp refused.
 */
int peerprobe_ipc_take_fd(const struct peerprobe_ipc_handle *handle, int *fd);

/**
 * peerprobe_ipc_open() - turn a handle into a pointer to the same byte
 * @context: A ze_context_handle_t of the receiving process.
 * @device: The ze_device_handle_t that is to use the memory.
 * @handle: The handle, in the legacy or the opaque layout.
 * @fd: An fd of the handle's dma-buf in this process. It stays the caller's. Give -1
 *	to have the driver fetch the fd itself. That works only with the opaque
 *	layout, and leaks an fd on Intel's runtimes 26.09 to 26.31.
 * @pointer: Receives the pointer, for peerprobe_ipc_close(). It stays valid
 *	after the exporter has exited.
 *
 * What the driver opened is checked with peerprobe_query(), so the driver holds one
 * fd of the dma-buf until peerprobe_ipc_close().
 *
 * Return: 0; -ESTALE if @fd, or what the driver opened, is another dma-buf; -EBADF
 * or -EMEDIUMTYPE if @fd is not a dma-buf; -EOPNOTSUPP if @fd is -1 and the driver
 * cannot fetch one; an error of peerprobe_ipc_take_fd(); -EINVAL, -EMFILE or -EIO.
 */
int peerprobe_ipc_open(struct _ze_context_handle_t *context, struct _ze_device_handle_t *device,
		       const struct peerprobe_ipc_handle *handle, int fd, void **pointer);

/**
 * peerprobe_ipc_close() - unmap what peerprobe_ipc_open() gave
 * @context: The same context.
 * @pointer: The pointer.
 *
 * Return: 0; -EINVAL if it is not open; -ENODEV or -EIO.
 */
int peerprobe_ipc_close(struct _ze_context_handle_t *context, void *pointer);

/**
 * peerprobe_dmabuf_create() - make a dma-buf without Level Zero
 * @memory: "udmabuf/small", "udmabuf/huge", "heap/system", "heap/cma", "drm/dumb",
 *	"xe/system" or "xe/vram". The last two use the first xe device. "heap/NAME"
 *	takes any heap in /dev/dma_heap.
 * @size: In bytes. The exporter rounds it up.
 * @fd: Receives a close-on-exec fd that the caller owns.
 *
 * Return: 0; -EOPNOTSUPP if this machine does not offer it; -EINVAL, -ENOMEM,
 * -EMFILE or -EIO.
 */
int peerprobe_dmabuf_create(const char *memory, uint64_t size, int *fd);

/**
 * peerprobe_peer_list() - name one of the machine's DMA channels and RDMA NICs
 * @index: From 0. Channels come first, by PCI address and number.
 * @name: Receives a name for peerprobe_peer_open(), which may still refuse it.
 *
 * Return: 0; -ENOENT if @index is past the last; or -ENOMEM.
 */
int peerprobe_peer_list(size_t index, char name[PEERPROBE_NAME_SIZE]);

/**
 * peerprobe_peer_open() - borrow a peer device through /dev/peerprobe
 * @name: A DMA channel ("dma0chan0"), an RDMA NIC ("mlx5_0") or a PCI address.
 *	With NULL, the library chooses. It prefers a DMA channel, then the shortest
 *	distance to @gpu, then the lowest PCI address and channel number. It
 *	passes over engines that have hung, and the parts of a graphics card.
 * @gpu: A PCI address, or NULL. It is used only if @name is NULL.
 * @peer: Receives the peer, for peerprobe_peer_close().
 *
 * If the peer is not a DMA channel, buffers are still mapped for it, but the CPU
 * moves the data. To have a NIC or a GPU move it, use peerprobe_peer_open_engine().
 *
 * Return: 0; -ENOPKG if the module is not loaded; -EPERM; -EPROTO if it has
 * another ABI version; -ENOENT if there is no such peer; -EBUSY if @name is a
 * channel that hung and is quarantined; or an error of PEERPROBE_SET_PEER.
 */
int peerprobe_peer_open(const char *name, const char *gpu, struct peerprobe_peer **peer);

/**
 * peerprobe_peer_open_engine() - borrow a peer device, and say what is to move the data
 * @name: As for peerprobe_peer_open(), or a GPU ("gpu1"). With NULL, the library takes
 *	the nearest device that @engine can drive.
 * @gpu: The PCI address of the GPU whose memory the peer is for, or NULL. Without it,
 *	the library may choose that very GPU as the peer.
 * @engine: "dma", "rdma", "gpu" or "cpu". NULL takes the first of those that works,
 *	but never "cpu" for a NIC or GPU that is given by its own name.
 * @peer: Receives the peer, for peerprobe_peer_close().
 *
 * "rdma" and "gpu" need neither the module nor root. Where the module can be opened,
 * it makes a second attachment for the same device, which shows the segment table.
 *
 * Return: 0; -EOPNOTSUPP if the NIC or GPU cannot move data on this machine; -EINVAL
 * for an unknown engine; -ENOENT if @engine cannot drive @name; or an error of
 * peerprobe_peer_open().
 */
int peerprobe_peer_open_engine(const char *name, const char *gpu, const char *engine,
			       struct peerprobe_peer **peer);

/**
 * peerprobe_peer_engine() - what moves this peer's data
 * @peer: The peer.
 *
 * Return: "dma", "rdma", "gpu" or "cpu", in a static string.
 */
const char *peerprobe_peer_engine(const struct peerprobe_peer *peer);

/**
 * peerprobe_peer_close() - give the peer back
 * @peer: Its imports must have been released.
 */
void peerprobe_peer_close(struct peerprobe_peer *peer);

/**
 * peerprobe_peer_name() - the name by which peerprobe_peer_open() would find this peer
 * @peer: The peer. It owns the returned string.
 *
 * Return: the name.
 */
const char *peerprobe_peer_name(const struct peerprobe_peer *peer);

/**
 * peerprobe_import() - attach to a dma-buf as the peer, and map it
 * @peer: The peer.
 * @fd: The dma-buf. It stays the caller's, and may be closed afterwards.
 * @gpu: The PCI address of the GPU in whose VRAM the buffer may lie. With NULL,
 *	transfers can reach only system memory; and without the module, a GPU driver's
 *	dma-buf then needs PEERPROBE_IMPORT_MAY_MOVE.
 * @attach: How the module attaches: dynamic, pinned or static. A NIC or GPU that moves
 *	the data itself attaches as its driver chooses.
 * @flags: PEERPROBE_IMPORT_* bits. A pinned import for a peer under the efa or bnxt_en
 *	driver always has PEERPROBE_IMPORT_IRREVOCABLE, as that NIC's own would.
 * @import: Receives the import, for peerprobe_release().
 *
 * Return: 0, or an error of PEERPROBE_IMPORT; the message names the stage.
 */
int peerprobe_import(struct peerprobe_peer *peer, int fd, const char *gpu,
		     enum peerprobe_attach attach, unsigned int flags,
		     struct peerprobe_import **import);

/**
 * define PEERPROBE_REGISTER_MAY_MOVE - go on even if the exporter could migrate the buffer
 */
#define PEERPROBE_REGISTER_MAY_MOVE (1U << 0)

/**
 * define PEERPROBE_REGISTER_LOCAL_KEY - a NIC uses the region's local key, not its remote one
 */
#define PEERPROBE_REGISTER_LOCAL_KEY (1U << 1)

/**
 * struct peerprobe_registration - what a program would give to ibv_reg_dmabuf_mr()
 * @fd: The dma-buf. It stays the caller's, and may be closed afterwards.
 * @flags: PEERPROBE_REGISTER_* bits.
 * @offset: Where in the dma-buf the region starts.
 * @length: In bytes.
 * @iova: The address that a NIC gives the first byte. It must lie in its page as @offset does.
 * @gpu: As for peerprobe_import().
 * @reserved: Zero.
 */
struct peerprobe_registration {
	int fd;
	unsigned int flags;
	uint64_t offset;
	uint64_t length;
	uint64_t iova;
	const char *gpu;
	uint64_t reserved[4];
};

/**
 * peerprobe_register() - as peerprobe_import(), for one region of a dma-buf
 * @peer: The peer. A NIC registers exactly this region; any other maps the whole dma-buf.
 * @wanted: The region. Transfers must stay within it, and their offsets still count
 *	from the start of the dma-buf.
 * @import: Receives the import, for peerprobe_release().
 *
 * Return: 0; -ERANGE if the region passes the end; -EACCES if the buffer could be
 * migrated; -EOPNOTSUPP if the peer has no route to it; or another error of
 * peerprobe_import() or ibv_reg_dmabuf_mr().
 */
int peerprobe_register(struct peerprobe_peer *peer, const struct peerprobe_registration *wanted,
		       struct peerprobe_import **import);

/**
 * peerprobe_import_placement() - where the imported bytes lie now
 * @import: The import.
 * @placement: Receives "vram", "system" or "mixed" in a static string, or NULL if that
 *	is not known. Without the module, it is right only if the import was given
 *	the GPU that exported the dma-buf.
 * @evidence: Receives "table", "accounting" or NULL likewise.
 *
 * Return: 0, or an error of PEERPROBE_MAP.
 */
int peerprobe_import_placement(struct peerprobe_import *import, const char **placement,
			       const char **evidence);

/**
 * peerprobe_release() - unmap and detach
 * @import: The import.
 */
void peerprobe_release(struct peerprobe_import *import);

/**
 * peerprobe_import_runs() - list the physical extents that the peer's mapping leads to
 * @import: The import, which is mapped again if the buffer has moved.
 * @runs: Receives an array that the import owns until the next call on it.
 * @count: Receives its length.
 *
 * Return: 0; -EOPNOTSUPP if the peer was opened without the module; or an error of
 * PEERPROBE_MAP.
 */
int peerprobe_import_runs(struct peerprobe_import *import, const struct peerprobe_run **runs,
			  size_t *count);

/**
 * peerprobe_read() - have the peer read from the dma-buf
 * @import: The import, which is mapped again if the buffer has moved.
 * @offset: In the dma-buf.
 * @data: Receives the bytes.
 * @length: In bytes, with no limit.
 *
 * Return: 0; -ERANGE past the end; or another error of PEERPROBE_READ.
 */
int peerprobe_read(struct peerprobe_import *import, uint64_t offset, void *data, size_t length);

/**
 * peerprobe_write() - have the peer write to the dma-buf
 * @import: The import.
 * @offset: In the dma-buf.
 * @data: The bytes.
 * @length: In bytes, with no limit.
 *
 * Read the range first and make sure that it is what you mean to overwrite.
 *
 * Return: 0; -ESTALE if nothing has been read through this import, or the buffer
 * has moved since the last read; -ERANGE past the end; or another error of PEERPROBE_WRITE.
 */
int peerprobe_write(struct peerprobe_import *import, uint64_t offset, const void *data,
		    size_t length);

/**
 * struct peerprobe_piece - bytes of a dma-buf, and where the caller has them
 * @offset: In the dma-buf.
 * @data: The caller's copy.
 * @length: In bytes, with no limit.
 */
struct peerprobe_piece {
	uint64_t offset;
	void *data;
	size_t length;
};

/**
 * peerprobe_read_pieces() - as peerprobe_read(), for many ranges in few requests
 * @import: The import.
 * @pieces: What to read, and where to.
 * @count: How many pieces, with no limit.
 *
 * Return: as peerprobe_read(). Nothing is read if any piece passes the end.
 */
int peerprobe_read_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			  size_t count);

/**
 * peerprobe_write_pieces() - as peerprobe_write(), for many ranges in few requests
 * @import: The import.
 * @pieces: What to write. Their order is not kept, so they should not overlap.
 * @count: How many pieces, with no limit.
 *
 * Return: as peerprobe_write(). Nothing is written if any piece passes the end.
 */
int peerprobe_write_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			   size_t count);

/**
 * define PEERPROBE_CLAIM_IOVA - the claim's iova is given
 */
#define PEERPROBE_CLAIM_IOVA (1U << 0)

/**
 * struct peerprobe_claim - "these bytes are in that dma-buf, at this offset"
 * @context: The ze_context_handle_t in which @pointer was allocated.
 * @pointer: The first byte.
 * @length: How many bytes.
 * @fd: The dma-buf. It stays the caller's.
 * @flags: PEERPROBE_CLAIM_* bits.
 * @offset: Where the first byte is said to be.
 * @iova: The address that a NIC is to give the first byte.
 * @reserved: Zero.
 */
struct peerprobe_claim {
	struct _ze_context_handle_t *context;
	const void *pointer;
	uint64_t length;
	int fd;
	unsigned int flags;
	uint64_t offset;
	uint64_t iova;
	uint64_t reserved[4];
};

/**
 * enum peerprobe_outcome - what became of a claim
 * @PEERPROBE_UNDECIDED: The evidence cannot tell, as with a buffer of zeros.
 * @PEERPROBE_RIGHT: The peer reaches the pointer's bytes.
 * @PEERPROBE_WRONG: The peer does not reach them.
 */
enum peerprobe_outcome {
	PEERPROBE_UNDECIDED,
	PEERPROBE_RIGHT,
	PEERPROBE_WRONG,
};

/**
 * enum peerprobe_evidence - how an offset is known
 * @PEERPROBE_EVIDENCE_NONE: It is not known.
 * @PEERPROBE_EVIDENCE_DERIVED: From the driver's metadata.
 * @PEERPROBE_EVIDENCE_CONTENT: The peer found the bytes there.
 */
enum peerprobe_evidence {
	PEERPROBE_EVIDENCE_NONE,
	PEERPROBE_EVIDENCE_DERIVED,
	PEERPROBE_EVIDENCE_CONTENT,
};

/**
 * struct peerprobe_verdict - the judgement of a claim
 * @outcome: Right, wrong or undecided.
 * @evidence: How @true_offset is known.
 * @true_offset: Where in the claim's dma-buf the pointer's byte is.
 * @kind: The fault's name, such as "pool-offset-missing", in a static string; or
 *	NULL. If the outcome is undecided, this is the fault that the driver's
 *	metadata suggests.
 * @remedy: A static string, or NULL.
 * @peer_got: If the peer reached other bytes of this process, a pointer to them.
 * @peer_got_base: The start of their allocation.
 * @engine: The mover that read the dma-buf, as peerprobe_peer_engine() names it; NULL if
 *	nothing did.
 * @placement: Where the claimed range lay: "vram", "system" or "mixed"; or NULL.
 * @reason: One sentence.
 * @reserved: Zero.
 */
struct peerprobe_verdict {
	enum peerprobe_outcome outcome;
	enum peerprobe_evidence evidence;
	uint64_t true_offset;
	const char *kind;
	const char *remedy;
	const void *peer_got;
	const void *peer_got_base;
	const char *engine;
	const char *placement;
	char reason[256];
	uint64_t reserved[8];
};

/**
 * define PEERPROBE_VERIFY_MAY_TAG - the memory may be written
 *
 * If the content cannot decide, the library may write a tag over up to 64 bytes at
 * the pointer, and then restore them. Nothing else may be using those bytes.
 */
#define PEERPROBE_VERIFY_MAY_TAG (1U << 0)

/**
 * peerprobe_verify() - find out by content whether a claim is true
 * @peer: The peer that reads the dma-buf. NULL borrows the one that
 *	peerprobe_peer_open() would choose, for this call.
 * @claim: The claim. Work that writes its memory should have finished.
 * @flags: PEERPROBE_VERIFY_* bits. With none, memory is only read.
 * @verdict: Receives the judgement. A wrong claim is a verdict, not an error.
 *
 * The buffer is never migrated. If the peer cannot map it where it lies, the
 * verdict is undecided.
 *
 * Return: 0; -EINVAL; -EBADF for a negative fd; an error of peerprobe_query()
 * or peerprobe_peer_open(); or -EIO if the bytes under a tag could not be restored.
 */
int peerprobe_verify(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		     unsigned int flags, struct peerprobe_verdict *verdict);

/**
 * enum peerprobe_relation - how two claims' bytes relate
 * @PEERPROBE_DISJOINT: They share none.
 * @PEERPROBE_OVERLAPPING: They share some.
 * @PEERPROBE_SAME: They are the same.
 */
enum peerprobe_relation {
	PEERPROBE_DISJOINT,
	PEERPROBE_OVERLAPPING,
	PEERPROBE_SAME,
};

/**
 * peerprobe_compare() - would a NIC reach the same memory through two claims?
 * @a: Only its fd, offset and length are used.
 * @b: The other claim. Its fd may differ and still be the same dma-buf.
 * @relation: Receives the answer.
 *
 * Needs neither the module, nor root, nor Level Zero.
 *
 * Return: 0, or -EBADF or -EMEDIUMTYPE if an fd is not a dma-buf.
 */
int peerprobe_compare(const struct peerprobe_claim *a, const struct peerprobe_claim *b,
		      enum peerprobe_relation *relation);

/**
 * struct peerprobe_span - the flat range that a view touches
 * @pointer: Its lowest byte.
 * @length: The bytes from there up to and including its highest byte; 0 if the view is empty.
 */
struct peerprobe_span {
	const void *pointer;
	uint64_t length;
};

/**
 * peerprobe_span_of_view() - the range to register for a strided view
 * @data: The item whose indices are all 0. It is not read.
 * @dimensions: 0 for a scalar.
 * @shape: How many items along each dimension.
 * @strides: In bytes; may be negative or 0. NULL means compact, in row-major order.
 * @item_size: In bytes.
 * @span: Receives the range.
 *
 * Return: 0; -EINVAL; or -EOVERFLOW if the view leaves the address space.
 */
int peerprobe_span_of_view(const void *data, size_t dimensions, const int64_t *shape,
			   const int64_t *strides, size_t item_size, struct peerprobe_span *span);

/**
 * peerprobe_span_of_dltensor() - the range to register for a DLPack tensor
 * @tensor: Points to a DLTensor on a kDLOneAPI device. Items narrower than a
 *	byte are taken to be packed.
 * @span: Receives the range.
 *
 * Return: as peerprobe_span_of_view().
 */
int peerprobe_span_of_dltensor(const void *tensor, struct peerprobe_span *span);

/**
 * struct peerprobe_event - an allocation was made, or is about to be freed
 * @freed: 0 if it was made, 1 if it is about to be freed. The other fields are the
 *	same in both events.
 * @type: Host, device or shared.
 * @context: Its ze_context_handle_t.
 * @pointer: Its start.
 * @size: The size that the program asked for.
 */
struct peerprobe_event {
	int freed;
	enum peerprobe_memory type;
	struct _ze_context_handle_t *context;
	void *pointer;
	uint64_t size;
};

struct peerprobe_watch;

/**
 * peerprobe_watch_start() - be told of this process's Level Zero allocations
 * @callback: Runs in the thread that allocates or frees, so it may run in several
 *	threads at once. Allocations that it makes itself are not reported.
 * @data: Is passed to @callback.
 * @watch: Receives the watch, for peerprobe_watch_stop().
 *
 * Each allocation made from now on, by any library in the process, gives one
 * event, and one more when it is freed or its context destroyed. This
 * initialises Level Zero. A loader without zelEnableTracingLayer() needs
 * ZE_ENABLE_TRACING_LAYER=1 in the environment.
 *
 * Return: 0; -ENODEV without Level Zero; -EOPNOTSUPP without its tracing layer.
 */
int peerprobe_watch_start(void (*callback)(const struct peerprobe_event *event, void *data),
			  void *data, struct peerprobe_watch **watch);

/**
 * peerprobe_watch_stop() - end a watch, waiting for callbacks that are running
 * @watch: The watch. Do not call this from its callback.
 */
void peerprobe_watch_stop(struct peerprobe_watch *watch);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
