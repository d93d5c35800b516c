// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "interpose.h"
#include "queue_pairs.h"

#define CACHED 64

static struct pp_registry queue_pairs = PP_REGISTRY(struct queue_pair);
static uint64_t changes = 1;
static bool any_loopback;

struct queue_pair *queue_pairs_find(const struct ibv_qp *qp)
{
	static __thread struct cached {
		const struct ibv_qp *qp;
		uint64_t changes;
		struct queue_pair *found;
	} cache[CACHED];
	struct cached *cached = &cache[qp->qp_num % CACHED];
	uint64_t now = __atomic_load_n(&changes, __ATOMIC_ACQUIRE);

	if (cached->qp != qp || cached->changes != now) {
		*cached = (struct cached){ qp, now, pp_registry_lock(&queue_pairs, (uintptr_t)qp) };
		pp_registry_unlock(&queue_pairs);
	}
	return cached->found;
}

struct queue_pair *queue_pairs_add(const struct ibv_qp *qp)
{
	struct queue_pair fresh = { { (uintptr_t)qp, 1 } }, *pair = queue_pairs_find(qp);

	if (pair)
		return pair;
	pair = pp_registry_lock(&queue_pairs, (uintptr_t)qp) ?:
		       pp_registry_insert(&queue_pairs, &fresh.interval);
	__atomic_fetch_add(&changes, 1, __ATOMIC_RELEASE);
	pp_registry_unlock(&queue_pairs);
	return pair;
}

bool queue_pairs_is_loopback(const struct ibv_qp *qp)
{
	const struct queue_pair *pair = __atomic_load_n(&any_loopback, __ATOMIC_RELAXED) ?
						queue_pairs_find(qp) :
						NULL;

	return pair && pair->is_loopback;
}

/* The header hides this function behind a macro. */
typedef int query_port_fn(struct ibv_context *context, uint8_t port, struct ibv_port_attr *facts);

static bool leads_to_itself(struct ibv_context *context, const struct ibv_ah_attr *to)
{
	static query_port_fn *query_port;
	static typeof(ibv_query_gid) *query_gid;
	struct ibv_port_attr port = {};
	union ibv_gid gid;

	query_port = query_port ?: find_verb("ibv_query_port");
	query_gid = query_gid ?: find_verb("ibv_query_gid");
	if (to->is_global)
		return query_gid && !query_gid(context, to->port_num, to->grh.sgid_index, &gid) &&
		       !memcmp(&gid, &to->grh.dgid, sizeof(gid));
	return query_port && !query_port(context, to->port_num, &port) && port.lid &&
	       port.lid == to->dlid;
}

/* Other types, such as mlx5's DC, may choose another target with each request. */
void queue_pairs_connect(struct ibv_qp *qp, const struct ibv_ah_attr *to)
{
	bool is_loopback = (qp->qp_type == IBV_QPT_RC || qp->qp_type == IBV_QPT_UC) &&
			   leads_to_itself(qp->context, to);
	struct queue_pair *pair = is_loopback ? queue_pairs_add(qp) : queue_pairs_find(qp);

	if (pair)
		pair->is_loopback = is_loopback;
	if (is_loopback)
		__atomic_store_n(&any_loopback, true, __ATOMIC_RELAXED);
}

static void set_aside(const struct ibv_qp *qp, struct queue_pair *pair)
{
	pp_registry_take(&queue_pairs, &(struct pp_interval){ (uintptr_t)qp, 1 }, pair);
	__atomic_fetch_add(&changes, 1, __ATOMIC_RELEASE);
}

static void put_back(struct queue_pair *pair)
{
	pp_registry_add(&queue_pairs, &pair->interval);
	__atomic_fetch_add(&changes, 1, __ATOMIC_RELEASE);
}

/* It is taken out first, since another thread may get a new queue pair at this address at once. */
INTERPOSED int ibv_destroy_qp(struct ibv_qp *qp)
{
	struct queue_pair pair = {};
	int result;

	UNNOTICED(set_aside(qp, &pair));
	result = ORIGINAL(ibv_destroy_qp)(qp);
	if (result && pair.interval.length)
		UNNOTICED(put_back(&pair));
	else
		UNNOTICED(free(pair.accesses));
	return result;
}

void queue_pairs_unlock(void)
{
	queue_pairs.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
