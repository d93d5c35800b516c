// SPDX-License-Identifier: GPL-2.0
/* /dev/peerprobe: the module, and the rules that all requests share. */
/* checkpatch: MACRO_ARG_REUSE, since those arguments are names of fields. */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "hotplug.h"
#include "quarantine.h"
#include "session.h"

struct span {
	u8 start;
	u8 end;
};

/**
 * struct command - one request
 * @execute: Sees it with flags checked and outputs cleared.
 * @size: Of its struct today.
 * @min_size: Of its struct when it was first released. Old programs still send that.
 * @flags: Those that it knows.
 * @outputs: Where its out_* fields are.
 */
struct command {
	int (*execute)(struct pp_session *session, union pp_request *arg);
	u32 size;
	u32 min_size;
	u32 flags;
	struct span outputs[2];
};

#define INDEX(number) (_IOC_NR(number) - _IOC_NR(PEERPROBE_GET_INFO))
#define OUT(first, last)                                                               \
	{                                                                              \
		offsetof(union pp_request, first), offsetofend(union pp_request, last) \
	}
/* @last is the field that ended the struct in its first release. It never changes. */
#define COMMAND(number, function, member, last, known_flags, ...)       \
	[INDEX(number)] = {                                             \
		.execute = pp_session_##function,                       \
		.size = sizeof_field(union pp_request, member),         \
		.min_size = offsetofend(union pp_request, member.last), \
		.flags = known_flags,                                   \
		.outputs = { __VA_ARGS__ },                             \
	}

static const struct command commands[] = {
	COMMAND(PEERPROBE_GET_INFO, get_info, info, out_kernel, 0,
		OUT(info.out_abi_version, info.out_kernel)),
	COMMAND(PEERPROBE_SET_PEER, set_peer, peer, out_alignment, 0,
		OUT(peer.out_iommu, peer.out_iommu), OUT(peer.out_device, peer.out_alignment)),
	COMMAND(PEERPROBE_GET_DISTANCE, get_distance, distance, reserved, 0,
		OUT(distance.out_distance, distance.out_distance)),
	COMMAND(PEERPROBE_CREATE_STAGING, create_staging, staging, length, 0),
	COMMAND(PEERPROBE_IMPORT, import, import, out_map_ns,
		PEERPROBE_IMPORT_MAY_MOVE | PEERPROBE_IMPORT_IRREVOCABLE,
		OUT(import.out_stage, import.out_map_ns)),
	COMMAND(PEERPROBE_RELEASE, release, release, out_leak_offset, PEERPROBE_RELEASE_AUDIT,
		OUT(release.out_audited_pages, release.out_leak_offset)),
	COMMAND(PEERPROBE_MAP, map, map, out_runs, 0, OUT(map.out_stage, map.out_runs)),
	COMMAND(PEERPROBE_LIST_SEGMENTS, list_segments, list, out_count, 0,
		OUT(list.out_count, list.out_count)),
	COMMAND(PEERPROBE_LIST_RUNS, list_runs, list, out_count, 0,
		OUT(list.out_count, list.out_count)),
	COMMAND(PEERPROBE_READ, read, transfer, reserved, PEERPROBE_TRANSFER_CPU,
		OUT(transfer.out_generation, transfer.out_stage)),
	COMMAND(PEERPROBE_WRITE, write, transfer, reserved, PEERPROBE_TRANSFER_CPU,
		OUT(transfer.out_generation, transfer.out_stage)),
};

/* Fields past @size, which an old program does not have, read as zero. */
static int receive(const struct command *command, union pp_request *request, void __user *user,
		   u32 size)
{
	int err;

	if (size < command->min_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(request, command->size, user, size);
	if (err)
		return err;

	for (int i = 0; i < ARRAY_SIZE(command->outputs); i++)
		memset((u8 *)request + command->outputs[i].start, 0,
		       command->outputs[i].end - command->outputs[i].start);
	return 0;
}

static int respond(const struct command *command, union pp_request *request, void __user *user,
		   u32 size)
{
	if (!command->outputs[0].end)
		return 0;
	return copy_to_user(user, request, min(size, command->size)) ? -EFAULT : 0;
}

static long peerprobe_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	unsigned int index = number - PEERPROBE_GET_INFO;
	void __user *user = (void __user *)arg;
	const struct command *command;
	union pp_request request;
	u32 size;
	int ret;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];
	if (get_user(size, (u32 __user *)user))
		return -EFAULT;

	/* Respond once beforehand, so that nothing is done that the caller could not be told of. */
	ret = receive(command, &request, user, size) ?: respond(command, &request, user, size);
	if (ret)
		return ret;
	if (request.flags & ~command->flags)
		return -EOPNOTSUPP;

	ret = command->execute(file->private_data, &request);
	return respond(command, &request, user, size) ?: ret;
}

static int peerprobe_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	file->private_data = pp_session_create();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int peerprobe_release(struct inode *inode, struct file *file)
{
	pp_session_destroy(file->private_data);
	return 0;
}

static const struct file_operations peerprobe_fops = {
	.owner = THIS_MODULE,
	.open = peerprobe_open,
	.release = peerprobe_release,
	.unlocked_ioctl = peerprobe_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static ssize_t quarantined_show(struct device *dev, struct device_attribute *attribute, char *page)
{
	return pp_peers_show_quarantined(page);
}
static DEVICE_ATTR_RO(quarantined);

static struct attribute *peerprobe_attrs[] = { &dev_attr_quarantined.attr, NULL };
ATTRIBUTE_GROUPS(peerprobe);

static struct miscdevice peerprobe_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "peerprobe",
	.fops = &peerprobe_fops,
	.groups = peerprobe_groups,
	.mode = 0600,
};

static int __init peerprobe_init(void)
{
	int err = pp_quarantine_init();

	if (err)
		return err;
	err = pp_hotplug_init();
	if (err)
		goto err_quarantine;
	err = misc_register(&peerprobe_device);
	if (err)
		goto err_hotplug;
	return 0;

err_hotplug:
	pp_hotplug_exit();
err_quarantine:
	pp_quarantine_exit();
	return err;
}
module_init(peerprobe_init);

static void __exit peerprobe_exit(void)
{
	misc_deregister(&peerprobe_device);
	pp_hotplug_exit();
	pp_quarantine_exit();
}
module_exit(peerprobe_exit);

MODULE_DESCRIPTION("Test module that imports dma-bufs as a peer device would");
MODULE_LICENSE("GPL");
MODULE_INFO(test, "Y");
