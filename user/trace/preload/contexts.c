// SPDX-License-Identifier: MIT
#include "contexts.h"
#include "interpose.h"

#define MAX_CONTEXTS 1024

static struct context contexts[MAX_CONTEXTS];
static struct ibv_context *names[MAX_CONTEXTS]; /* apart, to be searched quickly */
static unsigned int used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct context *contexts_find(const struct ibv_context *verbs)
{
	unsigned int count = __atomic_load_n(&used, __ATOMIC_ACQUIRE);

	for (unsigned int i = 0; i < count; i++)
		if (__atomic_load_n(&names[i], __ATOMIC_ACQUIRE) == verbs)
			return &contexts[i];
	return NULL;
}

struct context *contexts_add(struct ibv_context *verbs, uint8_t nic,
			     void (*patch)(struct ibv_context_ops *ops))
{
	struct context *context = contexts_find(verbs);
	unsigned int place;

	if (context)
		return context;
	pthread_mutex_lock(&lock);
	context = contexts_find(verbs);
	if (!context) {
		context = contexts_find(NULL) ?: (used < MAX_CONTEXTS ? &contexts[used] : NULL);
		if (context) {
			place = context - contexts;
			*context = (struct context){ place + 1, nic, verbs->ops };
			__atomic_store_n(&names[place], verbs, __ATOMIC_RELEASE);
			__atomic_store_n(&used, pp_max(used, place + 1), __ATOMIC_RELEASE);
			patch(&verbs->ops);
		}
	}
	pthread_mutex_unlock(&lock);
	return context;
}

/* Closing it ends its registrations too. */
INTERPOSED int ibv_close_device(struct ibv_context *verbs)
{
	struct context *context = verbs ? contexts_find(verbs) : NULL;

	if (context) {
		UNNOTICED(regions_remove_all(context->space));
		verbs->ops = context->original;
		__atomic_store_n(&names[context - contexts], NULL, __ATOMIC_RELEASE);
	}
	return ORIGINAL(ibv_close_device)(verbs);
}

void contexts_unlock(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
