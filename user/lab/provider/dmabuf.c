// SPDX-License-Identifier: MIT
/*
 * The user-space half of the lab's NIC: the one operation that rxe's provider lacks. With --nic,
 * every program of the guest preloads this, so it links only libc and does nothing until a
 * protection domain is made. It rests on private parts of libibverbs, which simnic_test guards.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include <infiniband/verbs.h>

/* More words than a context's private part has, and more bytes than an MR's. */
#define PRIVATE_WORDS 256
#define PRIVATE_MR_BYTES 256
/* The probe's answer when libibverbs has called the marked word. */
#define MARKED EXDEV

typedef struct ibv_mr *(*reg_dmabuf_t)(struct ibv_pd *pd, uint64_t offset, size_t length,
				       uint64_t iova, int fd, int access);
typedef int (*command_t)(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd,
			 int access, struct ibv_mr *mr, void *driver_attributes);

int ibv_cmd_alloc_pd(struct ibv_context *context, struct ibv_pd *pd, void *command,
		     size_t command_size, void *response, size_t response_size);

/*
 * By its handle, since the program may have opened it privately. A tracer may stand in front of
 * it, and of dlsym() too.
 */
static void *from_libibverbs(const char *name)
{
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), *function;
	typeof(dlsym) *find = dlsym(RTLD_NEXT, "dlsym");

	if (!library)
		return NULL;
	function = find(library, name);
	dlclose(library);
	return function;
}

static struct ibv_mr *reg_dmabuf(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access)
{
	command_t command = from_libibverbs("ibv_cmd_reg_dmabuf_mr");
	struct ibv_mr *mr;
	int err;

	/* rxe's own deregistration frees it. */
	mr = calloc(1, sizeof(*mr) + PRIVATE_MR_BYTES);
	if (!mr)
		return NULL;

	err = command ? command(pd, offset, length, iova, fd, access, mr, NULL) : EOPNOTSUPP;
	if (!err)
		return mr;
	free(mr);
	errno = err;
	return NULL;
}

static struct ibv_mr *unmarked(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
			       int fd, int access)
{
	errno = 0;
	return NULL;
}

static struct ibv_mr *marked(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
			     int fd, int access)
{
	errno = MARKED;
	return NULL;
}

/* The table's layout changes between releases, so see which word of a fake one is called. */
static int find_slot(void)
{
	reg_dmabuf_t real = from_libibverbs("ibv_reg_dmabuf_mr"), table[PRIVATE_WORDS];
	struct verbs_context fake = { .priv = (void *)table };
	struct ibv_pd pd = { .context = &fake.context };

	for (int slot = 0; slot < PRIVATE_WORDS; slot++)
		table[slot] = unmarked;
	for (int slot = 0; real && slot < PRIVATE_WORDS; slot++) {
		table[slot] = marked;
		real(&pd, 0, 0, 0, -1, 0);
		if (errno == MARKED)
			return slot;
	}
	return -1;
}

/* The provider calls this before any MR can exist. */
__attribute__((visibility("default"))) int ibv_cmd_alloc_pd(struct ibv_context *context,
							    struct ibv_pd *pd, void *command,
							    size_t command_size, void *response,
							    size_t response_size)
{
	typeof(ibv_cmd_alloc_pd) *real = from_libibverbs("ibv_cmd_alloc_pd");
	struct verbs_context *extended = verbs_get_ctx(context);
	int saved_errno = errno, slot = find_slot();

	if (extended && slot >= 0)
		((reg_dmabuf_t *)extended->priv)[slot] = reg_dmabuf;
	errno = saved_errno;
	return real ? real(context, pd, command, command_size, response, response_size) : ELIBBAD;
}
