// SPDX-License-Identifier: MIT
#include "base/parse.h"
#include "report.h"
#include "report/text.h"

#define GIGA 1e9
#define KILO 1e3

static void print_heading(struct pp_page *page, json_object *report, const char *heading)
{
	pp_print(page, "\n");
	pp_print_in(page, PP_BOLD, "%s", heading);
	if (pp_get_flag(report, "simulated"))
		pp_print_in(page, PP_YELLOW, "  (simulated)");
	pp_print(page, "\n");
}

static void print_ratios(struct pp_page *page, json_object *report)
{
	json_object *ratios = pp_get(report, "ratios");

	if (!pp_first_entry(ratios))
		return;
	print_heading(page, report,
		      "Ratio                 median    min    max  target    GB/s  against");
	pp_for_each_key(entry, ratios) {
		json_object *spread = pp_get(pp_get(report, "spreads"), pp_key(entry));
		double median = pp_get_real(ratios, pp_key(entry));

		pp_print(page, "%-21s %6.2f %6.2f %6.2f  %6.2f %7.2f  %7.2f", pp_key(entry), median,
			 pp_get_real(spread, "min"), pp_get_real(spread, "max"),
			 pp_get_real(spread, "target"),
			 pp_get_real(spread, "bytes_per_second") / GIGA,
			 pp_get_real(spread, "baseline_bytes_per_second") / GIGA);
		if (median < pp_get_real(spread, "target"))
			pp_print_in(page, PP_YELLOW, "  below target");
		pp_print(page, "\n");
	}
}

static const struct {
	const char *name;
	const char *heading;
} engines[] = { { "dma", "DMA" }, { "rdma", "RDMA" }, { "gpu", "GPU" }, { "cpu", "CPU" } };

static bool has_engine(json_object *transfers, const char *engine)
{
	for (size_t i = 0; i < pp_length(transfers); i++)
		if (pp_text_is(pp_item(transfers, i), "engine", engine))
			return true;
	return false;
}

static void print_point(struct pp_page *page, json_object *transfers, json_object *like,
			const char *engine)
{
	for (size_t i = 0; i < pp_length(transfers); i++) {
		json_object *point = pp_item(transfers, i);

		if (pp_same_value(point, like, "size") && pp_same_value(point, like, "direction") &&
		    pp_text_is(point, "engine", engine)) {
			pp_print(page, " %10.3f %10.1f",
				 pp_get_real(point, "bytes_per_second") / GIGA,
				 pp_get_real(point, "latency_ns") / KILO);
			return;
		}
	}
	pp_print(page, " %10s %10s", "-", "-");
}

static void print_transfers(struct pp_page *page, json_object *report, const char *direction)
{
	json_object *transfers = pp_get(report, "transfers");
	json_object *crossover = pp_get(report, "crossover");
	const char *last = "";
	char heading[128] = "";

	pp_append(heading, sizeof(heading), "Peer %-5s", direction);
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		if (!has_engine(transfers, engines[i].name))
			continue;
		pp_append(heading, sizeof(heading), " %5s GB/s %7s us", engines[i].heading,
			  engines[i].heading);
		last = engines[i].name;
	}
	print_heading(page, report, heading);
	for (size_t i = 0; i < pp_length(transfers); i++) {
		json_object *point = pp_item(transfers, i);

		/* The last engine has every size: only a DMA channel may need alignment. */
		if (!pp_text_is(point, "direction", direction) ||
		    !pp_text_is(point, "engine", last))
			continue;
		pp_print(page, "%10s", pp_size_text(pp_get_number(point, "size")).text);
		for (size_t j = 0; j < ARRAY_SIZE(engines); j++)
			if (has_engine(transfers, engines[j].name))
				print_point(page, transfers, point, engines[j].name);
		pp_print(page, "\n");
	}
	if (pp_get(crossover, direction))
		pp_print(page, "DMA overtakes the CPU at %s\n",
			 pp_size_text(pp_get_number(crossover, direction)).text);
	else if (has_engine(transfers, "dma"))
		pp_print(page, "DMA does not overtake the CPU at these sizes\n");
}

static void print_imports(struct pp_page *page, json_object *report)
{
	static const char *const steps[] = { "attach_ns", "pin_ns", "map_ns", "unmap_ns" };
	json_object *imports = pp_get(report, "imports");

	print_heading(page, report,
		      "Import               attach us     pin us     map us   unmap us");
	for (size_t i = 0; i < pp_length(imports); i++) {
		json_object *point = pp_item(imports, i);

		pp_print(page, "%10s %-8s", pp_size_text(pp_get_number(point, "size")).text,
			 pp_get_text(point, "attach"));
		for (size_t j = 0; j < ARRAY_SIZE(steps); j++)
			if (pp_get(point, steps[j]))
				pp_print(page, " %10.1f", pp_get_real(point, steps[j]) / KILO);
			else
				pp_print(page, " %10s", "-");
		pp_print(page, "\n");
	}
}

void pp_bench_text(struct pp_page *page, json_object *report)
{
	pp_text_machine(page, "", report);
	if (pp_get(report, "cpu"))
		pp_print(page, "CPU     %s\n", pp_get_text(report, "cpu"));
	pp_print(page, "Buffer  %s", pp_size_text(pp_get_number(report, "size")).text);
	if (pp_get(report, "memory"))
		pp_print(page, " of %s/%s in %s, staged in %s", pp_get_text(report, "memory"),
			 pp_get_text(report, "style"), pp_get_text(report, "placement"),
			 pp_size_text(pp_get_number(report, "staging_size")).text);
	pp_print(page, ", %s code\n", pp_get_text(report, "pattern_code"));

	print_ratios(page, report);
	if (pp_get(report, "transfers")) {
		print_transfers(page, report, "read");
		print_transfers(page, report, "write");
	}
	if (pp_get(report, "imports"))
		print_imports(page, report);
	pp_text_notes(page, "", report);
}
