// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lab.h"

#define KVM_BOOT_SECONDS 20

static bool kvm_gave_up(int messages)
{
	char text[4096] = "";

	return read(messages, text, sizeof(text) - 1) <= 0 || strstr(text, "KVM");
}

/* Under some hypervisors /dev/kvm opens and then cannot run a kernel, so only a boot tells. */
static bool boots_with_kvm(const struct machine *machine)
{
	struct pollfd fds[] = {
		{ .fd = machine->port, .events = POLLIN },
		{ .fd = machine->messages, .events = POLLIN },
	};

	while (poll(fds, 2, KVM_BOOT_SECONDS * 1000) > 0) {
		if (fds[0].revents)
			return !(fds[0].revents & POLLHUP);
		if (kvm_gave_up(machine->messages))
			break;
	}
	return false;
}

static void start(struct machine *machine, const struct lab *lab)
{
	/* Between root ports the CPU decides what is allowed, and with KVM that is the host's. */
	if (lab->accelerator == ACCELERATOR_AUTO && lab->topology == TOPOLOGY_SWITCH &&
	    kvm_may_work(lab)) {
		machine_start(machine, lab, true);
		if (boots_with_kvm(machine))
			return;
		machine_stop(machine);
		remember_kvm_failure(lab);
	}
	machine_start(machine, lab, lab->accelerator == ACCELERATOR_KVM);
}

int main(int argc, char **argv)
{
	static struct lab lab;
	struct machine machine;
	int status;

	/* Otherwise one of our own descriptors would be taken for a closed standard stream. */
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			return EXIT_SETUP;

	parse_options(&lab, argc, argv);
	prepare_cache(&lab);
	if (lab.prepare_only)
		return 0;

	start(&machine, &lab);
	status = run_job(&lab, &machine);
	machine_stop(&machine);
	return status;
}
