// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since explanations come in whole sentences. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/wording.h"
#include "unseen.h"

/* Python and ldd run these, which are static and use no GPU. */
static char allowed[PP_LIST_SIZE] = "ldconfig,ldconfig.real,ld-linux*.so.*";

static const char *const causes[PP_STAGES] = {
	[PP_STAGE_LOG] =
		"the tracer did not start in it. It may be static or setuid, have lost LD_PRELOAD "
		"or PEERPROBE_TRACE_LOG, be unable to read trace.so, or have both a network "
		"namespace and a user or /proc of its own. Run trace directly on it, or if it uses "
		"no GPU, name it in --allow-unseen",
	[PP_STAGE_HOOKS] =
		"it uses Level Zero without the tracing layer. Install libze1, and leave "
		"ZE_ENABLE_TRACING_LAYER=1 in its environment",
};

int unseen_allow(const char *list)
{
	if (!*list || strchr(list, '/'))
		return pp_fail(-EINVAL, "give the names of programs, without their directories");
	if (strlen(allowed) + strlen(list) + 1 >= sizeof(allowed))
		return pp_fail(-E2BIG, "the list is too long; use patterns such as 'tool-*'");
	pp_append(allowed, sizeof(allowed), ",%s", list);
	return 0;
}

static bool is_allowed(const char *program)
{
	char list[sizeof(allowed)], *rest = memcpy(list, allowed, sizeof(list));

	while (rest)
		if (!fnmatch(strsep(&rest, ","), program, 0))
			return true;
	return false;
}

static uint64_t count_awaited(const struct pp_trace_awaited *awaited, const char *cause,
			      json_object *notes)
{
	char name[sizeof(awaited->name)];
	uint32_t count = awaited->count;

	if (!count)
		return 0;
	snprintf(name, sizeof(name), "%.*s", (int)sizeof(name) - 1,
		 *awaited->name ? awaited->name : "(unknown)");
	if (is_allowed(name))
		return 0;
	if (notes)
		pp_push_text(notes, "%s of '%s' went unseen: %s",
			     pp_counted(count, "run", "runs").text, name, cause);
	return count;
}

uint64_t unseen_count(const struct pp_trace_owner *owner, json_object *notes)
{
	uint64_t count = pp_trace_log_is_held(owner);

	if (count && notes)
		pp_push_text(notes, "%s, so the rest of its run went unseen; %s",
			     "a process that uses Level Zero outlived the program",
			     "have the program wait for its children");
	for (size_t stage = 0; stage < PP_STAGES; stage++)
		for (size_t i = 0; i < PP_TRACE_PROGRAMS; i++)
			count += count_awaited(&owner->log->awaited[stage][i], causes[stage],
					       notes);
	return count;
}
