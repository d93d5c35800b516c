// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>

#include "exit.h"
#include "report/page.h"

PP_PRINTF(1, 0) static void print_line(const char *format, va_list args)
{
	struct pp_page page = { stderr };
	char message[1024];

	vsnprintf(message, sizeof(message), format, args);
	pp_print(&page, "peerprobe: %s\n", message);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args);
	va_end(args);
	exit(PP_EXIT_SETUP);
}
