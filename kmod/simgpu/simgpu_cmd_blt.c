// SPDX-License-Identifier: GPL-2.0
/*
 * The blitter's copies and fills, on linear surfaces. Memory is never
 * compressed, so the compression and caching fields mean nothing.
 */

#include <linux/bitfield.h>

#include "simgpu_engine.h"

#define MEM_MATRIX BIT(17)
#define MEM_WIDTH GENMASK(23, 0)
#define MEM_HEIGHT GENMASK(17, 0)
#define MEM_FILL_BYTE GENMASK(31, 24)
#define BLT_PITCH GENMASK(17, 0)

#define COLOR_DEPTH GENMASK(21, 19)
#define COLOR_TILING GENMASK(31, 30)
#define COLOR_SURFACE_OFFSETS (GENMASK(29, 16) | GENMASK(13, 0))

struct rectangle {
	u64 width;
	u32 height;
};

/* Widths, heights and pitches are all stored less one. */
static u32 pitch(u32 dw)
{
	return FIELD_GET(BLT_PITCH, dw) + 1;
}

static struct rectangle mem_rectangle(const u32 *dw)
{
	struct rectangle rect = { FIELD_GET(MEM_WIDTH, dw[1]) + 1, 1 };

	if (dw[0] & MEM_MATRIX)
		rect.height = FIELD_GET(MEM_HEIGHT, dw[2]) + 1;
	return rect;
}

/* Large linear transfers arrive as rectangles whose rows touch. */
static void join_rows(struct rectangle *rect)
{
	rect->width *= rect->height;
	rect->height = 1;
}

static int fill_rectangle(struct simgpu_engine *engine, u64 addr, u64 stride, struct rectangle rect,
			  const u8 *bytes, unsigned int period)
{
	int err = 0;
	u32 row;

	if (stride == rect.width)
		join_rows(&rect);
	for (row = 0; !err && row < rect.height; row++)
		err = simgpu_fill(engine, addr + row * stride, rect.width, bytes, period);
	return err;
}

int simgpu_blt_mem_copy(struct simgpu_engine *engine, const u32 *dw)
{
	u64 src = simgpu_qword(dw + 5), dst = simgpu_qword(dw + 7);
	u64 src_pitch = pitch(dw[3]), dst_pitch = pitch(dw[4]);
	struct rectangle rect = mem_rectangle(dw);
	int err = 0;
	u32 row;

	if (src_pitch == rect.width && dst_pitch == rect.width)
		join_rows(&rect);
	for (row = 0; !err && row < rect.height; row++)
		err = simgpu_copy(engine, dst + row * dst_pitch, src + row * src_pitch, rect.width);
	return err;
}

int simgpu_blt_mem_set(struct simgpu_engine *engine, const u32 *dw)
{
	u8 byte = FIELD_GET(MEM_FILL_BYTE, dw[6]);

	return fill_rectangle(engine, simgpu_qword(dw + 4), pitch(dw[3]), mem_rectangle(dw), &byte,
			      1);
}

int simgpu_blt_color(struct simgpu_engine *engine, const u32 *dw)
{
	static const u8 pixel_sizes[8] = { 1, 2, 4, 8, 12, 16 };
	u32 left = lower_16_bits(dw[2]), top = upper_16_bits(dw[2]);
	u32 right = lower_16_bits(dw[3]), bottom = upper_16_bits(dw[3]);
	u64 pixel = pixel_sizes[FIELD_GET(COLOR_DEPTH, dw[0])];
	struct rectangle rect = { (right - left) * pixel, bottom - top };
	u64 stride = pitch(dw[1]);

	if (dw[1] & COLOR_TILING || dw[6] & COLOR_SURFACE_OFFSETS)
		return simgpu_engine_refuse(engine, "not a linear surface");
	if (!pixel || right < left || bottom < top)
		return simgpu_engine_fail(engine, -EINVAL, "bad rectangle");

	return fill_rectangle(engine, simgpu_qword(dw + 4) + top * stride + left * pixel, stride,
			      rect, (const u8 *)(dw + 7), pixel);
}
