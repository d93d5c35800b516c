// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "base/wording.h"
#include "cli/machine.h"
#include "judge/pattern_loops.h"
#include "report.h"
#include "report/cases.h"

static const struct {
	const char *name;
	double target;
} ratios[PP_RATIO_COUNT] = {
	[PP_CHECK_VS_READ] = { "check_vs_read", 0.9 },
	[PP_CHECK_VS_MEMCMP] = { "check_vs_memcmp", 1.5 },
	[PP_FILL_VS_MEMSET] = { "fill_vs_memset", 0.9 },
	[PP_VERIFIED_VS_RAW] = { "verified_vs_raw", 0.7 },
	[PP_VERIFIED_VS_DMATEST] = { "verified_vs_dmatest", 3 },
	[PP_WHOLE_CHECK_VS_RAW] = { "whole_check_vs_raw", 0.33 },
};

static void add_ratios(json_object *report, const struct pp_bench *bench)
{
	json_object *medians = pp_put_object(report, "ratios");
	json_object *spreads = pp_put_object(report, "spreads");

	for (int id = 0; id < PP_RATIO_COUNT; id++) {
		const struct pp_ratio *ratio = &bench->ratios[id];
		struct pp_spread spread = pp_ratio_spread(ratio);
		json_object *item;

		if (!spread.rounds)
			continue;
		pp_put_real(medians, ratios[id].name, spread.median);
		item = pp_put_object(spreads, ratios[id].name);
		pp_put_real(item, "min", spread.min);
		pp_put_real(item, "max", spread.max);
		pp_put_number(item, "rounds", pp_known(spread.rounds));
		pp_put_real(item, "target", ratios[id].target);
		pp_put_number(item, "bytes_per_second",
			      pp_known(pp_samples_spread(&ratio->ours).median));
		pp_put_number(item, "baseline_bytes_per_second",
			      pp_known(pp_samples_spread(&ratio->baseline).median));
	}
}

static void add_transfers(json_object *report, const struct pp_bench *bench)
{
	json_object *transfers = pp_put_array(report, "transfers");
	json_object *crossover = pp_put_object(report, "crossover");

	for (size_t i = 0; i < bench->transfer_count; i++) {
		const struct pp_transfer_point *point = &bench->transfers[i];
		json_object *item = pp_push_object(transfers);

		pp_put_text(item, "engine", pp_engine_names[point->engine]);
		pp_put_text(item, "direction", point->write ? "write" : "read");
		pp_put_number(item, "size", pp_known(point->size));
		pp_put_number(item, "bytes_per_second", pp_known(point->bytes_per_second));
		pp_put_number(item, "latency_ns", pp_known(point->latency_ns));
	}
	pp_put_number(crossover, "read", pp_bench_crossover(bench, false));
	pp_put_number(crossover, "write", pp_bench_crossover(bench, true));
}

static void add_imports(json_object *report, const struct pp_bench *bench)
{
	json_object *imports = pp_put_array(report, "imports");

	for (size_t i = 0; i < bench->import_count; i++) {
		const struct pp_import_point *point = &bench->imports[i];
		json_object *item = pp_push_object(imports);

		pp_put_text(item, "attach",
			    point->attach.known ? pp_attach_names[point->attach.value] : NULL);
		pp_put_number(item, "size", pp_known(point->size));
		pp_put_number(item, "attach_ns", pp_known(point->attach_ns));
		pp_put_number(item, "pin_ns",
			      (struct pp_optional){ !point->in_one_call, point->pin_ns });
		pp_put_number(item, "map_ns",
			      (struct pp_optional){ !point->in_one_call, point->map_ns });
		pp_put_number(item, "unmap_ns", pp_known(point->unmap_ns));
	}
}

/* With its family and model, since a virtual machine's name for it says little. */
static struct pp_phrase cpu_name(void)
{
	char line[256], name[64] = "", family[8] = "?", model[8] = "?";
	FILE *file = fopen("/proc/cpuinfo", "re");
	struct pp_phrase phrase = {};

	while (file && !*name && fgets(line, sizeof(line), file))
		if (sscanf(line, "cpu family : %7s", family) != 1 &&
		    sscanf(line, "model : %7s", model) != 1 &&
		    sscanf(line, "model name : %63[^\n]", name) == 1)
			snprintf(phrase.text, sizeof(phrase.text), "%s (family %s, model %s)", name,
				 family, model);
	if (file)
		fclose(file);
	return phrase;
}

json_object *pp_bench_report(const struct pp_bench *bench, uint64_t size,
			     const struct pp_stand *stand)
{
	json_object *report = pp_report_create("bench");

	pp_put_flag(report, "simulated", pp_get_flag(pp_get(report, "machine"), "simulated"));
	pp_put_number(report, "size", pp_known(size));
	pp_put_text(report, "cpu", cpu_name().text);
	pp_put_text(report, "pattern_code", pp_pattern_loops()->name);
	if (stand && stand->import.peer && stand->check.routes->peer) {
		pp_report_add_route(report, stand->check.routes);
		pp_put_text(report, "memory", stand->proof.memory);
		pp_put_text(report, "style", stand->proof.style);
		pp_put_text(report, "placement", pp_placement_names[stand->proof.placement]);
		pp_put_number(report, "staging_size",
			      pp_known(stand->check.routes->peer->lanes * PP_CHUNK));
	}
	add_ratios(report, bench);
	if (bench->transfer_count)
		add_transfers(report, bench);
	if (bench->import_count)
		add_imports(report, bench);
	for (size_t i = 0; i < bench->note_count; i++)
		pp_push_text(pp_get(report, "notes"), "%s", bench->notes[i]);
	return report;
}

static const struct pp_schema transfer_keys[] = {
	{ "engine", json_type_string, true }, { "direction", json_type_string, true },
	{ "size", json_type_int, true },      { "bytes_per_second", json_type_double },
	{ "latency_ns", json_type_double },   {},
};

static const struct pp_schema import_keys[] = {
	{ "size", json_type_int },	  { "attach_ns", json_type_double },
	{ "pin_ns", json_type_double },	  { "map_ns", json_type_double },
	{ "unmap_ns", json_type_double }, {},
};

static const struct pp_schema spread_keys[] = {
	{ "min", json_type_double },
	{ "max", json_type_double },
	{ "target", json_type_double },
	{ "bytes_per_second", json_type_double },
	{ "baseline_bytes_per_second", json_type_double },
	{},
};

static const struct pp_schema all_spreads[] = {
	{ PP_EVERY_KEY, json_type_object, .keys = spread_keys },
	{},
};

static const struct pp_schema all_ratios[] = { { PP_EVERY_KEY, json_type_double, true }, {} };
static const struct pp_schema all_sizes[] = { { PP_EVERY_KEY, json_type_int }, {} };

const struct pp_schema pp_bench_schema[] = {
	{ "simulated", json_type_boolean },
	{ "size", json_type_int },
	{ "staging_size", json_type_int },
	{ "ratios", json_type_object, .keys = all_ratios },
	{ "spreads", json_type_object, .keys = all_spreads },
	{ "transfers", json_type_array, .keys = transfer_keys },
	{ "crossover", json_type_object, .keys = all_sizes },
	{ "imports", json_type_array, .keys = import_keys },
	{},
};

/* A ratio's verdict is whether it reached its target. */
void pp_bench_cases(json_object *cases, json_object *report)
{
	pp_for_each_key(entry, pp_get(report, "ratios")) {
		json_object *spread = pp_get(pp_get(report, "spreads"), pp_key(entry));
		json_object *target = pp_get(spread, "target");
		double ratio = json_object_get_double(pp_value(entry));
		double wanted = json_object_get_double(target);
		const char *verdict = ratio >= wanted ? "pass" : "fail";
		json_object *item;

		if (target)
			item = pp_add_case(cases, pp_key(entry), verdict,
					   "the ratio is %.2f, and its target %.2f", ratio, wanted);
		else
			item = pp_add_case(cases, pp_key(entry), "skip",
					   "the ratio is %.2f, and has no target", ratio);
		pp_put_shared(item, "ratio", pp_value(entry));
		pp_put_shared(item, "spread", spread);
	}
}
