// SPDX-License-Identifier: GPL-2.0
/*
 * Built against a past release's headers, this moves bytes through today's library, and then
 * through every request of today's module. Each struct that either fills in ends where memory
 * does, so touching more of it than that release had is a crash or EFAULT.
 */
/* checkpatch: MACRO_ARG_PRECEDENCE, since a declared name takes no parentheses. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <peerprobe.h>

#define SIZE 4096UL
#define MUST(condition) must(condition, #condition)
#define LAST_IN_MEMORY(type, name) struct type *name = last_in_memory(sizeof(struct type))

static void must(int condition, const char *text)
{
	if (!condition) {
		fprintf(stderr, "not true: %s; errno: %s; library: %s\n", text, strerror(errno),
			peerprobe_error());
		exit(1);
	}
}

static void *last_in_memory(size_t size)
{
	char *pages = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(!mprotect(pages, SIZE, PROT_READ | PROT_WRITE));
	return pages + SIZE - size;
}

/* The first field of every request is its size. */
static int request(int session, unsigned long number, void *fields, __u32 size)
{
	memcpy(fields, &size, sizeof(size));
	return ioctl(session, number, fields);
}

#define REQUEST(number, fields) request(session, PEERPROBE_##number, fields, sizeof(*(fields)))

static void use_library(struct peerprobe_claim *claim, const char *gpu, const char *expected)
{
	LAST_IN_MEMORY(peerprobe_verdict, verdict);
	struct peerprobe_import *import;
	struct peerprobe_peer *peer;
	char got[SIZE];

	MUST(!peerprobe_peer_open(NULL, gpu, &peer));
	MUST(!peerprobe_import(peer, claim->fd, gpu, PEERPROBE_ATTACH_DYNAMIC, 0, &import));
	MUST(!peerprobe_read(import, claim->offset, got, SIZE) && !memcmp(got, expected, SIZE));
	peerprobe_release(import);

	MUST(!peerprobe_verify(peer, claim, 0, verdict) && verdict->outcome == PEERPROBE_RIGHT);
	claim->offset = 0;
	MUST(!peerprobe_verify(peer, claim, 0, verdict) && verdict->outcome == PEERPROBE_WRONG);
	MUST(!strcmp(verdict->kind, "pool-offset-missing") && !strcmp(verdict->engine, "dma"));
	peerprobe_peer_close(peer);
}

/* Returns the staging area. */
static char *set_up(int session, const char *gpu)
{
	LAST_IN_MEMORY(peerprobe_ioc_distance, distance);
	LAST_IN_MEMORY(peerprobe_ioc_staging, staging);
	LAST_IN_MEMORY(peerprobe_ioc_info, info);
	LAST_IN_MEMORY(peerprobe_ioc_peer, peer);
	char *bytes;

	MUST(!REQUEST(GET_INFO, info) && info->out_abi_version == PEERPROBE_ABI_VERSION);
	MUST(!peerprobe_peer_list(0, peer->name));
	MUST(!REQUEST(SET_PEER, peer) && peer->out_alignment > 0);
	snprintf(distance->gpu, sizeof(distance->gpu), "%s", gpu);
	MUST(!REQUEST(GET_DISTANCE, distance) && distance->out_distance > 0);

	staging->length = SIZE;
	bytes = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		     REQUEST(CREATE_STAGING, staging), 0);
	MUST(bytes != MAP_FAILED);
	return bytes;
}

static void list_mapping(int session, __u32 id)
{
	LAST_IN_MEMORY(peerprobe_segment, segment);
	LAST_IN_MEMORY(peerprobe_ioc_list, list);
	LAST_IN_MEMORY(peerprobe_ioc_map, map);
	LAST_IN_MEMORY(peerprobe_run, run);

	map->id = id;
	MUST(!REQUEST(MAP, map) && map->out_runs > 0);
	list->id = id;
	list->generation = map->out_generation;
	list->capacity = 1;
	list->entries = (uintptr_t)segment;
	MUST(!REQUEST(LIST_SEGMENTS, list) && list->out_count == 1);
	list->entries = (uintptr_t)run;
	MUST(!REQUEST(LIST_RUNS, list) && run->place == PEERPROBE_PLACE_VRAM);
	MUST(run->dma_address == segment->dma_address);
}

/* Reads @bytes through the module, changes the first, and writes them back. */
static void use_module(const struct peerprobe_location *location, char *bytes)
{
	LAST_IN_MEMORY(peerprobe_ioc_transfer, transfer);
	LAST_IN_MEMORY(peerprobe_ioc_release, release);
	LAST_IN_MEMORY(peerprobe_ioc_import, import);
	LAST_IN_MEMORY(peerprobe_range, range);
	int session = open("/dev/peerprobe", O_RDWR);
	char *staging = set_up(session, location->gpu);

	import->fd = location->fd;
	memcpy(import->gpu, location->gpu, sizeof(import->gpu));
	MUST(!REQUEST(IMPORT, import) && import->out_size == location->dmabuf_size);
	list_mapping(session, import->out_id);

	*range = (struct peerprobe_range){ .offset = location->offset, .length = SIZE };
	transfer->id = import->out_id;
	transfer->count = 1;
	transfer->ranges = (uintptr_t)range;
	MUST(!REQUEST(READ, transfer) && !memcmp(staging, bytes, SIZE));
	staging[0] = ++bytes[0];
	transfer->generation = transfer->out_generation;
	MUST(!REQUEST(WRITE, transfer));

	release->id = import->out_id;
	release->flags = PEERPROBE_RELEASE_AUDIT;
	MUST(!REQUEST(RELEASE, release) && release->out_audited_pages > 0);
}

int main(void)
{
	LAST_IN_MEMORY(peerprobe_location, location);
	LAST_IN_MEMORY(peerprobe_claim, claim);
	char bytes[SIZE], got[SIZE];
	struct peerprobe_gpu *gpu;
	unsigned int seed = 1;
	void *first, *second;

	for (size_t i = 0; i < SIZE; i++)
		bytes[i] = (char)rand_r(&seed);
	MUST(!peerprobe_gpu_open(NULL, &gpu));
	MUST(!peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, &first));
	MUST(!peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, &second));
	MUST(!peerprobe_copy(gpu, second, bytes, SIZE));
	MUST(!peerprobe_query(peerprobe_gpu_context(gpu), second, location));

	claim->context = peerprobe_gpu_context(gpu);
	claim->pointer = second;
	claim->length = SIZE;
	claim->fd = location->fd;
	claim->offset = location->offset;
	use_library(claim, location->gpu, bytes);

	use_module(location, bytes);
	MUST(!peerprobe_copy(gpu, got, second, SIZE) && !memcmp(got, bytes, SIZE));
	return 0;
}
