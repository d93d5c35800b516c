// SPDX-License-Identifier: MIT
#include "quirks.h"
#include "references.h"

bool pp_ze_is_referenced(ze_context_handle_t context, const struct peerprobe_location *allocation)
{
	/* On Linux this gives the fd too, and it is the only request that takes no reference. */
	ze_external_memory_export_win32_handle_t peek = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_WIN32,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_WIN32,
	};
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
		.pNext = &peek,
	};

	return allocation->type != PEERPROBE_MEMORY_SHARED &&
	       allocation->length <= pp_ze_pools(NULL).largest_allocation &&
	       !pp_ze_try(zeMemGetAllocProperties, context, allocation->base, &properties, NULL) &&
	       pp_ze_has_handle(context, (uintptr_t)peek.handle);
}
