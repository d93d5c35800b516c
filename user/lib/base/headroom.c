// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "headroom.h"

#define ENOUGH_FDS 4
#define ENOUGH_ADDRESS_SPACE (256 * MIB)

bool pp_is_short_of_fds(void)
{
	int fds[ENOUGH_FDS], count = 0;
	bool is_short;

	for (; count < ENOUGH_FDS; count++) {
		fds[count] = open("/", O_PATH | O_CLOEXEC);
		if (fds[count] < 0)
			break;
	}
	is_short = count < ENOUGH_FDS && (errno == EMFILE || errno == ENFILE);
	while (count)
		close(fds[--count]);
	return is_short;
}

bool pp_is_short_of_address_space(uint64_t size)
{
	void *space;

	size += ENOUGH_ADDRESS_SPACE;
	space = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (space == MAP_FAILED)
		return true;
	munmap(space, size);
	return false;
}
