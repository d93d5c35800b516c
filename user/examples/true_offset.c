// SPDX-License-Identifier: MIT
/*
 * Two small allocations share a dma-buf. Have the peer show that "pointer - base" is the wrong
 * offset for the second, and that peerprobe_query() gives the right one.
 *
 *   cc true_offset.c $(pkg-config --cflags --libs peerprobe)
 *   sudo ./a.out
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <peerprobe.h>

#define SIZE 4096

static void must(int err)
{
	if (err) {
		fprintf(stderr, "%s\n", peerprobe_error());
		exit(2);
	}
}

static void judge(struct peerprobe_claim *claim, const char *method, uint64_t offset)
{
	struct peerprobe_verdict verdict;

	claim->offset = offset;
	must(peerprobe_verify(NULL, claim, PEERPROBE_VERIFY_MAY_TAG, &verdict));
	printf("%-17s 0x%-5" PRIx64 " %s\n", method, offset,
	       verdict.outcome == PEERPROBE_WRONG ? verdict.kind : verdict.reason);
}

int main(void)
{
	struct peerprobe_claim claim = { .length = SIZE };
	struct peerprobe_location location;
	struct peerprobe_gpu *gpu;
	void *first, *second;

	must(peerprobe_gpu_open(NULL, &gpu));
	must(peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, &first));
	must(peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, &second));

	claim.context = peerprobe_gpu_context(gpu);
	claim.pointer = second;
	must(peerprobe_query(claim.context, second, &location));
	if (location.fd < 0) {
		fprintf(stderr, "%s\n", location.why_no_fd);
		return 2;
	}
	claim.fd = location.fd;
	judge(&claim, "pointer - base", (char *)second - (char *)location.base);
	judge(&claim, "peerprobe_query()", location.offset);

	close(location.fd);
	peerprobe_free(gpu, second);
	peerprobe_free(gpu, first);
	peerprobe_gpu_close(gpu);
	return 0;
}
