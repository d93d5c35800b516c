/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_OPTIONS_H
#define PP_CLI_OPTIONS_H

#include "command.h"

/* For the options that several commands have in some form. */
#define GPU_FORMS "a card (gpu0), a tile (gpu0.1) or a PCI address"
#define PEER_FORMS "a DMA channel (dma0chan0), an RDMA NIC (mlx5_0) or a PCI address"
extern const char *const memory_names[];

/* Every command has these after its own. */
extern const struct pp_option common_options[];

/* @argv starts at the command's name. Dies on a mistake, and stops at --help. */
struct invocation *parse_options(const struct pp_command *command, int argc, char **argv);

#endif
