// SPDX-License-Identifier: MIT
/*
 * Ask UCX for the dma-buf fd and offset that it would hand to a NIC, and let
 * peerprobe judge the answer. Exits with 1 if any is wrong.
 *
 *   cc ucx_offsets.c -lpeerprobe -luct -lucs
 *   sudo ./a.out [--export]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <peerprobe.h>
#include <uct/api/uct.h>

#define SIZE 4096
#define ALLOCATIONS 3

static const char *const type_names[] = { "unknown", "host", "device", "shared" };
static const char *const outcome_names[] = { "undecided", "ok", "FAIL" };

static struct peerprobe_gpu *gpu;
static struct peerprobe_peer *peer;
static uct_md_h domain;

static void must(int err)
{
	if (err) {
		fprintf(stderr, "%s\n", peerprobe_error());
		exit(2);
	}
}

static void open_ucx(void)
{
	uct_component_h *components;
	uct_md_config_t *config;
	unsigned int count = 0;

	uct_query_components(&components, &count);
	for (unsigned int i = 0; i < count && !domain; i++) {
		uct_component_attr_t about = { .field_mask = UCT_COMPONENT_ATTR_FIELD_NAME };

		if (uct_component_query(components[i], &about) || strcmp(about.name, "ze_cpy") ||
		    uct_md_config_read(components[i], NULL, NULL, &config))
			continue;
		uct_md_open(components[i], about.name, config, &domain);
		uct_config_release(config);
	}
	if (!domain) {
		fputs("this UCX has no Level Zero support; use one built --with-ze\n", stderr);
		exit(2);
	}
	uct_release_component_list(components);
}

/* Finish the line about this pointer, and return whether UCX is wrong about it. */
static int judge(const char *pointer, size_t length)
{
	uct_md_mem_attr_t answer = {
		.field_mask = UCT_MD_MEM_ATTR_FIELD_DMABUF_FD | UCT_MD_MEM_ATTR_FIELD_DMABUF_OFFSET,
	};
	struct peerprobe_claim claim = { peerprobe_gpu_context(gpu), pointer, length };
	struct peerprobe_verdict verdict;

	if (uct_md_mem_query(domain, pointer, length, &answer) || answer.dmabuf_fd < 0) {
		puts("UCX gives no dma-buf");
		return 0;
	}
	claim.fd = answer.dmabuf_fd;
	claim.offset = answer.dmabuf_offset;
	must(peerprobe_verify(peer, &claim, PEERPROBE_VERIFY_MAY_TAG, &verdict));
	close(claim.fd);

	printf("UCX 0x%-5" PRIx64 " true 0x%-5" PRIx64 " %s", claim.offset, verdict.true_offset,
	       outcome_names[verdict.outcome]);
	if (verdict.outcome != PEERPROBE_RIGHT)
		printf(" %s", verdict.kind ?: verdict.reason);
	if (verdict.peer_got)
		printf(": the peer read %p", verdict.peer_got);
	putchar('\n');
	return verdict.outcome == PEERPROBE_WRONG;
}

static int try_type(enum peerprobe_memory type, unsigned int flags)
{
	char *memory[ALLOCATIONS];
	int wrong = 0;

	for (int i = 0; i < ALLOCATIONS; i++) {
		must(peerprobe_alloc(gpu, type, flags, SIZE, (void **)&memory[i]));
		must(peerprobe_fill(gpu, memory[i], 'A' + i, SIZE));
	}
	for (int i = 0; i < ALLOCATIONS; i++) {
		for (size_t displacement = 0; displacement <= 128; displacement += 128) {
			printf("%-6s %d %18p +%-3zu  ", type_names[type], i + 1, memory[i],
			       displacement);
			wrong += judge(memory[i] + displacement, SIZE - displacement);
		}
	}
	for (int i = 0; i < ALLOCATIONS; i++)
		peerprobe_free(gpu, memory[i]);
	return wrong;
}

int main(int argc, char **argv)
{
	unsigned int flags = argc > 1 ? PEERPROBE_ALLOC_EXPORT : 0;
	int wrong;

	if (argc > 2 || (argc == 2 && strcmp(argv[1], "--export"))) {
		fprintf(stderr, "Usage: %s [--export]\n", argv[0]);
		return 2;
	}
	must(peerprobe_gpu_open(NULL, &gpu));
	must(peerprobe_peer_open(NULL, peerprobe_gpu_address(gpu), &peer));
	open_ucx();

	wrong = try_type(PEERPROBE_MEMORY_DEVICE, flags);
	wrong += try_type(PEERPROBE_MEMORY_HOST, flags);
	wrong += try_type(PEERPROBE_MEMORY_SHARED, 0);
	printf("%d of UCX's answers would send a NIC to the wrong bytes\n", wrong);

	uct_md_close(domain);
	peerprobe_peer_close(peer);
	peerprobe_gpu_close(gpu);
	return wrong ? 1 : 0;
}
