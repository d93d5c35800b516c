// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "base/wording.h"
#include "fleet.h"
#include "report/schema.h"
#include "report/text.h"

/* These stand for the kind, in a run that was stopped with no failure and in a damaged file. */
#define INCOMPLETE "incomplete"
#define UNREADABLE "unreadable"

const struct pp_trait pp_traits[] = {
	{ "kernel", "kernel" },	    { "runtime", "runtime" },
	{ "iommu", "IOMMU" },	    { "route", "route" },
	{ "path", "path" },	    { "gpu", "GPU" },
	{ "peer", "peer" },	    { "product", "product" },
	{ "version", "peerprobe" }, {},
};

static void put_traits(json_object *traits, json_object *check)
{
	json_object *machine = pp_get(check, "machine"),
		    *peer = pp_item(pp_get(machine, "peers"), 0);
	char route[96] = "";

	if (peer)
		pp_append(route, sizeof(route), "%s", pp_get_text(peer, "engine"));
	if (pp_get(peer, "distance"))
		pp_append(route, sizeof(route), ", distance %" PRId64,
			  pp_get_number(peer, "distance"));
	else if (peer && !pp_text_is(peer, "witness", "accounting"))
		pp_append(route, sizeof(route), ", no route");

	pp_put_text(traits, "kernel", pp_get_text(machine, "kernel"));
	pp_put_text(traits, "runtime", pp_get_text(machine, "runtime"));
	pp_put_text(traits, "iommu", pp_get_text(machine, "iommu"));
	pp_put_text(traits, "route", route);
	if (pp_get(peer, "shares_switch"))
		pp_put_text(traits, "path",
			    pp_get_flag(peer, "shares_switch") ? "through a switch" :
								 "through the host bridge");
	pp_put_text(traits, "gpu", pp_get_text(pp_item(pp_get(machine, "devices"), 0), "model"));
	pp_put_text(traits, "peer", pp_get_text(peer, "driver"));
	pp_put_text(traits, "product", pp_get_text(machine, "product"));
	pp_put_text(traits, "version", pp_get_text(check, "version"));
}

json_object *pp_fleet_create(void)
{
	json_object *fleet = pp_new_object();

	pp_put_number(fleet, "format", pp_known(PP_REPORT_FORMAT));
	pp_put_text(fleet, "command", "report");
	pp_put_text(fleet, "version", PP_VERSION);
	pp_put_text(fleet, "date", NULL);
	pp_put_flag(fleet, "complete", true);
	pp_put_flag(pp_put_object(fleet, "machine"), "simulated", false);
	pp_put_array(fleet, "notes");
	pp_put_array(fleet, "results");
	pp_put_array(fleet, "faults");
	return fleet;
}

static json_object *fault_of_kind(json_object *fleet, const char *kind)
{
	json_object *faults = pp_get(fleet, "faults"), *fault;

	for (size_t i = 0; i < pp_length(faults); i++)
		if (pp_text_is(pp_item(faults, i), "kind", kind))
			return pp_item(faults, i);
	fault = pp_push_object(faults);
	pp_put_text(fault, "kind", kind);
	pp_put_object(fault, "cases");
	return fault;
}

static void add_failure(json_object *fleet, json_object *item, json_object *result)
{
	static const char *const keys[] = { "name", "reason", "details", "remedy", "rerun" };
	const char *kind = *pp_get_text(result, "kind") ? pp_get_text(result, "kind") : INCOMPLETE;
	json_object *fault = fault_of_kind(fleet, kind), *example;

	if (pp_add_to(pp_get(item, "faults"), kind, 1) == 1 && result)
		pp_push_text(pp_get(item, "details") ?: pp_put_array(item, "details"),
			     "%s in %s: %s", kind, pp_get_text(result, "name"),
			     pp_get_text(result, "reason"));
	if (!pp_get(item, "kind"))
		pp_put_shared(item, "kind", pp_get(result, "kind"));
	if (!result)
		return;
	/* The result of a run that hung names the case at hand. */
	pp_add_to(pp_get(fault, "cases"),
		  pp_get_text(result, pp_get(result, "case") ? "case" : "name"), 1);
	if (pp_get(fault, "example"))
		return;
	example = pp_put_object(fault, "example");
	pp_put_shared(example, "file", pp_get(item, "file"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pp_put_shared(example, keys[i], pp_get(result, keys[i]));
}

void pp_fleet_add(json_object *fleet, json_object *check, const char *file)
{
	json_object *machine = pp_get(check, "machine"), *results = pp_get(check, "results");
	json_object *item = pp_push_object(pp_get(fleet, "results"));
	struct pp_totals totals = pp_totals_of(results);
	bool complete = pp_get_flag(check, "complete");
	const char *verdict = totals.passed || totals.xfailed ? "pass" : "skip";
	char reason[256];

	snprintf(reason, sizeof(reason), "%s%s", pp_totals_text(totals).text,
		 complete ? "" : "; the run is incomplete");
	pp_put_text(item, "name",
		    *pp_get_text(machine, "host") ? pp_get_text(machine, "host") : file);
	pp_put_text(item, "verdict", totals.failed || !complete ? "fail" : verdict);
	pp_put_text(item, "reason", reason);
	pp_put_text(item, "file", file);
	pp_put_shared(item, "date", pp_get(check, "date"));
	pp_put_flag(item, "complete", complete);
	pp_put_shared(item, "summary", pp_get(check, "summary"));
	put_traits(pp_put_object(item, "traits"), check);
	pp_put_object(item, "faults");
	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_outcome_of(pp_item(results, i)) == PP_FAILED)
			add_failure(fleet, item, pp_item(results, i));
	if (!complete && !totals.failed)
		add_failure(fleet, item, NULL);

	if (pp_get_flag(machine, "simulated"))
		pp_put_flag(pp_get(fleet, "machine"), "simulated", true);
	if (strcmp(pp_get_text(check, "date"), pp_get_text(fleet, "date")) > 0)
		pp_put_shared(fleet, "date", pp_get(check, "date"));
}

void pp_fleet_add_unreadable(json_object *fleet, const char *file, const char *why)
{
	json_object *item = pp_push_object(pp_get(fleet, "results")), *failure = pp_new_object();

	pp_put_text(item, "name", file);
	pp_put_text(item, "verdict", "fail");
	pp_put_text(item, "reason", why);
	pp_put_text(item, "file", file);
	pp_put_object(item, "faults");
	pp_put_text(failure, "name", "report");
	pp_put_text(failure, "kind", UNREADABLE);
	pp_put_text(failure, "reason", why);
	add_failure(fleet, item, failure);
	json_object_put(failure);
}

/* Several runs of one host are told apart by their files, or else by their order. */
static void make_names_unique(json_object *results)
{
	json_object *hosts = pp_new_object(), *names = pp_new_object();

	for (size_t i = 0; i < pp_length(results); i++)
		pp_add_to(hosts, pp_get_text(pp_item(results, i), "name"), 1);
	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *item = pp_item(results, i);
		char name[512] = "";

		pp_append(name, sizeof(name), "%.200s", pp_get_text(item, "name"));
		if (pp_get_number(hosts, pp_get_text(item, "name")) > 1)
			pp_append(name, sizeof(name), ":%.200s", pp_get_text(item, "file"));
		if (pp_add_to(names, name, 1) > 1)
			pp_append(name, sizeof(name), ":%zu", i + 1);
		pp_put_text(item, "name", name);
	}
	json_object_put(hosts);
	json_object_put(names);
}

static int compare_machines(const void *first, const void *second)
{
	json_object *a = *(json_object *const *)first, *b = *(json_object *const *)second;

	return pp_text_is(b, "verdict", "fail") - pp_text_is(a, "verdict", "fail") ?:
		       strverscmp(pp_get_text(a, "name"), pp_get_text(b, "name"));
}

/* The traits on which the machines that have @kind agree, or all machines if that is NULL. */
static json_object *shared_traits(json_object *results, const char *kind)
{
	json_object *shared = NULL;

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *item = pp_item(results, i), *traits = pp_get(item, "traits");
		bool is_first = !shared;

		if (!traits || (kind && !pp_get(pp_get(item, "faults"), kind)))
			continue;
		shared = shared ?: pp_new_object();
		for (const struct pp_trait *trait = pp_traits; trait->key; trait++)
			if (is_first)
				pp_put_shared(shared, trait->key, pp_get(traits, trait->key));
			else if (!pp_same_value(shared, traits, trait->key))
				pp_put_shared(shared, trait->key, NULL);
	}
	return shared;
}

/* A run that does not say is not known to differ. */
static bool differs(json_object *item, json_object *shared, const char *key)
{
	json_object *traits = pp_get(item, "traits");

	return pp_get(shared, key) && pp_get(traits, key) && !pp_same_value(traits, shared, key);
}

static void explain_fault(json_object *fault, json_object *results)
{
	const char *kind = pp_get_text(fault, "kind");
	json_object *shared = shared_traits(results, kind), *unlike = pp_new_object();
	json_object *machines = pp_put_array(fault, "machines"),
		    *common = pp_put_array(fault, "common");
	int64_t others = 0, alike = 0;

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *item = pp_item(results, i);
		bool is_alike = true;

		if (pp_get(pp_get(item, "faults"), kind)) {
			pp_push_shared(machines, pp_get(item, "name"));
			continue;
		}
		/* Nothing is known of a machine whose file is damaged. */
		if (!shared || !pp_get(item, "traits"))
			continue;
		for (const struct pp_trait *trait = pp_traits; trait->key; trait++) {
			pp_add_to(unlike, trait->key, differs(item, shared, trait->key));
			is_alike &= !differs(item, shared, trait->key);
		}
		others++;
		alike += is_alike;
	}
	for (const struct pp_trait *trait = pp_traits; trait->key; trait++) {
		json_object *item = pp_get_number(unlike, trait->key) ? pp_push_object(common) :
									NULL;

		pp_put_text(item, "trait", trait->key);
		pp_put_shared(item, "value", pp_get(shared, trait->key));
		pp_put_number(item, "others", pp_known(others - pp_get_number(unlike, trait->key)));
	}
	pp_put_number(fault, "others", pp_known(others));
	pp_put_number(fault, "others_with_all", pp_known(alike));
	json_object_put(shared);
	json_object_put(unlike);
}

void pp_fleet_finish(json_object *fleet)
{
	json_object *results = pp_get(fleet, "results"), *faults = pp_get(fleet, "faults");
	json_object *machine = pp_get(fleet, "machine"), *shared;

	if (!results)
		return;
	make_names_unique(results);
	json_object_array_sort(results, compare_machines);
	for (size_t i = 0; i < pp_length(faults); i++)
		explain_fault(pp_item(faults, i), results);

	shared = shared_traits(results, NULL);
	pp_put_shared(fleet, "traits", shared);
	pp_put_text(machine, "host", pp_counted(pp_length(results), "machine", "machines").text);
	for (size_t i = 0; i < 3; i++)
		pp_put_shared(machine, pp_traits[i].key, pp_get(shared, pp_traits[i].key));
	json_object_put(shared);
}

static const struct pp_schema fault_keys[] = {
	{ "kind", json_type_string, true },
	{ "machines", json_type_array, true },
	{ "cases", json_type_object },
	{ "common", json_type_array },
	{ "others", json_type_int },
	{ "others_with_all", json_type_int },
	{},
};

const struct pp_schema pp_fleet_schema[] = {
	{ "results", json_type_array, true, .keys = pp_result_schema, .unique_names = true },
	{ "faults", json_type_array, true, .keys = fault_keys },
	{},
};
