// SPDX-License-Identifier: MIT
#include "cli.h"

int doctor_main(int argc, char **argv)
{
	die("doctor is not implemented");
}
