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

#define XY_PITCH GENMASK(15, 0)
#define XY_DEPTH GENMASK(26, 24)
#define XY_X GENMASK(15, 0)
#define XY_Y GENMASK(31, 16)
#define XY_NEGATIVE (BIT(31) | BIT(15))

struct surface {
	u64 start;
	u64 pitch;
};

struct rectangle {
	u64 width;
	u32 height;
};

/* MEM_COPY and MEM_SET store widths, heights and pitches less one. */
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

static int copy_rectangle(struct simgpu_engine *engine, struct surface dst, struct surface src,
			  struct rectangle rect)
{
	int err = 0;
	u32 row;

	if (src.pitch == rect.width && dst.pitch == rect.width)
		join_rows(&rect);
	for (row = 0; !err && row < rect.height; row++)
		err = simgpu_copy(engine, dst.start + row * dst.pitch, src.start + row * src.pitch,
				  rect.width);
	return err;
}

int simgpu_blt_mem_copy(struct simgpu_engine *engine, const u32 *dw)
{
	struct surface src = { simgpu_qword(dw + 5), pitch(dw[3]) };
	struct surface dst = { simgpu_qword(dw + 7), pitch(dw[4]) };

	return copy_rectangle(engine, dst, src, mem_rectangle(dw));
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

/* The part of a surface that starts at the pixel @corner. */
static struct surface xy_surface(const u32 *address, u32 pitch_dw, u32 corner, u32 pixel_size)
{
	struct surface surface = { simgpu_qword(address), FIELD_GET(XY_PITCH, pitch_dw) };

	surface.start += FIELD_GET(XY_Y, corner) * surface.pitch;
	surface.start += FIELD_GET(XY_X, corner) * pixel_size;
	return surface;
}

int simgpu_blt_fast_copy(struct simgpu_engine *engine, const u32 *dw)
{
	static const u8 pixel_sizes[] = { 1, 2, 0, 4, 8, 16, 0, 0 };
	u32 pixel_size = pixel_sizes[FIELD_GET(XY_DEPTH, dw[1])];
	int width = FIELD_GET(XY_X, dw[3]) - FIELD_GET(XY_X, dw[2]);
	int height = FIELD_GET(XY_Y, dw[3]) - FIELD_GET(XY_Y, dw[2]);

	if (!pixel_size)
		return simgpu_engine_refuse(engine, "unknown colour depth");
	if ((dw[2] | dw[3] | dw[6]) & XY_NEGATIVE || width <= 0 || height <= 0)
		return simgpu_engine_refuse(engine, "empty or clipped rectangle");

	return copy_rectangle(engine, xy_surface(dw + 4, dw[1], dw[2], pixel_size),
			      xy_surface(dw + 8, dw[7], dw[6], pixel_size),
			      (struct rectangle){ width * pixel_size, height });
}
