// SPDX-License-Identifier: MIT
/* Stands in for the rest of this folder in a build without Level Zero. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"
#include "judge/packages.h"
#include "judge/unopened.h"
#include "offset.h"
#include "query.h"

/* The errno of a machine without the loader, so callers go on to the other exporters. */
int pp_ze_load(void)
{
	return pp_fail(-ENODEV,
		       "peerprobe was built without Level Zero; install %s and build it again",
		       pp_package_name(pp_distribution(""), PP_PACKAGE_HEADERS));
}

void pp_ze_read_stack(struct pp_gpu_stack *stack, const char *runtime_version)
{
	pp_gpu_stack_read(stack);
	pp_ze_load();
	stack->built_without_level_zero = true;
	snprintf(stack->loader_failure, sizeof(stack->loader_failure), "%s", peerprobe_error());
}

int pp_gpus_all_opened(void)
{
	struct pp_gpu_stack stack;
	struct pp_gpu_facts *gpus;
	int err, count = pp_gpu_facts_list("", &gpus);

	if (count < 0)
		return -ENODEV;
	pp_ze_read_stack(&stack, NULL);
	err = pp_need_all_opened(gpus, count, &stack);
	free(gpus);
	return err;
}

int pp_ze_find_device(const char *name, struct pp_ze_device *device)
{
	return pp_ze_load();
}

int peerprobe_gpu_list(size_t index, char name[PEERPROBE_NAME_SIZE])
{
	return pp_ze_load();
}

int peerprobe_gpu_open(const char *name, struct peerprobe_gpu **gpu)
{
	return pp_ze_load();
}

int peerprobe_alloc(struct peerprobe_gpu *gpu, enum peerprobe_memory type, unsigned int flags,
		    size_t size, void **pointer)
{
	return pp_ze_load();
}

int peerprobe_alloc_from_fd(struct peerprobe_gpu *gpu, enum peerprobe_memory type, int fd,
			    void **pointer)
{
	return pp_ze_load();
}

int peerprobe_copy(struct peerprobe_gpu *gpu, void *destination, const void *source, size_t length)
{
	return pp_ze_load();
}

int pp_gpu_copy_all(struct peerprobe_gpu *gpu, const struct pp_copy *copies, size_t count)
{
	return pp_ze_load();
}

int pp_gpu_make_resident(struct peerprobe_gpu *gpu, void *pointer, size_t size)
{
	return pp_ze_load();
}

int peerprobe_fill(struct peerprobe_gpu *gpu, void *destination, uint8_t value, size_t length)
{
	return pp_ze_load();
}

int peerprobe_query(ze_context_handle_t context, const void *pointer,
		    struct peerprobe_location *location)
{
	return pp_ze_load();
}

int pp_ze_export_only(ze_context_handle_t context, const void *pointer, int *fd)
{
	return pp_ze_load();
}

int peerprobe_query_parts(ze_context_handle_t context, const void *pointer, uint64_t length,
			  struct peerprobe_location *parts, size_t *count)
{
	return pp_ze_load();
}

int peerprobe_note_mapping(ze_context_handle_t context, const void *pointer, uint64_t offset)
{
	return pp_ze_load();
}

int peerprobe_ipc_get(ze_context_handle_t context, const void *pointer,
		      struct peerprobe_ipc_handle *handle)
{
	return pp_ze_load();
}

int peerprobe_ipc_put(ze_context_handle_t context, const struct peerprobe_ipc_handle *handle)
{
	return pp_ze_load();
}

int peerprobe_ipc_open(ze_context_handle_t context, ze_device_handle_t device,
		       const struct peerprobe_ipc_handle *handle, int fd, void **pointer)
{
	return pp_ze_load();
}

int peerprobe_ipc_close(ze_context_handle_t context, void *pointer)
{
	return pp_ze_load();
}

int peerprobe_watch_start(void (*callback)(const struct peerprobe_event *event, void *data),
			  void *data, struct peerprobe_watch **watch)
{
	return pp_ze_load();
}

/* The rest are of use only after one of the above has succeeded. */
void peerprobe_gpu_close(struct peerprobe_gpu *gpu)
{
}

void peerprobe_free(struct peerprobe_gpu *gpu, void *pointer)
{
}

void peerprobe_watch_stop(struct peerprobe_watch *watch)
{
}

ze_context_handle_t peerprobe_gpu_context(const struct peerprobe_gpu *gpu)
{
	return NULL;
}

ze_device_handle_t peerprobe_gpu_device(const struct peerprobe_gpu *gpu)
{
	return NULL;
}

const char *peerprobe_gpu_address(const struct peerprobe_gpu *gpu)
{
	return NULL;
}

const struct pp_gpu_info *pp_gpu_info(const struct peerprobe_gpu *gpu)
{
	return NULL;
}

struct pp_gpu_link pp_gpu_link_to(const struct peerprobe_gpu *gpu,
				  const struct peerprobe_gpu *owner)
{
	return (struct pp_gpu_link){};
}

struct pp_text pp_ze_loader_version(void)
{
	return (struct pp_text){};
}

bool pp_ze_is_mapping(ze_context_handle_t context, const void *base, size_t length)
{
	return false;
}
