// SPDX-License-Identifier: MIT
/* Writing the remarks of a diagnosis. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "diagnosis.h"

struct pp_remark *pp_remark(struct pp_diagnosis *diagnosis, const char *name, ...)
{
	struct pp_remark *remark = calloc(1, sizeof(*remark));
	va_list args;

	if (remark) {
		*diagnosis->end = remark;
		diagnosis->end = &remark->next;
	} else {
		remark = &diagnosis->spare;
	}
	va_start(args, name);
	vsnprintf(remark->name, sizeof(remark->name), name, args);
	va_end(args);
	return remark;
}

void pp_say(struct pp_remark *remark, enum pp_status status, const char *reason, ...)
{
	va_list args;

	remark->status = status;
	va_start(args, reason);
	vsnprintf(remark->reason, sizeof(remark->reason), reason, args);
	va_end(args);
}

void pp_advise(struct pp_remark *remark, const char *remedy, ...)
{
	va_list args;

	va_start(args, remedy);
	vsnprintf(remark->remedy, sizeof(remark->remedy), remedy, args);
	va_end(args);
}

void pp_add_line(struct pp_lines *lines, const char *line, ...)
{
	va_list args;

	if (lines->count == ARRAY_SIZE(lines->items))
		return;
	va_start(args, line);
	vsnprintf(lines->items[lines->count++], sizeof(*lines->items), line, args);
	va_end(args);
}

void pp_say_error(struct pp_remark *remark, enum pp_status status, const char *message)
{
	const char *end = strstr(message, "; ");

	pp_say(remark, status, "%.*s", (int)(end ? end - message : (long)strlen(message)), message);
	pp_advise(remark, "%s", end ? end + 2 : "look for the cause in 'sudo dmesg'");
}

const char *pp_way_to_ask_module(const struct pp_machine *facts)
{
	if (!facts->module.loaded)
		return facts->stack.is_root ? "load the module" : "load the module and use sudo";
	return facts->stack.is_root ? "mend what is said of the module" : "use sudo";
}
