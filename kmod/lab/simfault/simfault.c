// SPDX-License-Identifier: GPL-2.0
/*
 * One set of switches for both simulated devices, since a fault of the route is placed by the GPU,
 * which knows offsets, and acted out by the engine.
 */
#include <linux/debugfs.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>

#include "simfault.h"

/* checkpatch: MACRO_ARG_UNUSED, since each use of the list of kinds takes one column. */
#define KIND_NAME(constant, name) name,
static const char *const names[] = { SIMFAULT_KINDS(KIND_NAME) };

/* Kinds that are placed to the byte, and kinds that strike everywhere unless given a size. */
#define BYTEWISE (BIT(SIMFAULT_DATA_STALE) | BIT(SIMFAULT_DATA_CORRUPT) | BIT(SIMFAULT_WRITE_LOST))
#define EVERYWHERE (BIT(SIMFAULT_PEER_READ_FAILED) | BIT(SIMFAULT_PEER_WRITE_FAILED))

static char *initial_kind = "none";
module_param_named(kind, initial_kind, charp, 0);
MODULE_PARM_DESC(kind, "The fault to start with");

static struct {
	enum simfault_kind kind;
	u64 offset;
	u64 size;
	u64 distance;
	u8 bits;
	u32 layout_seed;
	u32 period;
	atomic_t chances;
	atomic_t hits;
} switches = { .offset = 0x21000, .distance = 0x3000, .period = 20000 };

static LIST_HEAD(targets);
static DEFINE_SPINLOCK(targets_lock);
static struct dentry *directory;

static u64 find_other(u64 start, u64 size, u64 buffer_size)
{
	u64 distance = max(READ_ONCE(switches.distance) & PAGE_MASK, size);

	if (distance <= start)
		return start - distance;
	return distance <= buffer_size - size - start ? start + distance : start;
}

/* The offset wraps, so that one setting finds a place in a buffer of any size. */
struct simfault simfault_for(u64 buffer_size)
{
	struct simfault fault = { READ_ONCE(switches.kind), .bits = READ_ONCE(switches.bits) };
	u64 size = READ_ONCE(switches.size);

	if (BIT(fault.kind) & EVERYWHERE && !size) {
		fault.end = buffer_size;
		return fault;
	}

	fault.start = READ_ONCE(switches.offset) % buffer_size;
	fault.end = fault.start + min(size ?: PAGE_SIZE, buffer_size - fault.start);
	if (!(BIT(fault.kind) & BYTEWISE)) {
		size = PAGE_ALIGN(fault.end - fault.start);
		fault.start &= PAGE_MASK;
		fault.end = fault.start + size;
	}
	fault.other = find_other(fault.start, fault.end - fault.start, buffer_size);
	return fault;
}
EXPORT_SYMBOL_GPL(simfault_for);

bool simfault_is(enum simfault_kind kind)
{
	return READ_ONCE(switches.kind) == kind;
}
EXPORT_SYMBOL_GPL(simfault_is);

u64 simfault_size(u64 fallback)
{
	return READ_ONCE(switches.size) ?: fallback;
}
EXPORT_SYMBOL_GPL(simfault_size);

void simfault_count_hit(void)
{
	atomic_inc(&switches.hits);
}
EXPORT_SYMBOL_GPL(simfault_count_hit);

/* The same as simfault_strikes(), but only at every period-th chance. */
bool simfault_strikes_rarely(enum simfault_kind kind)
{
	u32 period = READ_ONCE(switches.period) ?: 1;

	return simfault_is(kind) && !((u32)atomic_inc_return(&switches.chances) % period) &&
	       simfault_strikes(kind);
}
EXPORT_SYMBOL_GPL(simfault_strikes_rarely);

void simfault_target_add(struct simfault_target *target)
{
	spin_lock_bh(&targets_lock);
	list_add(&target->link, &targets);
	spin_unlock_bh(&targets_lock);
}
EXPORT_SYMBOL_GPL(simfault_target_add);

void simfault_target_remove(struct simfault_target *target)
{
	spin_lock_bh(&targets_lock);
	list_del(&target->link);
	spin_unlock_bh(&targets_lock);
}
EXPORT_SYMBOL_GPL(simfault_target_remove);

bool simfault_is_target(phys_addr_t address)
{
	struct simfault_target *target;
	bool found = false;

	spin_lock_bh(&targets_lock);
	list_for_each_entry(target, &targets, link)
		found |= address - target->start < target->size;
	spin_unlock_bh(&targets_lock);
	return found;
}
EXPORT_SYMBOL_GPL(simfault_is_target);

/* A number that depends on the layout seed and @key alone; 0 only without a seed. */
u32 simfault_layout(u64 key)
{
	u32 seed = READ_ONCE(switches.layout_seed);

	return seed ? jhash_2words(lower_32_bits(key), upper_32_bits(key), seed) ?: 1 : 0;
}
EXPORT_SYMBOL_GPL(simfault_layout);

static int set_kind(const char *name)
{
	int kind = sysfs_match_string(names, name);

	if (kind < 0)
		return kind;
	WRITE_ONCE(switches.kind, kind);
	atomic_set(&switches.chances, 0);
	atomic_set(&switches.hits, 0);
	return 0;
}

static ssize_t kind_write(struct file *file, const char __user *user, size_t length, loff_t *at)
{
	char name[32] = "";

	if (length >= sizeof(name))
		return -EINVAL;
	if (copy_from_user(name, user, length))
		return -EFAULT;
	return set_kind(name) ?: (ssize_t)length;
}

static int kind_show(struct seq_file *seq, void *unused)
{
	seq_printf(seq, "%s\n", names[READ_ONCE(switches.kind)]);
	return 0;
}

static int kind_open(struct inode *inode, struct file *file)
{
	return single_open(file, kind_show, NULL);
}

static const struct file_operations kind_fops = {
	.owner = THIS_MODULE,
	.open = kind_open,
	.read = seq_read,
	.write = kind_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static int __init simfault_init(void)
{
	int err = set_kind(initial_kind);

	if (err)
		return err;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("kind", 0600, directory, NULL, &kind_fops);
	debugfs_create_u64("offset", 0600, directory, &switches.offset);
	debugfs_create_u64("size", 0600, directory, &switches.size);
	debugfs_create_u64("distance", 0600, directory, &switches.distance);
	debugfs_create_u8("bits", 0600, directory, &switches.bits);
	debugfs_create_u32("layout_seed", 0600, directory, &switches.layout_seed);
	debugfs_create_u32("period", 0600, directory, &switches.period);
	debugfs_create_atomic_t("hits", 0600, directory, &switches.hits);
	return 0;
}
module_init(simfault_init);

static void __exit simfault_exit(void)
{
	debugfs_remove_recursive(directory);
}
module_exit(simfault_exit);

MODULE_DESCRIPTION("Fault switches for the simulated devices of peerprobe's lab");
MODULE_LICENSE("GPL");
MODULE_INFO(test, "Y");
