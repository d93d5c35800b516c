// SPDX-License-Identifier: GPL-2.0
/* Hooking a tracing layer that is older than the headers we were built with. */
#include "level_zero/hooks.h"

#include "kselftest_harness.h"

static bool enabled;

static ze_result_t create(const zel_tracer_desc_t *desc, zel_tracer_handle_t *tracer)
{
	return ZE_RESULT_SUCCESS;
}

static ze_result_t set_enabled(zel_tracer_handle_t tracer, ze_bool_t enable)
{
	enabled = enable;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_table(ze_api_version_t version, zel_tracer_dditable_t *table)
{
	if (version >= ZE_API_VERSION_CURRENT)
		return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
	*table = (zel_tracer_dditable_t){ .pfnCreate = create, .pfnSetEnabled = set_enabled };
	return ZE_RESULT_SUCCESS;
}

/* Hidden, so that they stand in for libc's in this program only, and not in a sanitizer. */
__attribute__((visibility("hidden"))) void *dlopen(const char *name, int flags)
{
	return &enabled;
}

__attribute__((visibility("hidden"))) void *dlsym(void *library, const char *name)
{
	return strcmp(name, "zelGetTracerApiProcAddrTable") == 0 ? get_table : NULL;
}

TEST(layer_older_than_our_headers_is_hooked)
{
	EXPECT_EQ(0, pp_hooks_install(&(struct pp_hooks){}));
	EXPECT_TRUE(enabled);
}

TEST_HARNESS_MAIN
