// SPDX-License-Identifier: MIT
#include "render.h"
#include "text.h"

void pp_render_trace_text(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *unseen = pp_get(report, "blind_spots");
	int64_t findings = pp_get_number(summary, "findings");
	int64_t judged = pp_get_number(summary, "judged");

	pp_text_failures(page, pp_get(report, "findings"));
	pp_text_notes(page, "", report);

	if (!judged) {
		pp_print_in(page, PP_YELLOW, "No registration was judged, so this is no pass.\n");
		pp_print(page,
			 "It saw %" PRId64 " allocations and %" PRId64 " exports in %" PRId64
			 " processes that use Level Zero. It cannot see:\n",
			 pp_get_number(summary, "allocations"), pp_get_number(summary, "exports"),
			 pp_get_number(summary, "processes"));
		for (size_t i = 0; i < pp_length(unseen); i++)
			pp_print(page, "  - %s\n", pp_as_text(pp_item(unseen, i)));
	}
	if (pp_get_number(summary, "confirmed") > pp_get_number(summary, "peer_to_peer"))
		pp_print(page, "note  only %" PRId64 " were confirmed by DMA in VRAM; %s\n",
			 pp_get_number(summary, "peer_to_peer"),
			 "the rest by the CPU, or in system memory");
	if (pp_get_number(report, "program_status"))
		pp_print(page, "The program ended with status %" PRId64 ".\n",
			 pp_get_number(report, "program_status"));
	pp_print_in(page, findings ? PP_RED : PP_BOLD,
		    "registrations: %" PRId64 " judged (%" PRId64 " by content), %" PRId64
		    " undecided; findings: %" PRId64 "\n",
		    judged, pp_get_number(summary, "confirmed"),
		    pp_get_number(summary, "undecided"), findings);
}
