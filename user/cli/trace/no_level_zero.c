// SPDX-License-Identifier: MIT
/* Stands in for trace.c in a build without Level Zero, whose tracer would see nothing. */
#include "cli/cli.h"
#include "level_zero/loader.h"

int trace_main(int argc, char **argv)
{
	pp_ze_load();
	die("%s", peerprobe_error());
}
