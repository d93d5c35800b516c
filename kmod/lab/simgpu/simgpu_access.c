// SPDX-License-Identifier: GPL-2.0
/*
 * Memory access by GPU address. Work is cut into chunks. For each, user pages
 * are pinned and objects are locked, so that neither can move under the engine
 * and both may move between chunks.
 */

#include <linux/dma-resv.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "simgpu_bo.h"
#include "simgpu_engine.h"
#include "simgpu_vm.h"

/**
 * struct window - one operand of an access, for the length of a chunk
 * @addr: GPU address of the operand's first byte
 * @write: it is written
 * @obj: the object behind the chunk, or NULL if @pages are
 * @pages: pinned user pages
 * @pinned: entries of @pages in use
 * @offset: where the chunk starts in @obj or @pages
 */
struct window {
	u64 addr;
	bool write;
	struct drm_gem_object *obj;
	struct page **pages;
	long pinned;
	u64 offset;
};

/**
 * struct access - an operation on one or two ranges of equal length
 * @windows: the operands
 * @count: entries of @windows in use
 * @apply: works on a piece that is contiguous in each operand, at @cpu, and
 *	lies @pos bytes into the operation
 * @data: for @apply
 * @fill: it writes the byte at @data all over
 * @blit: the blitter does it, and so it goes through an object's cache
 */
struct access {
	struct window windows[2];
	unsigned int count;
	void (*apply)(void *data, void *const *cpu, u64 pos, u64 len);
	void *data;
	bool fill;
	bool blit;
};

static int pin_user(struct window *window, struct mm_struct *mm, u64 len)
{
	unsigned long start = window->offset & PAGE_MASK;
	long wanted, pinned;

	window->offset -= start;
	wanted = PFN_UP(window->offset + len);

	if (!mmget_not_zero(mm))
		return -ECANCELED;
	mmap_read_lock(mm);
	pinned = pin_user_pages_remote(mm, start, wanted, window->write ? FOLL_WRITE : 0,
				       window->pages, NULL);
	mmap_read_unlock(mm);
	mmput(mm);

	window->pinned = max(pinned, 0);
	return pinned == wanted ? 0 : -EFAULT;
}

/* Opens @window at @pos, and cuts @len down to the end of the binding. */
static int window_open(struct simgpu_engine *engine, struct window *window, u64 pos, u64 *len)
{
	struct simgpu_vm *vm = engine->vm;
	struct simgpu_binding *binding;
	u64 addr;
	int err;

	/* Commands carry addresses sign-extended; bindings do not. */
	addr = (window->addr + pos) & (BIT_ULL(vm->gpu->model->va_bits) - 1);
	binding = simgpu_vm_find(vm, addr, addr);
	if (!binding)
		return simgpu_engine_fail(engine, -EFAULT, "%#llx is not bound", addr);
	if (window->write && binding->read_only)
		return simgpu_engine_fail(engine, -EFAULT, "%#llx is read-only", addr);

	*len = min(*len, binding->node.last - addr + 1);
	window->obj = binding->obj;
	window->offset = binding->offset + addr - binding->node.start;
	if (window->obj)
		return 0;

	err = pin_user(window, binding->mm, *len);
	if (err)
		return simgpu_engine_fail(engine, err, "no user memory behind %#llx", addr);
	return 0;
}

static void window_close(struct window *window)
{
	unpin_user_pages_dirty_lock(window->pages, window->pinned, window->write);
	window->pinned = 0;
}

static void *window_address(const struct window *window, u64 pos, u64 *len)
{
	u64 offset = window->offset + pos;

	if (window->obj)
		return simgpu_store_address(&to_simgpu_bo(window->obj)->store, offset, len);

	*len = min(*len, PAGE_SIZE - offset_in_page(offset));
	return page_address(window->pages[PFN_DOWN(offset)]) + offset_in_page(offset);
}

static int validate_windows(const struct access *access)
{
	struct drm_gem_object *first = access->windows[0].obj;
	struct drm_gem_object *second = access->windows[1].obj;
	int err = 0;

	if (first)
		err = simgpu_bo_validate(to_simgpu_bo(first));
	if (!err && second)
		err = simgpu_bo_validate(to_simgpu_bo(second));

	/* If both import one buffer, mapping the second may have moved it. */
	if (!err && first && !to_simgpu_bo(first)->store.count)
		err = -EBUSY;

	for (unsigned int i = 0; !err && access->blit && i < access->count; i++)
		if (access->windows[i].obj)
			err = simgpu_cache_update(to_simgpu_bo(access->windows[i].obj));
	return err;
}

/* Works on as much of @len as is contiguous, @done bytes into the chunk, and returns how much. */
static u64 apply_piece(const struct access *access, u64 pos, u64 done, u64 len)
{
	void *cpu[ARRAY_SIZE(access->windows)];
	struct simgpu_bo *cached_target = NULL;
	void *behind_cache = NULL;

	for (unsigned int i = 0; i < access->count; i++) {
		const struct window *window = &access->windows[i];
		void *cached = NULL;

		cpu[i] = window_address(window, done, &len);
		if (access->blit && window->obj)
			cached = simgpu_cache_find(to_simgpu_bo(window->obj), window->offset + done,
						   &len);
		if (cached && window->write) {
			cached_target = to_simgpu_bo(window->obj);
			behind_cache = cpu[i];
		}
		cpu[i] = cached ?: cpu[i];
	}

	if (cached_target)
		simgpu_cache_before_write(cached_target, cpu[0], behind_cache, len);
	access->apply(access->data, cpu, pos + done, len);
	if (cached_target)
		simgpu_cache_after_write(cached_target, cpu[0], behind_cache, len);
	return len;
}

/* True if that is all there is to do for the chunk. */
static bool apply_compression(const struct access *access, u64 len)
{
	for (unsigned int i = 0; access->blit && i < access->count; i++) {
		const struct window *window = &access->windows[i];

		if (!window->obj)
			continue;
		if (access->fill && simgpu_compress_fill(to_simgpu_bo(window->obj), window->offset,
							 len, *(u8 *)access->data))
			return true;
		simgpu_compress_resolve(to_simgpu_bo(window->obj));
	}
	return false;
}

static int apply_chunk(const struct access *access, u64 pos, u64 len)
{
	struct drm_gem_object *objs[ARRAY_SIZE(access->windows)];
	unsigned int i, count = 0;
	struct ww_acquire_ctx ctx;
	u64 done = 0;
	int err;

	for (i = 0; i < access->count; i++) {
		struct drm_gem_object *obj = access->windows[i].obj;

		/* Two imports of one dma-buf share its reservation. */
		if (obj && (!count || obj->resv != objs[0]->resv))
			objs[count++] = obj;
	}

	err = drm_gem_lock_reservations(objs, count, &ctx);
	if (err)
		return err;

	err = validate_windows(access);
	if (!err && apply_compression(access, len))
		done = len;
	while (!err && done < len)
		done += apply_piece(access, pos, done, len - done);

	/* Drain write-combining buffers before anyone is told to look. */
	wmb();
	drm_gem_unlock_reservations(objs, count, &ctx);
	return err;
}

static int access_chunk(struct simgpu_engine *engine, struct access *access, u64 pos, u64 *len)
{
	unsigned int i;
	int err = 0;

	guard(mutex)(&engine->vm->lock);

	for (i = 0; !err && i < access->count; i++) {
		access->windows[i].pages = engine->pages[i];
		err = window_open(engine, &access->windows[i], pos, len);
	}
	if (!err) {
		err = apply_chunk(access, pos, *len);
		if (err)
			simgpu_engine_fail(engine, err, "object unavailable");
	}
	while (i--)
		window_close(&access->windows[i]);
	return err;
}

static int access_run(struct simgpu_engine *engine, struct access *access, u64 total)
{
	u64 pos, len;
	int err;

	for (pos = 0; pos < total; pos += len) {
		if (READ_ONCE(engine->stopped))
			return -ECANCELED;

		len = min(total - pos, SIMGPU_ACCESS_CHUNK);
		err = access_chunk(engine, access, pos, &len);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

static void apply_read(void *data, void *const *cpu, u64 pos, u64 len)
{
	memcpy(data + pos, cpu[0], len);
}

int simgpu_read(struct simgpu_engine *engine, u64 addr, void *buf, u64 len)
{
	struct access access = {
		.windows = { { .addr = addr } },
		.count = 1,
		.apply = apply_read,
		.data = buf,
	};

	return access_run(engine, &access, len);
}

static int modify(struct simgpu_engine *engine, u64 addr, u64 len,
		  void (*apply)(void *, void *const *, u64, u64), void *data, bool fill)
{
	struct access access = {
		.windows = { { .addr = addr, .write = true } },
		.count = 1,
		.apply = apply,
		.data = data,
		.fill = fill,
		.blit = fill,
	};

	return access_run(engine, &access, len);
}

static void apply_fill(void *data, void *const *cpu, u64 pos, u64 len)
{
	memset(cpu[0], *(u8 *)data, len);
}

int simgpu_fill(struct simgpu_engine *engine, u64 addr, u64 len, u8 byte)
{
	return modify(engine, addr, len, apply_fill, &byte, true);
}

struct update {
	u64 keep;
	u64 add;
};

static void apply_update(void *data, void *const *cpu, u64 pos, u64 len)
{
	const struct update *update = data;
	u32 *dword = cpu[0], old32;
	u64 *qword = cpu[0], old64;

	if (len == sizeof(*dword)) {
		old32 = READ_ONCE(*dword);
		while (!try_cmpxchg(dword, &old32, (u32)((old32 & update->keep) + update->add)))
			cpu_relax();
	} else {
		old64 = READ_ONCE(*qword);
		while (!try_cmpxchg(qword, &old64, (old64 & update->keep) + update->add))
			cpu_relax();
	}
}

/*
 * Replaces a word of 4 or 8 bytes with (word & @keep) + @add in one step,
 * because the CPU polls the words that commands write.
 */
int simgpu_update(struct simgpu_engine *engine, u64 addr, unsigned int size, u64 keep, u64 add)
{
	struct update update = { keep, add };

	if (IS_ALIGNED(addr, size))
		return modify(engine, addr, size, apply_update, &update, false);
	return simgpu_engine_fail(engine, -EINVAL, "%#llx is misaligned", addr);
}

static void apply_copy(void *data, void *const *cpu, u64 pos, u64 len)
{
	/* memmove() goes byte by byte on an emulated CPU that claims ERMS. */
	if (cpu[0] + len <= cpu[1] || cpu[1] + len <= cpu[0])
		memcpy(cpu[0], cpu[1], len);
	else
		memmove(cpu[0], cpu[1], len);
}

/* As on the hardware, the result is undefined if the ranges partly overlap. */
int simgpu_copy(struct simgpu_engine *engine, u64 dst, u64 src, u64 len)
{
	struct access access = {
		.windows = { { .addr = dst, .write = true }, { .addr = src } },
		.count = 2,
		.apply = apply_copy,
		.blit = true,
	};

	return access_run(engine, &access, len);
}
