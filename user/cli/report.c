// SPDX-License-Identifier: MIT
#include "cli.h"

int report_main(int argc, char **argv)
{
	die("report is not implemented");
}
