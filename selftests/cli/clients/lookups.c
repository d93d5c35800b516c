// SPDX-License-Identifier: GPL-2.0
/* Usage: lookups TRANSPORT. Prints what dlsym() and dlvsym() find, which trace must not change. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static void show(const char *how, const char *name, const void *found)
{
	printf("%s %s: %s, %s\n", how, name, found ? "found" : "missing",
	       dlerror() ? "an error" : "no error");
}

static void look_globally(const char *name)
{
	show("default", name, dlsym(RTLD_DEFAULT, name));
	show("next", name, dlsym(RTLD_NEXT, name));
	show("program", name, dlsym(dlopen(NULL, RTLD_NOW), name));
}

static void look_in(void *transport, const char *name)
{
	int (*finds)(const char *name) = dlsym(transport, "transport_finds");

	show("handle", name, dlsym(transport, name));
	show("version", name, dlvsym(transport, name, "IBVERBS_1.1"));
	printf("the transport, %s: %d\n", name, finds(name));
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "ibv_reg_mr", "ibv_reg_dmabuf_mr",
					     "cxil_map",   "ibv_alloc_pd",
					     "close",	   "nonesuch" };
	void *transport;

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		look_globally(names[i]);
	/* The tracer's own lookups must not clear it. */
	dlopen("nonesuch", RTLD_NOW);
	show("after", "write", write(STDOUT_FILENO, "", 0) ? argv : NULL);
	transport = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	for (size_t i = 0; transport && i < sizeof(names) / sizeof(*names); i++)
		look_in(transport, names[i]);
	printf("the old ibv_reg_mr is %s\n",
	       dlvsym(transport, "ibv_reg_mr", "IBVERBS_1.0") == dlsym(transport, "ibv_reg_mr") ?
		       "the same" :
		       "another");
	return !transport;
}
