// SPDX-License-Identifier: MIT
/* The part of the PCI tree that lies between one GPU and its peers, as a list with depths. */
#include <stdio.h>
#include <string.h>

#include "report.h"

struct tree {
	json_object *nodes;
	const struct pp_machine *facts;
	const struct pp_remark *remarks;
	const struct pp_gpu_facts *gpu;
};

/* The GPU's route that follows @route, or its first. */
static const struct pp_remark *next_route(const struct tree *tree, const struct pp_remark *route)
{
	route = route ? route->next : tree->remarks;
	while (route && route->gpu != tree->gpu)
		route = route->next;
	return route;
}

static bool is_drawn(const struct tree *tree, const struct pp_function *function)
{
	for (const struct pp_remark *route = NULL; (route = next_route(tree, route));)
		if (pp_is_under(route->peer->function, function))
			return true;
	return pp_is_under(pp_function_of(tree->facts, tree->gpu), function);
}

static bool redirects(const struct pp_remark *route, const struct pp_function *function)
{
	for (size_t i = 0; i < route->path.redirecting_count; i++)
		if (route->path.redirecting[i] == function)
			return true;
	return false;
}

static json_object *add_node(const struct tree *tree, const char *address,
			     const struct pp_function *known_by, int depth)
{
	json_object *node = pp_push_object(tree->nodes);
	char id[16] = "";

	if (known_by)
		snprintf(id, sizeof(id), "%04x:%04x", known_by->vendor, known_by->device);
	pp_put_text(node, "address", address);
	pp_put_number(node, "depth", pp_known(depth));
	pp_put_text(node, "id", id);
	return node;
}

static void describe_peer(char *note, size_t size, const struct pp_remark *route)
{
	if (route->allowed == PP_YES)
		pp_append(note, size, "distance %d", route->path.distance);
	else
		pp_append(note, size, "%s", route->allowed == PP_NO ? "no route" : "route unknown");
}

static void add_function(const struct tree *tree, const struct pp_function *function, int depth)
{
	json_object *node = add_node(tree, function->address.text, function, depth);
	const char *role = function->bridge ? "bridge" : "root port", *name = NULL;
	bool redirecting = false, blocks = false;
	char note[128] = "";

	if (function == pp_function_of(tree->facts, tree->gpu)) {
		role = "GPU";
		name = tree->gpu->info.name.text;
	}
	for (const struct pp_remark *route = NULL; (route = next_route(tree, route));) {
		if (route->peer->function == function) {
			role = "peer";
			name = route->peer->id.name;
			describe_peer(note, sizeof(note), route);
		}
		if (redirects(route, function)) {
			redirecting = true;
			blocks |= route->allowed == PP_NO && route->path.allowed == PP_NO;
		}
	}
	if (redirecting) {
		pp_append(note, sizeof(note), "%s", *note ? ", " : "");
		pp_append_acs(note, sizeof(note), function);
	}
	pp_put_text(node, "role", role);
	pp_put_text(node, "name", name);
	pp_put_text(node, "note", note);
	pp_put_flag(node, "blocks", blocks);
}

static bool is_on_bus(const struct pp_function *function, const struct pp_function *other)
{
	return !strcmp(function->root_bus.text, other->root_bus.text);
}

static void add_below(const struct tree *tree, const struct pp_function *first,
		      const struct pp_function *bridge, int depth)
{
	for (size_t i = 0; i < tree->facts->function_count; i++) {
		const struct pp_function *function = &tree->facts->functions[i];

		if (function->bridge != bridge || !is_on_bus(function, first) ||
		    !is_drawn(tree, function))
			continue;
		add_function(tree, function, depth);
		add_below(tree, first, function, depth + 1);
	}
}

static void add_host(const struct tree *tree, const struct pp_function *first)
{
	json_object *node = add_node(tree, first->root_bus.text,
				     pp_host_bridge_of(tree->facts, first), 0);
	bool blocks = false;

	for (const struct pp_remark *route = NULL; (route = next_route(tree, route));)
		blocks |= route->allowed == PP_NO && route->path.allowed == PP_NO &&
			  is_on_bus(route->path.untrusted, first);
	pp_put_text(node, "role", "host bridge");
	pp_put_text(node, "name", NULL);
	pp_put_text(node, "note", blocks ? "not trusted by the kernel" : NULL);
	pp_put_flag(node, "blocks", blocks);
	add_below(tree, first, NULL, 1);
}

void pp_doctor_put_tree(json_object *nodes, const struct pp_diagnosis *diagnosis,
			const struct pp_gpu_facts *gpu)
{
	const struct tree tree = { nodes, diagnosis->facts, diagnosis->remarks, gpu };
	const struct pp_function *previous = NULL;

	/* In the order of addresses, the functions of a root bus are neighbours. */
	for (size_t i = 0; i < tree.facts->function_count; i++) {
		const struct pp_function *function = &tree.facts->functions[i];

		if (function->bridge || (previous && is_on_bus(function, previous)) ||
		    !is_drawn(&tree, function))
			continue;
		add_host(&tree, function);
		previous = function;
	}
}
