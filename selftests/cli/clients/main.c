// SPDX-License-Identifier: GPL-2.0
/* Usage: client SCENARIO|FAMILY faulty|correct */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "client.h"
#include "receiver.h"

/* To start Level Zero takes the lab seconds, so all of a family can run in one process. */
static const struct family {
	const char *name;
	const struct scenario *scenarios;
} families[] = {
	{ "", scenarios },	   { "keys", key_scenarios }, { "ordering", ordering_scenarios },
	{ "aims", aim_scenarios }, { "ipc", ipc_scenarios },  { "ownership", ownership_scenarios },
};

static int run(const struct family *family, const char *name, bool faulty)
{
	int count = 0;

	for (const struct scenario *scenario = family->scenarios; scenario->name; scenario++) {
		if (strcmp(name, family->name) != 0 && strcmp(name, scenario->name) != 0)
			continue;
		if (!count++) {
			if (family->scenarios == ipc_scenarios)
				start_receiver();
			open_gpu();
			open_nic();
		}
		scenario->run(faulty);
	}
	return count;
}

int main(int argc, char **argv)
{
	int count = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; argc == 3 && !count && i < sizeof(families) / sizeof(*families); i++)
		count = run(&families[i], argv[1], !strcmp(argv[2], "faulty"));
	MUST(!count);
	stop_receiver();

	printf("open:");
	for (int fd = 0; fd < 64; fd++)
		if (fcntl(fd, F_GETFD) >= 0)
			printf(" %d", fd);
	putchar('\n');
	return 0;
}
