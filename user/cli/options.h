/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_OPTIONS_H
#define PP_CLI_OPTIONS_H

/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "base/evidence.h"
#include "command.h"

/* For the options that several commands have in some form. */
#define GPU_FORMS "a card (gpu0), a tile (gpu0.1) or a PCI address"
#define PEER_FORMS "a DMA channel (dma0chan0), an RDMA NIC (mlx5_0), a GPU (gpu1) or a PCI address"
#define ENGINES (pp_engine_names + PP_ENGINE_DMA)
#define ENGINE_HELP                                                                         \
	"What moves the data: a DMA channel (dma), an RDMA NIC (rdma), another GPU (gpu), " \
	"or the CPU through the peer's mapping (cpu). The default is the first of these "   \
	"that works. Only dma and cpu need the module and root."
#define ENGINE_OPTION(engine)                                                    \
	{                                                                        \
		"engine", "ENGINE", ENGINE_HELP, ENGINES, .choice = &(engine),   \
							  .first = PP_ENGINE_DMA \
	}
extern const char *const memory_names[];

/* Every command has these after its own. */
extern const struct pp_option common_options[];

/* @argv starts at the command's name. Dies on a mistake, and stops at --help. */
struct invocation *parse_options(const struct pp_command *command, int argc, char **argv);

#endif
