// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "verbs.h"

struct pp_verbs_functions pp_verbs;

static char load_failure[256];

/* By version, since the oldest of most of them is for other structs than the header's. */
static void *require(void *library, const char *name, const char *version)
{
	void *function = dlvsym(library, name, version);

	if (!function)
		snprintf(load_failure, sizeof(load_failure),
			 "libibverbs is too old to have %s; install rdma-core 34 or later", name);
	return function;
}

static void load_once(void)
{
	void *library = dlopen("libibverbs.so.1", RTLD_NOW);

	if (!library) {
		snprintf(
			load_failure, sizeof(load_failure),
			"there is no libibverbs (%s); install it with its providers, from rdma-core",
			dlerror());
		return;
	}
#define FUNCTION(name, version) (pp_verbs.name = require(library, #name, "IBVERBS_" version))
#include "functions.h"
}

int pp_verbs_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_once);
	return *load_failure ? pp_fail(-EOPNOTSUPP, "%s", load_failure) : 0;
}
