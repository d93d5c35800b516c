// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <limits.h>
#include <stdlib.h>

#include "base/dmabuf.h"
#include "base/pci.h"
#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "peer/session.h"
#include "pointer.h"
#include "report.h"

#define DEFAULT_DUMP 64

static struct {
	struct pp_inspect_options options;
	int pid;
	int fd;
	struct pp_optional pointer;
} request = { .options.length = DEFAULT_DUMP, .fd = -1 };

static int parse_fd(const char *value)
{
	request.fd = pp_parse_number(value, 0, INT_MAX);
	return request.fd;
}

static int parse_pid(const char *value)
{
	request.pid = pp_parse_number(value, 1, INT_MAX);
	return request.pid;
}

static int parse_offset(const char *value)
{
	uint64_t offset = 0;
	int err = pp_parse_size(value, &offset);

	request.options.offset = pp_known(offset);
	return err;
}

static int parse_pointer(const char *value)
{
	uint64_t pointer = 0;
	int err = pp_parse_address(value, &pointer);

	request.pointer = pp_known(pointer);
	return err;
}

static const struct pp_option options[] = {
	{ "fd", "FD",
	  "The dma-buf: an fd that peerprobe inherits, or with --pid, one of that process.",
	  .parse = parse_fd },
	{ "pid", "PID", "A running process. Without --fd, its dma-bufs are listed.",
	  .parse = parse_pid },
	{ "pointer", "POINTER",
	  "In place of --fd and --offset: a GPU pointer, such as a finding gives. The process "
	  "must be running under trace, and the memory must have been exported.",
	  .parse = parse_pointer },
	{ "offset", "SIZE",
	  "Follow this offset in the dma-buf to its BAR or page, and dump the bytes there.",
	  .parse = parse_offset },
	{ "length", "SIZE", "How many bytes to dump: 64 by default, and 64K at most.",
	  .size = &request.options.length },
	{ "peer", "PEER", "The device that imports the dma-buf: " PEER_FORMS ".",
	  .text = &request.options.peer },
	ENGINE_OPTION(request.options.engine),
	{ "device", "ADDRESS",
	  "The PCI address of the device whose memory it is. By default, that is the one of the "
	  "exporter's devices which the mapping leads to.",
	  .text = &request.options.gpu },
	{ "attach", "MODE",
	  "How the module attaches for the peer: dynamic (the default), pinned or static.",
	  pp_attach_names, .choice = &request.options.attach },
	{ "may-move", NULL, "Go on even if attaching could make the exporter migrate the buffer.",
	  .flag = &request.options.may_move },
	{}
};

static json_object *list_process(int pid)
{
	struct pp_held_dmabuf *list;
	int count = pp_process_dmabufs(pid, &list);
	json_object *report;

	if (count < 0)
		die("%s", peerprobe_error());
	report = pp_process_report(pid, list, count);
	free(list);
	return report;
}

static json_object *report_on(const struct pp_inspection *inspection)
{
	const struct peerprobe_run *run = pp_table_find(&inspection->import.table,
							inspection->offset.value);

	return pp_inspect_report(inspection,
				 pp_peer_distance(inspection->peer, inspection->gpu.text),
				 run ? pp_pci_bar_start(pp_pci_run_owner(run).text, run->bar) : 0);
}

static json_object *inspect(void)
{
	int fd = request.pid ? pp_process_take_fd(request.pid, request.fd) : request.fd;
	static struct pp_inspection inspection;
	const char *why_no_module;
	json_object *report;
	int err;

	if (fd < 0)
		die("%s", peerprobe_error());
	if (request.pid && !pp_dmabuf_inode(fd))
		die("fd %d of process %d is not a dma-buf; leave out --fd to list its dma-bufs",
		    request.fd, request.pid);
	why_no_module = pp_dmabuf_inode(fd) ? load_module_if_installed() : NULL;
	err = pp_inspect(&inspection, fd, &request.options);
	if (err)
		die("%s", err == -ENOPKG && why_no_module ? why_no_module : peerprobe_error());
	report = report_on(&inspection);
	pp_inspection_fini(&inspection);
	return report;
}

static void resolve_pointer(void)
{
	uint64_t offset;

	if (!request.pid)
		die("--pointer needs --pid, since it is an address in one process");
	if (request.fd >= 0 || request.options.offset.known)
		die("--pointer says which dma-buf and which offset; leave out --fd and --offset");
	request.fd = pp_process_locate(request.pid, request.pointer.value, &offset);
	if (request.fd < 0)
		die("%s", peerprobe_error());
	request.options.offset = pp_known(offset);
}

static int inspect_main(struct invocation *call)
{
	json_object *report;
	bool found;

	if (request.pointer.known)
		resolve_pointer();
	if (request.fd < 0 && (!request.pid || request.options.offset.known))
		die("say which dma-buf with --fd; give only --pid to list a process's dma-bufs");
	if (request.options.length > PP_MAX_DUMP)
		die("--length: at most 64K are dumped; raise --offset to see more");
	output_prepare(&call->output);
	report = request.fd < 0 ? list_process(request.pid) : inspect();
	output_write(&call->output, &pp_inspect_command.report, report);
	found = pp_length(pp_get(report, "findings"));
	json_object_put(report);
	return found ? PP_EXIT_FAIL : PP_EXIT_PASS;
}

/* Even with no table to judge, inspect has shown what it was asked to. */
static int inspect_status(json_object *report, int by_cases)
{
	return by_cases == PP_EXIT_FAIL ? by_cases : PP_EXIT_PASS;
}

const struct pp_command pp_inspect_command = {
	.name = "inspect",
	.summary = "show one dma-buf's page map, and where an offset lands",
	.description = "Show one dma-buf as a peer would have it: its segments, their physical "
		       "addresses and a page map. It only reads, and does not migrate the "
		       "buffer. Without the module, it shows where the buffer lies, and what a NIC "
		       "or a second GPU reads at an offset. Give --fd, --pid or both.",
	.options = options,
	.main = inspect_main,
	.report = { pp_inspect_schema, pp_inspect_cases, pp_inspect_text, .html.findings = true },
	.status = inspect_status,
};
