// SPDX-License-Identifier: MIT
#include "remedy.h"

/* A buffer that could use up a translating IOMMU's addresses. */
#define VERY_LARGE GIB

enum fact {
	BY_CPU = 1 << 0,
	IN_VRAM = 1 << 1,
	APART = 1 << 2, /* not behind one switch */
	NO_IOMMU = 1 << 3,
	LARGE_AND_TRANSLATED = 1 << 4,
	NOT_DYNAMIC = 1 << 5,
	SMALL_BAR = 1 << 6,
	LARGE_BAR = 1 << 7,
	FOR_EXPORT = 1 << 8,
	FOREIGN = 1 << 9, /* the CPU is the owner, of anyone's dma-buf */
};

#define NO_ENGINE "see the kernel log; no DMA engine took part, so the route is not the cause"
#define SAME_MEMORY \
	"check that the exporter's table and mmap lead to the same memory, and that it syncs caches"
#define PCIE_ERRORS "look for PCIe errors in the kernel log, and try another --peer"

/* The first row of a kind whose facts all hold. */
static const struct {
	enum pp_kind kind;
	unsigned int facts;
	const char *remedy;
} remedies[] = {
	{ PP_PAGES_MISPLACED, FOREIGN,
	  "compare the exporter's table with what its mmap maps at that offset" },
	{ PP_OUTSIDE_BAR, FOREIGN,
	  "if the buffer is another device's, name that with --device; or else mend the exporter" },
	{ PP_DATA_STALE, FOREIGN, SAME_MEMORY },
	{ PP_DATA_CORRUPT, FOREIGN, SAME_MEMORY },
	{ PP_WRITE_LOST, FOREIGN, SAME_MEMORY },
	{ PP_SOURCE_FAILED, FOREIGN,
	  "see the kernel log, and check the exporter's mmap and begin_cpu_access" },
	{ PP_PEER_READ_FAILED, BY_CPU, NO_ENGINE },
	{ PP_PEER_READ_FAILED, IN_VRAM | APART,
	  "put both devices behind one PCIe switch; the kernel log may have more" },
	{ PP_PEER_READ_FAILED, NO_IOMMU, PCIE_ERRORS },
	{ PP_PEER_WRITE_FAILED, BY_CPU, NO_ENGINE },
	{ PP_PEER_WRITE_FAILED, NO_IOMMU, PCIE_ERRORS },
	{ PP_DATA_CORRUPT, BY_CPU, NO_ENGINE },
	{ PP_DATA_CORRUPT, NO_IOMMU, PCIE_ERRORS },
	{ PP_WRITE_LOST, BY_CPU, NO_ENGINE },
	{ PP_WRITE_LOST, NO_IOMMU, PCIE_ERRORS },
	{ PP_SYSTEM_MEMORY_FALLBACK, NOT_DYNAMIC,
	  "attach dynamically, and make sure that no other importer lacks peer access" },
	{ PP_OUTSIDE_BAR, SMALL_BAR, "enable Resizable BAR in the firmware" },
	{ PP_OUTSIDE_BAR, LARGE_BAR,
	  "the BAR covers all VRAM, so report it to the GPU's kernel driver" },
	{ PP_IMPORT_FAILED, LARGE_AND_TRANSLATED, "see the kernel log, and try iommu=pt" },
	{ PP_OFFSET_WRONG, FOR_EXPORT, "use the true offset, and report it to the GPU runtime" },
};

static unsigned int facts_of(const struct pp_setting *setting)
{
	const struct pp_route *route = setting->route;
	const struct pp_gpu_info *gpu = route->gpu;
	bool translated = route->iommu == PEERPROBE_IOMMU_TRANSLATING;

	return (setting->engine == PP_ENGINE_CPU) * BY_CPU |
	       !!(setting->placement & PP_PLACEMENT_VRAM) * IN_VRAM | !route->share_switch * APART |
	       (route->iommu == PEERPROBE_IOMMU_OFF) * NO_IOMMU |
	       (translated && setting->size >= VERY_LARGE) * LARGE_AND_TRANSLATED |
	       (setting->attach != PEERPROBE_ATTACH_DYNAMIC) * NOT_DYNAMIC |
	       (gpu->bar_size < gpu->vram_size) * SMALL_BAR |
	       (gpu->vram_size && gpu->bar_size >= gpu->vram_size) * LARGE_BAR |
	       setting->allocated_for_export * FOR_EXPORT | gpu->foreign * FOREIGN;
}

void pp_fit_remedy(const struct pp_setting *setting, struct pp_finding *finding)
{
	unsigned int facts = facts_of(setting);

	for (size_t i = 0; !finding->remedy && i < ARRAY_SIZE(remedies); i++)
		if (remedies[i].kind == finding->kind && !(remedies[i].facts & ~facts))
			finding->remedy = remedies[i].remedy;
}
