// SPDX-License-Identifier: MIT
#include "render.h"
#include "text.h"

void pp_render_doctor_text(struct pp_page *page, json_object *report)
{
	pp_text_machine(page, "", report);
}
