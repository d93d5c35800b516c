/* SPDX-License-Identifier: MIT */
/* What can be learnt of a machine without changing it. */
#ifndef PP_DOCTOR_FACTS_H
#define PP_DOCTOR_FACTS_H

#include "base/gpu_facts.h"
#include "base/gpu_stack.h"
#include "base/pci.h"
#include "judge/route.h"
#include "peer/candidates.h"

/* From here on there is no CONFIG_DMABUF_MOVE_NOTIFY, and moves are always announced. */
#define PP_ALWAYS_NOTIFIES PP_LINUX(7, 1)
#define PP_OLDEST_KERNEL PP_LINUX(6, 1)

/* In this order, so that the least of several is their conjunction. */
enum pp_answer {
	PP_NO = -1,
	PP_UNKNOWN,
	PP_YES,
};

struct pp_kernel_facts {
	char release[72];
	unsigned int version; /* PP_LINUX() */
	enum pp_answer p2pdma;
	enum pp_answer move_notify;
	char source[128]; /* of those two */
	bool has_backports; /* its dma-buf code is newer than its number; known only before 6.1 */
	bool amd_zen;
	bool virtual_machine;
	int ptrace_scope; /* -1 without Yama */
};

struct pp_module_facts {
	bool loaded;
	int open_error; /* from pp_module_open() */
	char open_message[256];
	char path[256]; /* where it is installed for this kernel, or "" */
	char built_for[72]; /* the release in that file, or else another that has the module */
	enum pp_answer is_signed;
	bool has_headers;
	bool by_dkms;
	char certificate[128]; /* of the key with which DKMS signs, or "" */
	bool enrolled; /* that certificate is known to be */
	bool loading_disabled;
	bool secure_boot;
	bool locked_down;
	bool signature_enforced;
};

struct pp_runtime_facts {
	int error;
	char message[256];
	struct pp_text loader_version;
	bool compression_off; /* by the environment */
	struct pp_gpu_info *devices; /* cards and tiles */
	size_t count;
};

struct pp_function {
	struct pp_text address;
	struct pp_text root_bus; /* such as "pci0000:00" */
	const struct pp_function *bridge; /* above it; NULL on a root bus */
	struct pp_text driver;
	uint16_t vendor;
	uint16_t device;
	uint16_t class; /* and subclass */
	int acs; /* the ACS control register, 0 if it has none, or -1 if it may not be read */
	int iommu_group; /* or -1 */
	int numa_node;
	enum peerprobe_iommu iommu;
};

struct pp_peer_facts {
	const struct pp_function *function;
	struct pp_candidate id;
	bool busy; /* a channel that has a client */
	struct pp_text card; /* the GPU on whose card it is, or "" */
	const char *chosen_because; /* NULL if its routes are of no interest */
	char refusal[256]; /* why the module will not borrow it, or "" */
	int *distances; /* to each GPU, as the kernel has them; NULL if it was not asked */

	/* Only of a NIC or a card. */
	bool moves; /* data, for this user */
	char unusable[512]; /* or else why not, as "cause; remedy" */
	struct pp_optional own_attach; /* the mode that its driver chooses */
	enum pp_trial *trials; /* with each GPU; NULL if it does not move data */
};

/* An Intel DSA device, which has a DMA channel for each work queue given to the kernel. */
struct pp_dsa_facts {
	unsigned int number;
	bool enabled;
	bool needs_driver_name;
	unsigned int kernel_queues;
	struct pp_text kernel_queue; /* the one with the lowest limit, or "" */
	uint64_t max_transfer;
};

struct pp_machine {
	const char *root; /* "" for this machine */
	char as_root[256]; /* the command that runs this program as root */
	struct pp_kernel_facts kernel;
	struct pp_module_facts module;
	struct pp_runtime_facts runtime;
	struct pp_gpu_stack stack;
	struct pp_function *functions; /* by address */
	size_t function_count;
	char pci_drivers[4096]; /* those that are loaded, each between spaces */
	struct pp_gpu_facts *gpus;
	size_t gpu_count;
	struct pp_candidates candidates;
	struct pp_peer_facts *peers; /* channels, RDMA NICs, every function, then the cards */
	size_t peer_count;
	const struct pp_peer_facts *named_peer; /* or NULL */
	struct pp_dsa_facts *dsas;
	size_t dsa_count;
};

void pp_machine_fini(struct pp_machine *facts);

/**
 * pp_machine_choose() - settle which GPUs and peers are of interest
 * @facts: With Level Zero's devices already added, since GPUs go by their names.
 * @gpu: A name or PCI address, or NULL for all.
 * @peer: The same. NULL stands for each DMA engine and RDMA NIC, or else the nearest function;
 *        and for each card that has another to reach.
 *
 * Return: 0, or -ENOENT with a message that lists the valid names.
 */
int pp_machine_choose(struct pp_machine *facts, const char *gpu, const char *peer);

bool pp_is_driver_loaded(const struct pp_machine *facts, const char *driver);
/* Do the kernel's boot parameters contain @text? */
bool pp_booted_with(const struct pp_machine *facts, const char *text);
bool pp_is_vfio(const struct pp_function *function);
bool pp_is_tile_of(const struct pp_gpu_info *device, const struct pp_gpu_facts *gpu);

/* The mover that is made for this kind of peer. */
enum pp_engine pp_engine_of(const struct pp_peer_facts *peer);
/* Is it a NIC or a card, whose own driver attaches? */
bool pp_needs_no_module(const struct pp_peer_facts *peer);
/* Is there a route to judge, whether or not the kernel allows it? */
bool pp_has_route(const struct pp_machine *facts, const struct pp_peer_facts *peer,
		  const struct pp_gpu_facts *gpu);
bool pp_has_any_route(const struct pp_machine *facts, const struct pp_peer_facts *peer);
enum pp_trial pp_trial_of(const struct pp_machine *facts, const struct pp_peer_facts *peer,
			  const struct pp_gpu_facts *gpu);

int pp_compare_functions(const void *a, const void *b);
/* NULL if there is none at @address. */
const struct pp_function *pp_find_function(const struct pp_machine *facts, const char *address);
/* Never NULL. */
const struct pp_function *pp_function_of(const struct pp_machine *facts,
					 const struct pp_gpu_facts *gpu);

#endif
