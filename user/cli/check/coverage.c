// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/parse.h"
#include "coverage.h"
#include "harness/sweep.h"

#define PLACES_SHOWN 8

static void add_places(json_object *places, json_object *result)
{
	json_object *place = pp_get(result, "place"), *ranges = pp_get(place, "ranges");

	for (size_t i = 0; i < pp_max(pp_length(ranges), 1); i++) {
		json_object *item = pp_push_object(places), *range = pp_item(ranges, i) ?: place;

		pp_put_shared(item, "case", pp_get(result, "name"));
		pp_put_shared(item, "kind", pp_get(result, "kind"));
		pp_put_shared(item, "offset", pp_get(range, "offset"));
		pp_put_shared(item, "length", pp_get(range, "length"));
		pp_put_shared(item, "vram_offset", pp_get(range, "vram_offset"));
	}
}

static bool passed_in_vram(json_object *result)
{
	return pp_text_is(result, "verdict", "pass") && pp_text_is(result, "placement", "vram");
}

/* Every byte was compared, whether or not it was right. */
static bool was_read_in_vram(json_object *result)
{
	return pp_text_is(result, "direction", "read") && pp_text_is(result, "placement", "vram") &&
	       (pp_text_is(result, "verdict", "pass") ||
		pp_get(pp_get(result, "place"), "bad_bytes"));
}

void coverage_finish(json_object *report)
{
	json_object *sweep = pp_get(report, PP_SWEEP), *results = pp_get(report, "results");
	json_object *places = pp_put_array(sweep, "places"), *good_halves = pp_new_object();
	uint64_t covered = 0, verified = 0;

	for (size_t i = 0; sweep && i < pp_length(results); i++) {
		json_object *result = pp_item(results, i);
		const char *name = pp_get_text(result, "name");
		uint64_t size = pp_get_number(result, "size");
		struct pp_text piece;

		if (!size || !pp_glob_fits(PP_SWEEP "/*/*", name))
			continue;
		snprintf(piece.text, sizeof(piece.text), "%.*s", (int)(strrchr(name, '/') - name),
			 name);
		covered += was_read_in_vram(result) ? size : 0;
		if (passed_in_vram(result) && pp_add_to(good_halves, piece.text, 1) == 2)
			verified += size;
		if (pp_text_is(result, "verdict", "fail"))
			add_places(places, result);
	}
	json_object_put(good_halves);
	pp_put_number(sweep, "covered", pp_known(covered));
	pp_put_number(sweep, "verified", pp_known(verified));
	pp_put_real(sweep, "share",
		    (double)covered / (double)pp_max(pp_get_number(sweep, "vram_size"), 1));
}

static void print_place(struct pp_page *page, json_object *place)
{
	pp_print(page, "      %s in %s", pp_get_text(place, "kind"), pp_get_text(place, "case"));
	if (pp_get(place, "length"))
		pp_print(page, ", %s", pp_size_text(pp_get_number(place, "length")).text);
	if (pp_get(place, "offset"))
		pp_print(page, " at 0x%" PRIx64 " of its dma-buf", pp_get_number(place, "offset"));
	if (pp_get(place, "vram_offset"))
		pp_print(page, " and 0x%" PRIx64 " of VRAM", pp_get_number(place, "vram_offset"));
	pp_print(page, "\n");
}

void coverage_print(struct pp_page *page, json_object *report)
{
	json_object *sweep = pp_get(report, PP_SWEEP), *places = pp_get(sweep, "places");
	size_t count = pp_length(places);
	size_t shown = page->style.verbose ? count : pp_min(count, PLACES_SHOWN);

	if (!sweep)
		return;
	pp_print(page,
		 "Sweep: covered %.1f%% of the VRAM, which is %.0f of %.0f MiB; %.0f MiB passed\n",
		 100 * pp_get_real(sweep, "share"), pp_get_real(sweep, "covered") / MIB,
		 pp_get_real(sweep, "vram_size") / MIB, pp_get_real(sweep, "verified") / MIB);
	for (size_t i = 0; i < shown; i++)
		print_place(page, pp_item(places, i));
	if (shown < count)
		pp_print(page, "      and %zu more places; --verbose shows all\n", count - shown);
}
