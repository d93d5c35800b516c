// SPDX-License-Identifier: GPL-2.0
/* Usage: starter FUNCTION traced|bare PATH. Has that function of libc run 'PATH one two'. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(function) (strcmp(argv[1], #function) == 0)

int main(int argc, char **argv)
{
	char *path = argv[3], *words[] = { path, "one", "two", NULL }, line[4096];
	int status = 1;
	pid_t child;

	if (strcmp(argv[2], "bare") == 0)
		unsetenv("LD_PRELOAD");
	snprintf(line, sizeof(line), "exec '%s' one two", path);

	if (IS(execve))
		execve(path, words, environ);
	if (IS(execv))
		execv(path, words);
	if (IS(execvpe))
		execvpe(path, words, environ);
	if (IS(execvp))
		execvp(path, words);
	if (IS(execl))
		execl(path, path, "one", "two", NULL);
	if (IS(execle))
		execle(path, path, "one", "two", NULL, environ);
	if (IS(execlp))
		execlp(path, path, "one", "two", NULL);
	if (IS(fexecve))
		fexecve(open(path, O_RDONLY), words, environ);
#if __GLIBC_PREREQ(2, 34)
	if (IS(execveat))
		execveat(AT_FDCWD, path, words, environ, 0);
#endif
	if (IS(posix_spawn) && !posix_spawn(&child, path, NULL, NULL, words, environ))
		waitpid(child, &status, 0);
	if (IS(posix_spawnp) && !posix_spawnp(&child, path, NULL, NULL, words, environ))
		waitpid(child, &status, 0);
	if (IS(system))
		status = system(line); /* NOLINT(cert-env33-c) */
	if (IS(popen))
		status = pclose(popen(line, "w")); /* NOLINT(cert-env33-c) */
	return !!status;
}
