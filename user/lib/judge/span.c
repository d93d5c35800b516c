// SPDX-License-Identifier: MIT
/* From a strided view to the flat range that a NIC registers. */
#include <dlpack/dlpack.h>

#include "base/util.h"

/* kDLOneAPI, which Debian 12's header predates. */
#define DL_ONE_API 14
#define BYTE 8

/* Distances are in bits, since DLPack has items narrower than a byte. */
struct view {
	uintptr_t data;
	size_t dimensions;
	const int64_t *shape;
	const int64_t *strides;
	__int128 stride_unit;
	__int128 item;
};

static int too_large(void)
{
	return pp_fail(-EOVERFLOW,
		       "the view leaves the address space; check its shape and strides");
}

/* How far the lowest and the highest item lie from the first. False on overflow. */
static bool find_extremes(const struct view *view, __int128 *lowest, __int128 *highest)
{
	__int128 compact_stride = view->item;

	for (size_t i = view->dimensions; i--;) {
		__int128 stride = compact_stride, reach, *end;

		if (view->shape[i] == 1)
			continue;
		if (view->strides ?
			    __builtin_mul_overflow(view->strides[i], view->stride_unit, &stride) :
			    __builtin_mul_overflow(stride, view->shape[i], &compact_stride))
			return false;
		end = stride < 0 ? lowest : highest;
		if (__builtin_mul_overflow(stride, view->shape[i] - 1, &reach) ||
		    __builtin_add_overflow(*end, reach, end))
			return false;
	}
	return true;
}

static int span_of(const struct view *view, struct peerprobe_span *span)
{
	__int128 lowest = 0, highest = 0, start, end;
	bool empty = false;

	if (!view->item || (view->dimensions && !view->shape))
		return pp_fail(-EINVAL,
			       "a view needs an item size, and a shape unless it is a scalar");
	for (size_t i = 0; i < view->dimensions; i++) {
		if (view->shape[i] < 0)
			return pp_fail(-EINVAL, "dimension %zu has the negative size %" PRId64, i,
				       view->shape[i]);
		empty |= !view->shape[i];
	}
	if (empty) {
		*span = (struct peerprobe_span){ (const void *)view->data, 0 };
		return 0;
	}

	if (!find_extremes(view, &lowest, &highest) ||
	    __builtin_add_overflow(highest, view->item + BYTE - 1, &highest))
		return too_large();
	/* The shift rounds down, also below zero. */
	start = view->data + (lowest >> 3);
	end = view->data + (highest >> 3);
	if (start < 0 || end - 1 > UINTPTR_MAX || end - start > UINT64_MAX)
		return too_large();
	*span = (struct peerprobe_span){ (const void *)(uintptr_t)start, end - start };
	return 0;
}

int peerprobe_span_of_view(const void *data, size_t dimensions, const int64_t *shape,
			   const int64_t *strides, size_t item_size, struct peerprobe_span *span)
{
	struct view view = {
		(uintptr_t)data, dimensions, shape, strides, BYTE, (__int128)item_size * BYTE,
	};

	return span_of(&view, span);
}

int peerprobe_span_of_dltensor(const void *opaque, struct peerprobe_span *span)
{
	const DLTensor *tensor = opaque;
	struct view view;

	if (!tensor || tensor->ndim < 0)
		return pp_fail(-EINVAL, "this is no DLTensor: it is NULL, or its ndim is negative");
	if ((int)tensor->device.device_type != DL_ONE_API)
		return pp_fail(-EINVAL, "the tensor is on DLPack device type %d; move it to %s",
			       tensor->device.device_type, "a oneAPI device (type 14)");

	view = (struct view){
		.dimensions = tensor->ndim,
		.shape = tensor->shape,
		.strides = tensor->strides,
		.item = (__int128)tensor->dtype.bits * tensor->dtype.lanes,
	};
	view.stride_unit = view.item;
	if (__builtin_add_overflow((uintptr_t)tensor->data, tensor->byte_offset, &view.data))
		return too_large();
	return span_of(&view, span);
}
