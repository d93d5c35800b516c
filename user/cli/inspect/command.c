// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "base/dmabuf.h"
#include "report.h"

#define DEFAULT_DUMP 64

static const char usage[] =
	"Usage: peerprobe inspect [--pid PID] --fd FD [OPTION...]\n"
	"       peerprobe inspect --pid PID\n"
	"Show a dma-buf as a peer would have it, or list a process's dma-bufs.\n"
	"It only reads, and does not migrate the buffer.\n"
	"\n"
	"  --fd FD            the dma-buf: an inherited fd, or one of PID's\n"
	"  --pid PID          a running process\n"
	"  --offset OFFSET    follow this offset to its BAR or page, and dump the bytes there\n"
	"  --length LENGTH    how many bytes; 64 by default, and 64K at most\n"
	"  --peer PEER        a DMA channel, an RDMA NIC or a PCI address\n"
	"  --device ADDRESS   the GPU whose memory it is; by default, found from the table\n"
	"  --attach MODE      dynamic (the default), pinned or static\n"
	"  --may-move         go on even if the exporter might migrate the buffer\n"
	"  --format FORMAT    text, json, ktap, junit or html\n"
	"  -o, --output FILE  write the report there\n"
	"  -v, --verbose      list every run\n";

static const struct option options[] = { { "fd", required_argument, NULL, 'F' },
					 { "pid", required_argument, NULL, 'P' },
					 { "offset", required_argument, NULL, 'O' },
					 { "length", required_argument, NULL, 'l' },
					 { "peer", required_argument, NULL, 'p' },
					 { "device", required_argument, NULL, 'd' },
					 { "attach", required_argument, NULL, 'a' },
					 { "may-move", no_argument, NULL, 'm' },
					 {} };

struct request {
	struct pp_inspect_options options;
	int pid;
	int fd;
};

static uint64_t size_argument(void)
{
	uint64_t size = 0;

	must_parse(pp_parse_size(optarg, &size));
	return size;
}

static void parse(int argc, char **argv, struct request *request, struct output *output)
{
	struct pp_inspect_options *wanted = &request->options;
	int key;

	while ((key = next_option(argc, argv, options, usage, output)) != -1) {
		switch (key) {
		case 'F':
			request->fd = must_parse(pp_parse_number(optarg, 0, INT_MAX));
			break;
		case 'P':
			request->pid = must_parse(pp_parse_number(optarg, 1, INT_MAX));
			break;
		case 'O':
			wanted->offset = pp_known(size_argument());
			break;
		case 'l':
			wanted->length = size_argument();
			break;
		case 'p':
			wanted->peer = optarg;
			break;
		case 'd':
			wanted->gpu = optarg;
			break;
		case 'a':
			wanted->attach = must_parse(pp_parse_choice(optarg, pp_attach_names));
			break;
		case 'm':
			wanted->may_move = true;
			break;
		}
	}
	refuse_arguments(argc, argv);
	if (request->fd < 0 && (!request->pid || wanted->offset.known))
		die("say which dma-buf with --fd; --pid alone lists a process's");
	if (wanted->length > PP_MAX_DUMP)
		die("--length: at most 64K are dumped; raise --offset to see more");
}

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

static json_object *inspect(const struct request *request)
{
	int fd = request->pid ? pp_process_take_fd(request->pid, request->fd) : request->fd;
	static struct pp_inspection inspection;
	json_object *report;

	if (fd < 0)
		die("%s", peerprobe_error());
	if (request->pid && !pp_dmabuf_inode(fd))
		die("fd %d of process %d is not a dma-buf; --pid alone lists those that are",
		    request->fd, request->pid);
	if (pp_dmabuf_inode(fd))
		load_module_if_installed();
	if (pp_inspect(&inspection, fd, &request->options))
		die("%s", peerprobe_error());
	report = pp_inspect_report(&inspection);
	pp_inspection_fini(&inspection);
	return report;
}

int inspect_main(int argc, char **argv)
{
	struct request request = { .options.length = DEFAULT_DUMP, .fd = -1 };
	struct output output = {};
	json_object *report;
	bool found_fault;

	parse(argc, argv, &request, &output);
	output_prepare(&output);
	report = request.fd < 0 ? list_process(request.pid) : inspect(&request);
	output_write(&output, report);
	found_fault = pp_length(pp_get(report, "findings"));
	json_object_put(report);
	return found_fault ? PP_EXIT_FAIL : PP_EXIT_PASS;
}
