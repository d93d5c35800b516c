// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#include "interpose.h"

#define MAX_FRAMES 16

__thread bool inside_tracer;

void *find_original(const char *library, const char *name)
{
	void *function = dlsym(RTLD_NEXT, name), *handle;

	/* Before 2.36, glibc gives RTLD_NEXT a symbol's oldest version, not its default. */
	if (function && function != dlvsym(RTLD_NEXT, name, "IBVERBS_1.0"))
		return function;
	handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
	return (handle ? dlsym(handle, name) : NULL) ?: function;
}

static bool is_in_driver(const void *code)
{
	/* dladdr() is slow, and every free of exported memory comes here from one place. */
	static const void *known;
	Dl_info object;

	if (code == __atomic_load_n(&known, __ATOMIC_RELAXED))
		return true;
	if (!dladdr(code, &object) || !object.dli_fname || !strstr(object.dli_fname, "libze_"))
		return false;
	__atomic_store_n(&known, code, __ATOMIC_RELAXED);
	return true;
}

bool is_called_by_driver(const void *caller)
{
	void *frames[MAX_FRAMES];

	if (is_in_driver(caller))
		return true;
	/* Another preloaded library may stand between the driver and us. */
	for (int i = backtrace(frames, MAX_FRAMES); i--;)
		if (is_in_driver(frames[i]))
			return true;
	return false;
}
