// SPDX-License-Identifier: MIT
/* What a report proves beyond its verdicts, as cases that only a comparison has. */
#include "report.h"

/* They all pass, so it is a regression if one goes missing. */
static json_object *extra(json_object *cases, const char *group, const char *member)
{
	json_object *item;
	char name[128];

	snprintf(name, sizeof(name), "%s/%s", group, member);
	item = pp_get(cases, name) ?: pp_put_object(cases, name);
	pp_put_text(item, "name", name);
	pp_put_text(item, "verdict", "pass");
	pp_put_flag(item, "extra", true);
	return item;
}

static json_object *add_count(json_object *cases, json_object *summary, const char *key)
{
	json_object *item = extra(cases, "summary", key);

	pp_put_number(item, "count", pp_known(pp_get_number(summary, key)));
	return item;
}

static void add_rank(json_object *cases, json_object *rank, uint64_t judged)
{
	json_object *item;
	char number[24];

	if (!pp_get(rank, "rank"))
		return;
	snprintf(number, sizeof(number), "%" PRId64, pp_get_number(rank, "rank"));
	item = extra(cases, "rank", number);
	pp_put_number(item, "count", pp_known(pp_get_number(item, "count") + judged));
}

static void add_trace(json_object *cases, json_object *report, json_object *other)
{
	static const char *const proofs[] = { "confirmed", "peer_to_peer" };
	static const char *const uses[] = { "imports", "mappings", "transfers" };
	json_object *summary = pp_get(report, "summary"), *ranks = pp_get(report, "ranks"), *traces;
	uint64_t judged = pp_get_number(summary, "judged");

	pp_put_shared(add_count(cases, summary, "judged"), "others", pp_get(summary, "undecided"));
	for (size_t i = 0; i < ARRAY_SIZE(proofs); i++)
		pp_put_number(add_count(cases, summary, proofs[i]), "others",
			      pp_known(judged - pp_get_number(summary, proofs[i])));
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		if (pp_get(summary, uses[i]) && pp_get(pp_get(other, "summary"), uses[i]))
			add_count(cases, summary, uses[i]);
	pp_put_flag(add_count(cases, summary, "processes"), "steady", true);

	/* Two single traces may well be of different ranks. */
	if (!ranks && !pp_get(other, "ranks"))
		return;
	traces = extra(cases, "summary", "traces");
	pp_put_number(traces, "count", pp_known(ranks ? pp_length(ranks) : 1));
	pp_put_flag(traces, "steady", true);
	if (!ranks)
		add_rank(cases, report, judged);
	for (size_t i = 0; i < pp_length(ranks); i++)
		add_rank(cases, pp_item(ranks, i), pp_get_number(pp_item(ranks, i), "judged"));
}

static void add_inspect(json_object *cases, json_object *report, json_object *other)
{
	json_object *dmabuf = pp_get(report, "dmabuf"), *item;

	if (!dmabuf)
		return;
	item = extra(cases, "dmabuf", "placement");
	pp_put_shared(item, "placement", pp_get(dmabuf, "placement"));
	pp_put_shared(item, "dmabuf_size", pp_get(dmabuf, "size"));
	/* A sound table and a faulty one have no other case in common. */
	pp_put_flag(item, "extra", false);
}

static void add_measured(json_object *cases, json_object *report, const char *list, const char *key)
{
	json_object *points = pp_get(report, list);

	for (size_t i = 0; i < pp_length(points); i++) {
		json_object *item = extra(cases, list, pp_get_text(pp_item(points, i), key));

		pp_put_shared(item, "placement", pp_get(report, "placement"));
	}
}

static void add_bench(json_object *cases, json_object *report, json_object *other)
{
	add_measured(cases, report, "transfers", "engine");
	add_measured(cases, report, "imports", "attach");
}

static void add_doctor(json_object *cases, json_object *report, json_object *other)
{
	pp_put_shared(extra(cases, "summary", "answer"), "answer",
		      pp_get(pp_get(report, "summary"), "answer"));
}

/* A result without a size, such as a lost GPU, is about the whole run. */
static void add_check(json_object *cases, json_object *report, json_object *other)
{
	pp_for_each_key(entry, cases)
		if (!pp_get_number(pp_value(entry), "size"))
			pp_put_flag(pp_value(entry), "extra", true);
}

static const struct {
	const char *command;
	void (*add)(json_object *cases, json_object *report, json_object *other);
} commands[] = {
	{ "check", add_check }, { "trace", add_trace },	  { "inspect", add_inspect },
	{ "bench", add_bench }, { "doctor", add_doctor },
};

void pp_diff_add_extras(json_object *cases, json_object *report, json_object *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (pp_text_is(report, "command", commands[i].command))
			commands[i].add(cases, report, other);
}
