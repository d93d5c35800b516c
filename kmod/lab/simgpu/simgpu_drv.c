// SPDX-License-Identifier: GPL-2.0
/*
 * simgpu presents QEMU's ivshmem-plain device as a discrete Intel GPU, so that
 * an unmodified Level Zero runtime can allocate, copy and export its memory.
 * This file is the PCI and DRM glue.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dma-mapping.h>
#include <linux/dmi.h>
#include <linux/module.h>
#include <linux/pci.h>

#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "simgpu_bo.h"
#include "simgpu_drv.h"
#include "simgpu_queue.h"
#include "simgpu_vm.h"

static char *model = "arc";
module_param(model, charp, 0444);
MODULE_PARM_DESC(model, "Product to present: arc (default) or max");

static int simgpu_open(struct drm_device *drm, struct drm_file *file)
{
	struct simgpu_file *sfile = kzalloc(sizeof(*sfile), GFP_KERNEL);

	if (!sfile)
		return -ENOMEM;

	xa_init_flags(&sfile->vms, XA_FLAGS_ALLOC1);
	xa_init_flags(&sfile->queues, XA_FLAGS_ALLOC1);
	file->driver_priv = sfile;
	return 0;
}

static void simgpu_postclose(struct drm_device *drm, struct drm_file *file)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct simgpu_queue *queue;
	struct simgpu_vm *vm;
	unsigned long id;

	xa_for_each(&sfile->queues, id, queue)
		simgpu_queue_close(queue);
	xa_for_each(&sfile->vms, id, vm)
		simgpu_vm_put(vm);

	xa_destroy(&sfile->queues);
	xa_destroy(&sfile->vms);
	kfree(sfile);
}

#define SIMGPU_IOCTL(name, func) DRM_IOCTL_DEF_DRV(XE_##name, func, DRM_RENDER_ALLOW)

static const struct drm_ioctl_desc simgpu_ioctls[] = {
	SIMGPU_IOCTL(DEVICE_QUERY, simgpu_query_ioctl),
	SIMGPU_IOCTL(GEM_CREATE, simgpu_bo_create_ioctl),
	SIMGPU_IOCTL(GEM_MMAP_OFFSET, simgpu_mmap_offset_ioctl),
	SIMGPU_IOCTL(VM_CREATE, simgpu_vm_create_ioctl),
	SIMGPU_IOCTL(VM_DESTROY, simgpu_vm_destroy_ioctl),
	SIMGPU_IOCTL(VM_BIND, simgpu_vm_bind_ioctl),
	SIMGPU_IOCTL(EXEC_QUEUE_CREATE, simgpu_queue_create_ioctl),
	SIMGPU_IOCTL(EXEC_QUEUE_DESTROY, simgpu_queue_destroy_ioctl),
	SIMGPU_IOCTL(EXEC_QUEUE_GET_PROPERTY, simgpu_queue_property_ioctl),
	SIMGPU_IOCTL(EXEC, simgpu_exec_ioctl),
	SIMGPU_IOCTL(WAIT_USER_FENCE, simgpu_fence_wait_ioctl),
};

static const struct file_operations simgpu_fops = {
	.owner = THIS_MODULE,
	DRM_GEM_FOPS,
	.show_fdinfo = drm_show_fdinfo,
};

static const struct drm_driver simgpu_drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER | DRIVER_SYNCOBJ,
	.open = simgpu_open,
	.postclose = simgpu_postclose,
	.show_fdinfo = simgpu_show_fdinfo,
	.gem_prime_import = simgpu_import,
	.ioctls = simgpu_ioctls,
	.num_ioctls = ARRAY_SIZE(simgpu_ioctls),
	.fops = &simgpu_fops,
	/* The runtime picks its ioctl interface by this name. */
	.name = "xe",
	.desc = "peerprobe simulated GPU",
	.major = 1,
	.minor = 1,
};

static void simgpu_destroy_workqueue(struct drm_device *drm, void *wq)
{
	destroy_workqueue(wq);
}

static int simgpu_device_init(struct simgpu_device *gpu, struct pci_dev *pdev)
{
	phys_addr_t base = pci_resource_start(pdev, LAB_GPU_VRAM_BAR);
	u64 size = pci_resource_len(pdev, LAB_GPU_VRAM_BAR);
	unsigned int tile;
	int err;

	gpu->model = simgpu_model_find(model);
	INIT_LIST_HEAD(&gpu->objects);
	init_waitqueue_head(&gpu->progress);
	err = drmm_mutex_init(&gpu->drm, &gpu->objects_lock);
	if (err)
		return err;

	size = div_u64(size, gpu->model->tiles);
	for (tile = 0; tile < gpu->model->tiles; tile++) {
		err = simgpu_vram_init(&gpu->drm, &gpu->vram[tile], base + tile * size, size);
		if (err)
			return err;
	}

	gpu->engine_wq = alloc_workqueue("simgpu", WQ_UNBOUND, 0);
	if (!gpu->engine_wq)
		return -ENOMEM;
	return drmm_add_action_or_reset(&gpu->drm, simgpu_destroy_workqueue, gpu->engine_wq);
}

static int simgpu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct simgpu_device *gpu;
	int err;

	err = pcim_enable_device(pdev);
	if (err)
		return err;
	err = pcim_request_region(pdev, LAB_GPU_VRAM_BAR, KBUILD_MODNAME);
	if (err)
		return err;

	/* Imported buffers must be mapped in place, never bounced. */
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		return err;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);

	gpu = devm_drm_dev_alloc(&pdev->dev, &simgpu_drm_driver, struct simgpu_device, drm);
	if (IS_ERR(gpu))
		return PTR_ERR(gpu);

	err = simgpu_device_init(gpu, pdev);
	if (err)
		return err;

	pci_set_drvdata(pdev, gpu);
	return drm_dev_register(&gpu->drm, 0);
}

static void simgpu_remove(struct pci_dev *pdev)
{
	struct simgpu_device *gpu = pci_get_drvdata(pdev);

	drm_dev_unplug(&gpu->drm);
	wake_up_all(&gpu->progress);
	simgpu_bo_revoke_all(gpu);
}

/* No MODULE_DEVICE_TABLE: an ivshmem device must not autoload this driver. */
static const struct pci_device_id simgpu_pci_ids[] = { { PCI_DEVICE(LAB_VENDOR, LAB_GPU_DEVICE) },
						       {} };

static struct pci_driver simgpu_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = simgpu_pci_ids,
	.probe = simgpu_probe,
	.remove = simgpu_remove,
};

static int __init simgpu_init(void)
{
	/* Anywhere else, an ivshmem BAR holds somebody's data. */
	if (!dmi_match(DMI_PRODUCT_NAME, "peerprobe-lab")) {
		pr_err("this driver runs only inside peerprobe-lab\n");
		return -ENODEV;
	}
	if (!simgpu_model_find(model)) {
		pr_err("unknown model '%s': use arc or max\n", model);
		return -EINVAL;
	}
	return pci_register_driver(&simgpu_pci_driver);
}
module_init(simgpu_init);

static void __exit simgpu_exit(void)
{
	pci_unregister_driver(&simgpu_pci_driver);
}
module_exit(simgpu_exit);

MODULE_DESCRIPTION("Simulated xe GPU for the peerprobe lab");
MODULE_LICENSE("GPL");
MODULE_IMPORT_DMA_BUF();
