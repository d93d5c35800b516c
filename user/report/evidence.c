// SPDX-License-Identifier: MIT
#include <string.h>

#include "evidence.h"

/* Without --verbose. The first frame of a step is often only a wrapper. */
#define FRAMES_OF_CALL 6
#define FRAMES_OF_STEP 2

static void print_arguments(struct pp_page *page, const char *prefix, json_object *finding)
{
	static const struct {
		const char *key, *label;
	} facts[] = { { "fd", "fd" },	{ "iova", "iova" }, { "length", "length" },
		      { "gpu", "GPU" }, { "nic", "NIC" },   { "errno", "errno" } };
	size_t shown = 0;

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (pp_get(finding, facts[i].key))
			pp_print(page, "%s%s %s", shown++ ? ", " : prefix, facts[i].label,
				 json_object_get_string(pp_get(finding, facts[i].key)));
	if (pp_get(finding, "error"))
		pp_print(page, " (%s)", pp_get_text(finding, "error"));
	if (shown)
		pp_print(page, "\n");
}

static void print_frames(struct pp_page *page, const char *prefix, json_object *site, size_t most)
{
	json_object *frames = pp_get(site, "backtrace");

	for (size_t i = 0; i < pp_length(frames) && (i < most || page->style.verbose); i++) {
		json_object *frame = pp_item(frames, i);

		pp_print(page, "%s  #%zu %s", prefix, i,
			 pp_get(frame, "function") ? pp_get_text(frame, "function") : "?");
		if (pp_get(frame, "file"))
			pp_print(page, " at %s:%" PRId64, basename(pp_get_text(frame, "file")),
				 pp_get_number(frame, "line"));
		pp_print(page, " (%s+0x%" PRIx64 ")\n", pp_get_text(frame, "library"),
			 pp_get_number(frame, "offset"));
		if (pp_text_is(frame, "function", "main"))
			break;
	}
}

void pp_text_evidence(struct pp_page *page, const char *prefix, json_object *finding)
{
	json_object *history = pp_get(finding, "history");

	if (!history)
		return;
	print_arguments(page, prefix, finding);
	if (pp_get(finding, "library_path"))
		pp_print(page, "%scalled from %s, build id %s\n", prefix,
			 pp_get_text(finding, "library_path"),
			 pp_get(finding, "build_id") ? pp_get_text(finding, "build_id") : "none");
	print_frames(page, prefix, finding, FRAMES_OF_CALL);
	for (size_t i = 0; i < pp_length(history); i++) {
		json_object *step = pp_item(history, i);

		pp_print(page, "%s%s%s%s in pid %" PRId64 "\n", prefix, pp_get_text(step, "step"),
			 pp_get(step, "call") ? " by " : "", pp_get_text(step, "call"),
			 pp_get_number(step, "pid"));
		print_frames(page, prefix, step, FRAMES_OF_STEP);
	}
}
