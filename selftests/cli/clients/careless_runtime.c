// SPDX-License-Identifier: GPL-2.0
/* Preloaded, it has the runtime leak an fd in each export, or close fd CLOSES in each import. */
#include <drm.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, ...);

int ioctl(int fd, unsigned long request, ...)
{
	const char *victim = getenv("CLOSES");
	void *argument;
	va_list args;
	int result;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	result = (int)syscall(SYS_ioctl, fd, request, argument);
	if (!result && !victim && (unsigned int)request == DRM_IOCTL_PRIME_HANDLE_TO_FD)
		fcntl(((struct drm_prime_handle *)argument)->fd, F_DUPFD_CLOEXEC, 0);
	if (victim && (unsigned int)request == DRM_IOCTL_PRIME_FD_TO_HANDLE)
		close((int)strtol(victim, NULL, 10));
	return result;
}
