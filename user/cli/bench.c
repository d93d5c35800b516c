// SPDX-License-Identifier: MIT
#include "cli.h"

int bench_main(int argc, char **argv)
{
	die("bench is not implemented");
}
