// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "cli.h"
#include "report/load.h"

json_object *input_load(const char *path, const struct output *output)
{
	struct stat from, to;
	json_object *report;

	if (output->path && !stat(path, &from) && !stat(output->path, &to) &&
	    from.st_dev == to.st_dev && from.st_ino == to.st_ino)
		die("-o %s would replace a report that is being read; choose another name",
		    output->path);
	if (pp_report_load(path, &report))
		die("%s", peerprobe_error());
	return report;
}
