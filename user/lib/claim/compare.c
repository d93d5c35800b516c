// SPDX-License-Identifier: MIT
#include "base/dmabuf.h"

int peerprobe_compare(const struct peerprobe_claim *a, const struct peerprobe_claim *b,
		      enum peerprobe_relation *relation)
{
	const struct peerprobe_claim *lower = a->offset <= b->offset ? a : b;
	const struct peerprobe_claim *upper = lower == a ? b : a;
	uint64_t size;
	int err = pp_dmabuf_size(a->fd, &size) ?: pp_dmabuf_size(b->fd, &size);

	if (err)
		return err;
	if (pp_dmabuf_inode(a->fd) != pp_dmabuf_inode(b->fd) || !upper->length ||
	    upper->offset - lower->offset >= lower->length)
		*relation = PEERPROBE_DISJOINT;
	else if (a->offset == b->offset && a->length == b->length)
		*relation = PEERPROBE_SAME;
	else
		*relation = PEERPROBE_OVERLAPPING;
	return 0;
}
