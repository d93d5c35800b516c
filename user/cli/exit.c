// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>

#include "exit.h"
#include "report/page.h"

void die(const char *format, ...)
{
	struct pp_page page = { stderr };
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	pp_print(&page, "peerprobe: %s\n", message);
	exit(PP_EXIT_SETUP);
}
