// SPDX-License-Identifier: MIT
#include "cli.h"

int diff_main(int argc, char **argv)
{
	die("diff is not implemented");
}
