// SPDX-License-Identifier: MIT
/* Stand in for the registrations that give an ibv_mr: judge each, then pass it on unchanged. */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE, since it takes a function's name. */
#include <infiniband/verbs.h>

#include "interpose.h"
#include "posts.h"
#include "registration.h"
#include "site.h"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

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
#define HAS_HINTS (1 << 4)
#define HAS_BUFFER (1 << 5) /* from ibv_alloc_buf(), which holds the address */
#define KNOWN_MASK (HAS_IOVA | HAS_ADDRESS | HAS_FD | HAS_FD_OFFSET | HAS_HINTS | HAS_BUFFER)

struct ibv_mr_init_attr;

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attributes);
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int mlx5_access);

static struct attempt of_dmabuf(int fd, uint64_t offset, size_t length, uint64_t iova)
{
	return (struct attempt){ .nic_attaches = true,
				 .has_iova = true,
				 .fd = fd,
				 .offset = offset,
				 .length = length,
				 .iova = iova };
}

static struct attempt of_address(const void *address, size_t length, uint64_t iova)
{
	return (struct attempt){ .by_address = true,
				 .has_iova = true,
				 .address = address,
				 .fd = -1,
				 .length = length,
				 .iova = iova };
}

static bool says_no_support(int error)
{
	return error == EOPNOTSUPP || error == EPROTONOSUPPORT;
}

static void note_no_support(const char *nic)
{
	uint8_t place = pp_trace_add_nic(trace_log, nic);

	if (place)
		trace_log->nics[place - 1].lacks_dmabufs = true;
}

/* An exporter's refusal has the same errno as a NIC's. To fd -1, a NIC that is able says EBADF. */
static bool lacks_dmabufs(const struct attempt *attempt, struct ibv_pd *pd, int error)
{
	typeof(ibv_reg_dmabuf_mr) *ask = ORIGINAL(ibv_reg_dmabuf_mr);

	if (attempt->by_address || !attempt->nic_attaches || !says_no_support(error))
		return false;
	if (attempt->fd >= 0 && ask && (ask(pd, 0, PP_PAGE, 0, -1, 0) || !says_no_support(errno)))
		return false;
	note_no_support(attempt->nic);
	return true;
}

static void begin(struct attempt *attempt, const char *call, const struct ibv_pd *pd, int access)
{
	attempt->call = call;
	attempt->nic = pd->context->device->name;
	attempt->on_demand = attempt->by_address && access & IBV_ACCESS_ON_DEMAND;
	registration_begin(attempt);
}

/* With IBV_ACCESS_ZERO_BASED, NICs differ in where a key's addresses start. */
static struct ibv_mr *end(struct attempt *attempt, struct ibv_pd *pd, int access, struct ibv_mr *mr)
{
	uint64_t keys[2] = {};
	bool lacks = false;
	int error = errno;

	if (!mr) {
		if (trace_log && (attempt->watched || !inside_tracer))
			UNNOTICED(lacks = lacks_dmabufs(attempt, pd, error));
		registration_refused(attempt, error, lacks);
		return NULL;
	}
	if (attempt->watched && !(access & IBV_ACCESS_ZERO_BASED))
		posts_watch(pd->context, attempt->region.nic, mr, keys);
	registration_accepted(attempt, mr, keys);
	return mr;
}

static struct ibv_mr *missing(void)
{
	errno = EOPNOTSUPP;
	return NULL;
}

#define REGISTER(attempt, access, function, pd, ...)                                            \
	(ORIGINAL(function) ? (begin(attempt, #function, pd, access),                           \
			       end(attempt, pd, access, ORIGINAL(function)(pd, __VA_ARGS__))) : \
			      missing())

INTERPOSED struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
					    uint64_t iova, int fd, int access)
{
	struct attempt attempt = of_dmabuf(fd, offset, length, iova);

	return REGISTER(&attempt, access, ibv_reg_dmabuf_mr, pd, offset, length, iova, fd, access);
}

INTERPOSED struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
					       uint64_t iova, int fd, int access, int mlx5_access)
{
	struct attempt attempt = of_dmabuf(fd, offset, length, iova);

	/* With Data Direct, it is another PCI function than the NIC's that attaches. */
	attempt.nic_attaches = !mlx5_access;
	return REGISTER(&attempt, access, mlx5dv_reg_dmabuf_mr, pd, offset, length, iova, fd,
			access, mlx5_access);
}

INTERPOSED struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attributes)
{
	const struct init_attributes *given = (const void *)attributes;
	uint64_t mask = given->mask;
	void *address = mask & HAS_ADDRESS ? given->address : NULL;
	uint64_t iova = mask & HAS_IOVA ? given->iova : (uintptr_t)address;
	struct attempt attempt = mask & HAS_FD ?
					 of_dmabuf(given->fd,
						   mask & HAS_FD_OFFSET ? given->fd_offset : 0,
						   given->length, iova) :
					 of_address(address, given->length, iova);
	/* Nor can the key's addresses be told from attributes that we do not know. */
	int access = given->access | (mask & ~KNOWN_MASK ? IBV_ACCESS_ZERO_BASED : 0);

	return REGISTER(&attempt, access, ibv_reg_mr_ex, pd, attributes);
}

INTERPOSED struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	struct attempt attempt = of_address(address, length, (uintptr_t)address);

	return REGISTER(&attempt, access, ibv_reg_mr, pd, address, length, access);
}

INTERPOSED struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *address, size_t length,
					  uint64_t iova, int access)
{
	struct attempt attempt = of_address(address, length, iova);

	return REGISTER(&attempt, access, ibv_reg_mr_iova, pd, address, length, iova, access);
}

/* What the ibv_reg_mr() macro calls when its flags are not constant. */
INTERPOSED struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length,
					   uint64_t iova, unsigned int access)
{
	struct attempt attempt = of_address(address, length, iova);

	return REGISTER(&attempt, (int)access, ibv_reg_mr_iova2, pd, address, length, iova, access);
}

/* Its keys may change, and what they cover. So they are no longer judged. */
INTERPOSED int ibv_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *address,
			    size_t length, int access)
{
	registration_end(mr);
	return ORIGINAL(ibv_rereg_mr)(mr, flags, pd, address, length, access);
}

INTERPOSED int ibv_dereg_mr(struct ibv_mr *mr)
{
	registration_end(mr);
	return ORIGINAL(ibv_dereg_mr)(mr);
}
