// SPDX-License-Identifier: MIT
/* Stand in for libibverbs' registrations: judge each, then pass it on unchanged. */
#include <infiniband/verbs.h>

#include "interpose.h"
#include "record.h"
#include "registration.h"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

#define VERBS "libibverbs.so.1"
#define MLX5 "libmlx5.so.1"

/* The start of struct ibv_mr_init_attr, which is newer than the oldest headers we build with. */
struct init_attributes {
	size_t length;
	int access;
	uint64_t mask;
	uint64_t iova;
	void *address;
	int fd;
	uint64_t fd_offset;
};

#define HAS_IOVA (1 << 0)
#define HAS_ADDRESS (1 << 1)
#define HAS_FD (1 << 2)
#define HAS_FD_OFFSET (1 << 3)

struct ibv_mr_init_attr;

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attributes);
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int mlx5_access);

struct call {
	const char *name;
	const void *caller;
	const char *library;

	void *original;
	int saved_errno;
	bool outermost; /* libibverbs' entry points call each other */
	uint64_t address;
	uint64_t inode;
};

#define CALL(library) ((struct call){ __func__, CALLER, library })

static void enter(struct call *call)
{
	call->saved_errno = errno;
	call->original = find_original(call->library, call->name);
	call->outermost = trace_log && !inside_tracer;
	if (call->outermost)
		inside_tracer = true;
}

/* This and the next two return whether there is a function to pass the call on to. */
static bool ready(const struct call *call)
{
	errno = call->original ? call->saved_errno : EOPNOTSUPP;
	return call->original;
}

static bool enter_dmabuf(struct call *call, const struct ibv_pd *pd, int fd, uint64_t offset,
			 size_t length, uint64_t iova)
{
	enter(call);
	call->address = iova;
	if (call->outermost)
		call->inode = registration_judge(call->name, call->caller,
						 pd ? pd->context->device->name : "", fd, offset,
						 length, iova);
	return ready(call);
}

static bool enter_plain(struct call *call, const void *address)
{
	enter(call);
	call->address = (uintptr_t)address;
	if (call->outermost)
		registration_judge_plain(call->name, call->caller, address);
	return ready(call);
}

static struct ibv_mr *leave(const struct call *call, struct ibv_mr *region)
{
	int saved_errno = errno;

	if (call->outermost) {
		if (region)
			registration_add(region, call->address, call->inode);
		inside_tracer = false;
	}
	errno = saved_errno;
	return region;
}

/* checkpatch: COMPLEX_MACRO, since this is a call. */
#define FORWARD(call, function, ...) ((typeof(function) *)(call).original)(__VA_ARGS__)

INTERPOSED struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
					    uint64_t iova, int fd, int access)
{
	struct call call = CALL(VERBS);
	bool found = enter_dmabuf(&call, pd, fd, offset, length, iova);

	return leave(&call, found ? FORWARD(call, ibv_reg_dmabuf_mr, pd, offset, length, iova, fd,
					    access) :
				    NULL);
}

INTERPOSED struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
					       uint64_t iova, int fd, int access, int mlx5_access)
{
	struct call call = CALL(MLX5);
	/* With Data Direct, it is another PCI function than the NIC's that attaches. */
	bool found = enter_dmabuf(&call, mlx5_access ? NULL : pd, fd, offset, length, iova);

	return leave(&call, found ? FORWARD(call, mlx5dv_reg_dmabuf_mr, pd, offset, length, iova,
					    fd, access, mlx5_access) :
				    NULL);
}

INTERPOSED struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attributes)
{
	const struct init_attributes *given = (const void *)attributes;
	struct call call = CALL(VERBS);
	uint64_t mask = given->mask;
	bool found;

	if (mask & HAS_FD)
		found = enter_dmabuf(&call, pd, given->fd,
				     mask & HAS_FD_OFFSET ? given->fd_offset : 0, given->length,
				     mask & HAS_IOVA ? given->iova : 0);
	else
		found = enter_plain(&call, mask & HAS_ADDRESS ? given->address : NULL);
	return leave(&call, found ? FORWARD(call, ibv_reg_mr_ex, pd, attributes) : NULL);
}

INTERPOSED struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	struct call call = CALL(VERBS);
	bool found = enter_plain(&call, address);

	return leave(&call, found ? FORWARD(call, ibv_reg_mr, pd, address, length, access) : NULL);
}

INTERPOSED struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *address, size_t length,
					  uint64_t iova, int access)
{
	struct call call = CALL(VERBS);
	bool found = enter_plain(&call, address);

	return leave(&call,
		     found ? FORWARD(call, ibv_reg_mr_iova, pd, address, length, iova, access) :
			     NULL);
}

/* What the ibv_reg_mr() macro calls when its flags are not constant. */
INTERPOSED struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length,
					   uint64_t iova, unsigned int access)
{
	struct call call = CALL(VERBS);
	bool found = enter_plain(&call, address);

	return leave(&call,
		     found ? FORWARD(call, ibv_reg_mr_iova2, pd, address, length, iova, access) :
			     NULL);
}

INTERPOSED int ibv_dereg_mr(struct ibv_mr *region)
{
	struct call call = CALL(VERBS);
	int result = EOPNOTSUPP;

	enter(&call);
	if (call.outermost)
		registration_remove(region);
	if (ready(&call))
		result = FORWARD(call, ibv_dereg_mr, region);
	leave(&call, NULL);
	return result;
}
