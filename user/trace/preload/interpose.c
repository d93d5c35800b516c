// SPDX-License-Identifier: MIT
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "interpose.h"
#include "trace/backtrace.h"

#define MAX_FRAMES 16

__thread bool inside_tracer;

struct search {
	const char *stem;
	char path[PATH_MAX];
};

static int match(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;
	const char *name = basename(info->dlpi_name);

	if (strncmp(name, search->stem, strlen(search->stem)) != 0)
		return 0;
	return snprintf(search->path, sizeof(search->path), "%s", info->dlpi_name);
}

/*
 * The library may have been loaded privately, and be a copy with a suffix to its name, as in a
 * Python wheel. Our handle keeps it, and so the result, valid.
 */
static void *find(const char *library, const char *name)
{
	struct search search = { library };
	void *handle = dl_iterate_phdr(match, &search) ?
			       dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) :
			       NULL;
	void *function = dlsym(RTLD_NEXT, name);

	/* Before 2.36, glibc gives RTLD_NEXT a symbol's oldest version, not its default. */
	if (!function || function == dlvsym(RTLD_NEXT, name, "IBVERBS_1.0"))
		function = (handle ? dlsym(handle, name) : NULL) ?: function;
	dlerror();
	return function;
}

void *find_original(enum stand_in function)
{
	static struct {
		const char *name, *library;
		void *original;
	} known[] = {
#define STAND_IN(name, library) { #name, library },
#include "stand_ins.def"
	};
	void *original = __atomic_load_n(&known[function].original, __ATOMIC_RELAXED);

	if (!original) {
		UNNOTICED(original = find(known[function].library, known[function].name));
		__atomic_store_n(&known[function].original, original, __ATOMIC_RELAXED);
	}
	return original;
}

void *find_verb(const char *name)
{
	return find("libibverbs", name);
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
	void *frames[PP_BACKTRACE_DEPTH];
	int depth;

	if (is_in_driver(caller))
		return true;
	/* Another preloaded library may stand between the driver and us. */
	depth = pp_backtrace(frames);
	for (int i = pp_min(depth, MAX_FRAMES); i--;)
		if (is_in_driver(frames[i]))
			return true;
	return false;
}
