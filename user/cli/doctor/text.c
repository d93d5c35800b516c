// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "report/text.h"

#define WIDTH 100
#define MARGIN 18 /* the status and the topic */
#define MAX_DEPTH 16

static const struct status {
	const char *name;
	const char *label;
	enum pp_colour colour;
} statuses[] = {
	{ "ok", "ok", PP_GREEN },
	{ "note", "note", PP_PLAIN },
	{ "warning", "warning", PP_YELLOW },
	{ "unknown", "unknown", PP_YELLOW },
	{ "problem", "PROBLEM", PP_RED },
};

static const struct status *status_of(json_object *result)
{
	const struct status *status = statuses;

	while (status < &statuses[ARRAY_SIZE(statuses) - 1] &&
	       !pp_text_is(result, "status", status->name))
		status++;
	return status;
}

static void print_more(struct pp_page *page, const char *lead, const char *text)
{
	pp_print(page, "%*s%s", MARGIN, "", lead);
	pp_print_wrapped(page, MARGIN + strlen(lead), MARGIN + 2, WIDTH, text);
}

static bool is_about_a_peer(json_object *result)
{
	return pp_get(result, "peer") || pp_get(result, "mover");
}

static bool says_the_same(json_object *a, json_object *b)
{
	static const char *const keys[] = { "device",  "mover",	 "status", "reason",
					    "details", "remedy", NULL };

	return is_about_a_peer(a) && is_about_a_peer(b) && pp_same_values(a, b, keys);
}

/* Prints the result at @index with those that say the same of other peers. Returns the next. */
static size_t print_result(struct pp_page *page, json_object *results, size_t index)
{
	json_object *result = pp_item(results, index), *details = pp_get(result, "details");
	json_object *commands = pp_get(result, "commands");
	const struct status *status = status_of(result);
	const char *name = pp_get_text(result, "name");
	char line[2048] = "";

	if (pp_get(result, "mover"))
		pp_append(line, sizeof(line), "%s%s", pp_get_text(result, "mover"),
			  pp_get(result, "subject") ? " by " : "");
	pp_append(line, sizeof(line), "%s", pp_get_text(result, "subject"));
	while (says_the_same(result, pp_item(results, ++index)))
		pp_append(line, sizeof(line) / 2, ", %s",
			  pp_get_text(pp_item(results, index), "subject"));
	if (pp_get(result, "peer"))
		pp_append(line, sizeof(line), " to %s", pp_get_text(result, "device"));
	pp_append(line, sizeof(line), "%s%s", *line ? ": " : "", pp_get_text(result, "reason"));

	pp_print_in(page, status->colour, "%-9s", status->label);
	pp_print(page, "%-9.*s", (int)strcspn(name, "/"), name);
	pp_print_wrapped(page, MARGIN, MARGIN + 2, WIDTH, line);
	for (size_t i = 0; i < pp_length(details); i++)
		print_more(page, "", pp_as_text(pp_item(details, i)));
	if (pp_get(result, "remedy"))
		print_more(page, "remedy: ", pp_get_text(result, "remedy"));
	for (size_t i = 0; i < pp_length(commands); i++)
		pp_print(page, "%*s%s\n", MARGIN + 2, "", pp_as_text(pp_item(commands, i)));
	return index;
}

static int depth_of(json_object *nodes, size_t index)
{
	return (int)pp_min(pp_get_number(pp_item(nodes, index), "depth"), MAX_DEPTH);
}

/* Bit N of @branches says that the branch at depth N goes on below this node. */
static void print_node(struct pp_page *page, json_object *nodes, size_t index,
		       unsigned int branches, int deepest)
{
	json_object *node = pp_item(nodes, index);
	bool blocks = pp_get_flag(node, "blocks");
	int depth = depth_of(nodes, index);

	pp_print(page, "  ");
	for (int level = 1; level < depth; level++)
		pp_print(page, "%s", branches >> level & 1 ? "|  " : "   ");
	if (depth)
		pp_print(page, "%s", branches >> depth & 1 ? "+- " : "`- ");
	pp_print(page, "%-*s %-9s  %s", 3 * (deepest - depth) + 13, pp_get_text(node, "address"),
		 pp_get_text(node, "id"), pp_get_text(node, "role"));
	if (pp_get(node, "name") && !pp_text_is(node, "name", pp_get_text(node, "address")))
		pp_print_in(page, PP_BOLD, " %s", pp_get_text(node, "name"));
	if (pp_get(node, "note"))
		pp_print_in(page, blocks ? PP_RED : PP_PLAIN, "%s%s",
			    blocks ? "  <== BLOCKS: " : ", ", pp_get_text(node, "note"));
	pp_print(page, "\n");
}

static void print_tree(struct pp_page *page, json_object *tree)
{
	json_object *nodes = pp_get(tree, "nodes");
	unsigned int *branches = calloc(pp_length(nodes) + 1, sizeof(*branches));
	int deepest = 0;

	if (!branches)
		return;
	for (size_t i = pp_length(nodes); i-- > 1;) {
		int depth = depth_of(nodes, i);

		branches[i - 1] = (branches[i] & ((1U << depth) - 1)) | 1U << depth;
		deepest = (int)pp_max(deepest, depth);
	}
	pp_print(page, "\n");
	pp_print_in(page, PP_BOLD, "PCI paths to %s\n", pp_get_text(tree, "device"));
	for (size_t i = 0; i < pp_length(nodes); i++)
		print_node(page, nodes, i, branches[i], deepest);
	free(branches);
}

static void print_answer(struct pp_page *page, json_object *summary)
{
	const char *gpu = pp_get_text(summary, "device"), *peer = pp_get_text(summary, "peer");
	int64_t problems = pp_get_number(summary, "failed");

	if (pp_text_is(summary, "answer", "yes"))
		pp_print_in(page, PP_GREEN, "Peer-to-peer can work here, from %s to %s.", peer,
			    gpu);
	else if (pp_text_is(summary, "answer", "no"))
		pp_print_in(page, PP_RED, "Peer-to-peer cannot work here.");
	else
		pp_print_in(page, PP_YELLOW, "Peer-to-peer may work here, from %s to %s: %s", peer,
			    gpu, "the lines marked unknown could not be checked.");
	/* A run of an earlier release lacks the key. */
	if (!pp_text_is(summary, "answer", "no") && !pp_get(summary, "mover") &&
	    json_object_object_get_ex(summary, "mover", NULL))
		pp_print(page, " No mover can prove it yet.");
	if (problems)
		pp_print(page, " Problems to fix: %" PRId64 "\n", problems);
	else
		pp_print(page, " Next: %s\n",
			 pp_get(summary, "next") ? pp_get_text(summary, "next") :
						   "sudo peerprobe check");
}

void pp_doctor_text(struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "results"), *trees = pp_get(report, "trees");
	json_object *machine = pp_get(report, "machine");

	pp_print(page, "Machine  %s", pp_get_text(machine, "host"));
	if (pp_get(machine, "product"))
		pp_print(page, ", %s", pp_get_text(machine, "product"));
	if (pp_get_flag(machine, "simulated"))
		pp_print_in(page, PP_YELLOW, " (simulated)");
	pp_print(page, "\n\n");

	for (size_t i = 0; i < pp_length(results);)
		i = print_result(page, results, i);
	for (size_t i = 0; i < pp_length(trees); i++)
		print_tree(page, pp_item(trees, i));
	pp_print(page, "\n");
	pp_text_notes(page, "", report);
	print_answer(page, pp_get(report, "summary"));
}
