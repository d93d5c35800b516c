// SPDX-License-Identifier: MIT
/* What an administrator would do to bring up the NIC of --nic. Its modules are loaded. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define PROVIDER "/usr/lib/peerprobe-lab-nic.so"
#define LINK_COMMANDS LAB_DIR "/nic.ip"

/* A dummy device would do, but the kernel warns that it has no speed. */
static const char link_commands[] =
	"link add name nic mtu 9000 type veth peer name nowhere mtu 9000\n"
	"address add 192.0.2.1/24 dev nic\n"
	"link set lo up\n"
	"link set nowhere up\n"
	"link set nic up\n";

static void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	must(fd >= 0 && !write_all(fd, text, strlen(text)), "write %s", path);
	close(fd);
}

static void spawn_and_wait(const char *const argv[])
{
	int status = 0;
	pid_t pid;

	errno = posix_spawnp(&pid, argv[0], NULL, NULL, (char *const *)argv, environ);
	must(!errno && waitpid(pid, &status, 0) == pid, "run %s", argv[0]);
	errno = ENODEV;
	must(!status, "set up its NIC with %s", argv[0]);
}

/* A copy, which every user can read whatever the permissions on the host. */
static void preload_provider(void)
{
	int from = open(LAB_DIR "/prefix/" NIC_PROVIDER, O_RDONLY | O_CLOEXEC), to;
	ssize_t done;

	must(from >= 0, "read " NIC_PROVIDER);
	to = open(PROVIDER, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	do {
		done = sendfile(to, from, NULL, 1 << 20);
	} while (done > 0);
	must(!done, "write " PROVIDER);
	close(from);
	close(to);
	write_file("/etc/ld.so.preload", PROVIDER "\n");
}

void start_nic(void)
{
	static const char duplicate_detection[] = "/proc/sys/net/ipv6/conf/default/accept_dad";
	static const char *const add_rxe[] = { "rdma", "link",	 "add", "rxe0", "type",
					       "rxe",  "netdev", "nic", NULL };
	static const char *const add_link[] = { "ip", "-batch", LINK_COMMANDS, NULL };

	/* Otherwise the link-local address, which is GID 0, is unusable for the first seconds. */
	if (!access(duplicate_detection, F_OK))
		write_file(duplicate_detection, "0");
	write_file(LINK_COMMANDS, link_commands);
	spawn_and_wait(add_link);
	spawn_and_wait(add_rxe);
	preload_provider();
}
