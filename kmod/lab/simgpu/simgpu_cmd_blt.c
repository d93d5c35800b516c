// SPDX-License-Identifier: GPL-2.0
/*
 * The blitter's copies and fills, on linear surfaces. Their compression
 * and caching fields are ignored.
 */

#include <linux/bitfield.h>

#include "simgpu_engine.h"

#define MEM_MATRIX BIT(17)
#define MEM_WIDTH GENMASK(23, 0)
#define MEM_HEIGHT GENMASK(17, 0)
#define MEM_FILL_BYTE GENMASK(31, 24)
#define MEM_PITCH GENMASK(17, 0)

struct rectangle {
	u64 width;
	u32 height;
};

/* Widths, heights and pitches are all stored less one. */
static u32 pitch(u32 dw)
{
	return FIELD_GET(MEM_PITCH, dw) + 1;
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
	u64 dst = simgpu_qword(dw + 4), dst_pitch = pitch(dw[3]);
	u8 byte = FIELD_GET(MEM_FILL_BYTE, dw[6]);
	struct rectangle rect = mem_rectangle(dw);
	int err = 0;
	u32 row;

	if (dst_pitch == rect.width)
		join_rows(&rect);
	for (row = 0; !err && row < rect.height; row++)
		err = simgpu_fill(engine, dst + row * dst_pitch, rect.width, byte);
	return err;
}
