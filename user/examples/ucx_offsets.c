// SPDX-License-Identifier: MIT
/*
 * Ask UCX for the dma-buf fd and offset that it would hand to a NIC, and let
 * peerprobe judge the answer. Exits with 1 if any is wrong. With an RDMA NIC or
 * a second GPU, this needs neither root nor the module.
 *
 *   cc ucx_offsets.c -lpeerprobe -luct -lucs
 *   ./a.out [--export]
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <peerprobe.h>
#include <uct/api/uct.h>

#define SIZE 4096
#define ALLOCATIONS 3
#define SHOWN 16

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

/* Returns false if UCX gives no dma-buf. Otherwise the caller closes the claim's fd. */
static bool ask_ucx(struct peerprobe_claim *claim, struct peerprobe_verdict *verdict)
{
	uct_md_mem_attr_t answer = {
		.field_mask = UCT_MD_MEM_ATTR_FIELD_DMABUF_FD | UCT_MD_MEM_ATTR_FIELD_DMABUF_OFFSET,
	};

	if (uct_md_mem_query(domain, claim->pointer, claim->length, &answer) ||
	    answer.dmabuf_fd < 0) {
		puts("UCX gives no dma-buf");
		return false;
	}
	claim->fd = answer.dmabuf_fd;
	claim->offset = answer.dmabuf_offset;
	must(peerprobe_verify(peer, claim, PEERPROBE_VERIFY_MAY_TAG, verdict));
	return true;
}

/* Finish the line about this pointer, and return whether UCX is wrong about it. */
static int judge(const char *pointer, size_t length)
{
	struct peerprobe_claim claim = { peerprobe_gpu_context(gpu), pointer, length };
	struct peerprobe_verdict verdict;

	if (!ask_ucx(&claim, &verdict))
		return 0;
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

/* The first holds the letter A, the second B, and so on. */
static void allocate(enum peerprobe_memory type, unsigned int flags, char *memory[ALLOCATIONS])
{
	for (int i = 0; i < ALLOCATIONS; i++) {
		must(peerprobe_alloc(gpu, type, flags, SIZE, (void **)&memory[i]));
		must(peerprobe_fill(gpu, memory[i], 'A' + i, SIZE));
	}
}

static void free_all(char *memory[ALLOCATIONS])
{
	for (int i = 0; i < ALLOCATIONS; i++)
		peerprobe_free(gpu, memory[i]);
}

static int try_type(enum peerprobe_memory type, unsigned int flags)
{
	char *memory[ALLOCATIONS];
	int wrong = 0;

	allocate(type, flags, memory);
	for (int i = 0; i < ALLOCATIONS; i++) {
		for (size_t displacement = 0; displacement <= 128; displacement += 128) {
			printf("%-6s %d %18p +%-3zu  ", type_names[type], i + 1, memory[i],
			       displacement);
			wrong += judge(memory[i] + displacement, SIZE - displacement);
		}
	}
	free_all(memory);
	return wrong;
}

static const char *whose(const char bytes[SHOWN])
{
	if (memcmp(bytes, bytes + 1, SHOWN - 1) || *bytes < 'A' || *bytes >= 'A' + ALLOCATIONS)
		return "the wrong bytes";
	return *bytes == 'B' ? "the right bytes" : "a neighbour's bytes";
}

/* Register as UCX would, with the pointer as the iova, and print what the peer then reads. */
static void read_at(const struct peerprobe_claim *claim, const char *title, uint64_t offset)
{
	struct peerprobe_registration region = {
		.fd = claim->fd,
		.offset = offset,
		.length = claim->length,
		.iova = (uintptr_t)claim->pointer,
		.gpu = peerprobe_gpu_address(gpu),
	};
	const char *placement, *evidence;
	struct peerprobe_import *import;
	char bytes[SHOWN];

	must(peerprobe_register(peer, &region, &import));
	must(peerprobe_read(import, offset, bytes, sizeof(bytes)));
	must(peerprobe_import_placement(import, &placement, &evidence));
	peerprobe_release(import);

	printf("  at %-15s 0x%-5" PRIx64 " it reads ", title, offset);
	for (size_t i = 0; i < sizeof(bytes); i++)
		putchar(isprint((unsigned char)bytes[i]) ? bytes[i] : '.');
	printf(" from %s: %s\n", placement ?: "an unknown place", whose(bytes));
}

static void show_bytes(unsigned int flags)
{
	struct peerprobe_claim claim = { peerprobe_gpu_context(gpu), .length = SIZE };
	struct peerprobe_verdict verdict;
	char *memory[ALLOCATIONS];

	allocate(PEERPROBE_MEMORY_DEVICE, flags, memory);
	printf("\nThree device allocations hold A, B and C. %s (%s) is sent for the second:\n",
	       peerprobe_peer_name(peer), peerprobe_peer_engine(peer));
	claim.pointer = memory[1];
	if (ask_ucx(&claim, &verdict)) {
		read_at(&claim, "UCX's offset", claim.offset);
		if (verdict.evidence == PEERPROBE_EVIDENCE_CONTENT)
			read_at(&claim, "the true offset", verdict.true_offset);
		close(claim.fd);
	}
	free_all(memory);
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
	/* A NIC is what UCX would use. Without one, any peer will do. */
	if (peerprobe_peer_open_engine(NULL, peerprobe_gpu_address(gpu), "rdma", &peer))
		must(peerprobe_peer_open_engine(NULL, peerprobe_gpu_address(gpu), NULL, &peer));
	open_ucx();

	wrong = try_type(PEERPROBE_MEMORY_DEVICE, flags);
	wrong += try_type(PEERPROBE_MEMORY_HOST, flags);
	wrong += try_type(PEERPROBE_MEMORY_SHARED, 0);
	printf("%d of UCX's answers would send a NIC to the wrong bytes\n", wrong);
	show_bytes(flags);

	uct_md_close(domain);
	peerprobe_peer_close(peer);
	peerprobe_gpu_close(gpu);
	return wrong ? 1 : 0;
}
