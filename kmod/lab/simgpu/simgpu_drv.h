/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_DRV_H
#define SIMGPU_DRV_H

#include <linux/bits.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <drm/xe_drm.h>

#include "lab/hardware.h"
#include "simgpu_store.h"

#define SIMGPU_MAX_TILES 2
#define SIMGPU_CLOCK_HZ 19200000
#define SIMGPU_MAX_PRIORITY 2

/* Memory regions, numbered as the bits of an xe placement mask. */
#define SIMGPU_REGION_SYSTEM 0
#define SIMGPU_REGION_VRAM(tile) ((tile) + 1)

/* Whether a pad or reserved member of an ioctl argument is in use. */
#define simgpu_nonzero(member) (!mem_is_zero(&(member), sizeof(member)))

/**
 * struct simgpu_model - the product that user space is told it has
 * @name: value of the module parameter
 * @device_id: PCI device ID
 * @revision: PCI revision
 * @ip_major: graphics IP version; 0 on products that predate the register
 * @ip_minor: graphics IP release
 * @va_bits: width of a GPU address
 * @tiles: number of tiles, each with one GT and an equal share of the BAR
 * @slices: slices per tile
 * @subslices: dual subslices per tile, at most 64
 * @engine_classes: mask of the classes of which each tile has one engine
 */
struct simgpu_model {
	const char *name;
	u16 device_id;
	u8 revision;
	u8 ip_major;
	u8 ip_minor;
	u8 va_bits;
	u8 tiles;
	u8 slices;
	u8 subslices;
	unsigned long engine_classes;
};

/**
 * struct simgpu_device - one simulated GPU
 * @drm: base class
 * @model: what it presents itself as
 * @vram: each tile's memory
 * @objects: every buffer object, so that unbinding can revoke them
 * @objects_lock: protects @objects
 * @engine_wq: runs submissions
 * @progress: woken when a user fence or the state of a queue may have changed
 */
struct simgpu_device {
	struct drm_device drm;
	const struct simgpu_model *model;
	struct simgpu_vram vram[SIMGPU_MAX_TILES];
	struct list_head objects;
	struct mutex objects_lock; /* never held with a reservation */
	struct workqueue_struct *engine_wq;
	wait_queue_head_t progress;
};

/**
 * struct simgpu_file - one open of the device
 * @vms: address spaces by ID
 * @queues: exec queues by ID
 */
struct simgpu_file {
	struct xarray vms;
	struct xarray queues;
};

static inline struct simgpu_device *to_simgpu(struct drm_device *drm)
{
	return container_of(drm, struct simgpu_device, drm);
}

static inline u64 simgpu_timestamp(void)
{
	return mul_u64_u32_div(ktime_get_raw_ns(), SIMGPU_CLOCK_HZ, NSEC_PER_SEC);
}

const struct simgpu_model *simgpu_model_find(const char *name);
bool simgpu_has_engine(const struct simgpu_device *gpu,
		       const struct drm_xe_engine_class_instance *engine);
int simgpu_query_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
