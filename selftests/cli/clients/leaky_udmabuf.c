// SPDX-License-Identifier: GPL-2.0
/* Preloaded, it leaks an fd with every memfd, as a faulty runtime would with every allocation. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int memfd_create(const char *name, unsigned int flags)
{
	open("/dev/null", O_RDONLY | O_CLOEXEC);
	return (int)syscall(SYS_memfd_create, name, flags);
}
